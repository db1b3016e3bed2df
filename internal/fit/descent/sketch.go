package descent

import (
	"math"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/linalg"
)

// sketchRows rows for each unknown give a Hessian with which each step cuts the error about fourfold.
const sketchRows = 20

// sketch preconditions L-BFGS with the Hessian of a sample of the rows. On a wide table that
// costs two or three passes, and the steps then mind neither correlated columns nor uneven rows.
type sketch struct {
	*objective.Model
	// curvature is each row's at the latest point, and sampled what it was for the factor.
	curvature, sampled []float64
	weights, gram      []float64
	factor             *linalg.Factor
	scratch            []float64
}

// CanSketch reports whether Minimize takes steps nearly as good as Newton's, however wide the design.
func CanSketch(m *objective.Model) bool {
	// Beyond these a factor costs more than the passes that it saves on well-conditioned columns.
	const mostReals, leastDensity = 1024, 0.1
	a := m.A
	return a.HasRows() && a.Density() >= leastDensity && a.Width() == 1 && a.Len() <= mostReals && a.TotalRows() >= sketchRows/2*a.Len() && len(m.Terms) == 0 &&
		m.Oracle == nil && m.Ridge.Weight == 0 && m.Loss.Cap == 0 && m.Loss.Rounding == 0 && m.Loss.Kind != loss.Laplace && m.IsConvexUnder(m.Loss.Kind)
}

func newSketch(m *objective.Model) *sketch {
	rows, n := m.A.Rows(), m.A.Len()
	return &sketch{
		Model: m, curvature: make([]float64, rows), sampled: make([]float64, rows), weights: make([]float64, rows),
		gram: make([]float64, n*n), scratch: make([]float64, n),
	}
}

// renew factors the sample's Hessian if the rows' curvatures have changed by more than
// its own error, and reports whether it did.
func (s *sketch) renew() bool {
	const stale = 0.3
	sums := make([]float64, 2)
	for i, w := range s.curvature {
		sums[0], sums[1] = sums[0]+w, sums[1]+math.Abs(w-s.sampled[i])
	}
	if s.A.Sum(sums); s.factor != nil && !(sums[1] > stale*sums[0]) {
		return false
	}
	copy(s.sampled, s.curvature)
	n, rows := s.A.Len(), float64(s.A.TotalRows())
	// A row's chance is in proportion to its curvature. The golden ratio falls in step with no pattern.
	share := sums[0] / float64(sketchRows*n)
	for i, w := range s.curvature {
		if _, draw := math.Modf(float64(s.A.FirstRow()+i) * math.Phi); w > draw*share {
			s.weights[i] = max(w, share)
		} else {
			s.weights[i] = 0
		}
	}
	s.A.RoughGram(s.gram, s.weights)
	for i, square := range s.A.ColumnSquares() {
		// The sample may have missed a rare level. The ridge exceeds the rounding.
		const leastShare, ridge = 0.25, 1e-6
		s.gram[i*n+i] = (1 + ridge) * max(s.gram[i*n+i], leastShare*square*sums[0]/rows)
	}
	s.factor = s.A.Factor(s.gram, n, s.Fixed)
	return true
}

func (s *sketch) invert(v []float64) { s.factor.Solve(v, v, s.scratch) }
