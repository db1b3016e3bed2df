package refine

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
)

// roughReach is a relative residual safely above the rounding of Design.Rough.
const roughReach = 4e-4

// RoughLBFGS is LBFGS on a model whose design is a rough copy of the exact one.
// Once the residual nears the rounding, one exact pass gives the blocks at x, and
// the copy multiplies only the step from there, so its error shrinks with the step.
func RoughLBFGS(m *Model, exact *design.Design, x []float64, o Options) Outcome {
	first := o
	first.Enough = max(o.Enough, roughReach)
	out := LBFGS(m, x, first)
	if !out.Fits || first.Enough == o.Enough {
		return out
	}
	around, step := m.With(m.Loss), make([]float64, len(x))
	around.offset = make([]float64, exact.Rows()*exact.Width())
	exact.Apply(around.offset, x)
	out = out.Then(LBFGS(around, step, o))
	kernel.Axpy(x, 1, step)
	return out
}

func (m *Model) withOffset(rows design.RowFunc) design.RowFunc {
	w := m.A.Width()
	return func(lo, hi int, z, sums []float64) {
		kernel.Axpy(z, 1, m.offset[lo*w:hi*w])
		rows(lo, hi, z, sums)
	}
}
