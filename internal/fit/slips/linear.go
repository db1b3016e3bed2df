package slips

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/infer"
)

// LeastSquares fits a line to the rows that are no slips, for a question about a table
// that comes before its own fit.
func LeastSquares(a *design.Design, y []float64) (x []float64, sample infer.Sample) {
	ones, means := slices.Repeat([]float64{1}, len(y)), make([]float64, len(y))
	Find(Table{A: a, Y: y, Weights: ones, Size: func(mean, y float64) float64 { return math.Abs(y - mean) },
		Means: func() []float64 { return means },
		Fit: func(out []bool) {
			weights, rows := slices.Clone(ones), []float64{float64(len(y))}
			for i := range out {
				if out[i] {
					weights[i], rows[0] = 0, rows[0]-1
				}
			}
			a.Sum(rows)
			sample = infer.Sample{Basis: infer.NewBasis(infer.Jacobian{A: a}, weights), Scores: make([]float64, len(y)), Rows: rows[0]}
			x = sample.Solve(y)
			a.Apply(means, x)
			for i, w := range weights {
				sample.Scores[i] = w * (means[i] - y[i])
			}
		},
	})
	return x, sample
}
