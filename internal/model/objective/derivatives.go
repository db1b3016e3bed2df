package objective

import (
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/engine/design"
)

// Derivatives are those of a model's loss at a point, row by row.
type Derivatives struct {
	Totals
	// Scores and Curvature hold each local row's first derivative and Gauss-Newton block, in z.
	Scores, Curvature []float64
	// Gram, if not nil, is the Gauss-Newton matrix on the design On.
	Gram []float64
	On   *design.Design
}

// Derivatives is Gradient, and keeps what each row adds to it. grad may be nil.
func (m *Model) Derivatives(grad, x []float64) *Derivatives {
	e, w := m.NewEvaluator(), m.A.Width()
	d := &Derivatives{Scores: pages.Make[float64](len(m.Y) * w), Curvature: pages.Make[float64](len(m.Y) * w * w), On: m.A}
	rows := e.rows
	e.rows = func(lo, hi int, z, sums []float64) {
		rows(lo, hi, z, sums)
		copy(d.Scores[lo*w:hi*w], z)
	}
	d.Totals = e.At(grad, d.Curvature, x)
	return d
}
