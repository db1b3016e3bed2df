package descent

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// roughReach is a relative residual safely above the rounding of Design.Rough.
const roughReach = 4e-4

// RoughLBFGS is LBFGS on a model whose design is a rough copy of the exact one.
// Once the residual nears the rounding, one exact pass gives the blocks at x, and
// the copy multiplies only the step from there, so its error shrinks with the step.
func RoughLBFGS(m *objective.Model, exact *design.Design, x []float64, o Options) objective.Outcome {
	first := o
	first.Enough = max(o.Enough, roughReach)
	s := newLBFGS(m, o.Metric)
	out := s.run(x, first)
	if !out.Fits || first.Enough == o.Enough {
		return out
	}
	around, step := m.With(m.Loss), make([]float64, len(x))
	around.Offset = make([]float64, exact.Rows()*exact.Width())
	exact.Apply(around.Offset, x)
	s.Evaluator = around.NewEvaluator()
	out = out.Then(s.run(step, o))
	kernel.Axpy(x, 1, step)
	return out
}
