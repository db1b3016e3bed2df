package evidence

import (
	"math"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// survey describes the residuals of all measured rows at X.
type survey struct {
	means    []float64 // of the local rows
	outliers []int     // over all ranks
	outlying []bool    // of the local rows; nil if there are none

	rows, inliers float64
	// squares and absolute sum the residuals of all rows.
	squares float64
	// misfit and signal sum the inliers' squared residuals and observations.
	misfit, signal float64
	// cost sums the inliers' losses, and pearson their squared residuals over their variances.
	cost, pearson float64
	// variation sums the inliers' squared distances from their mean.
	variation float64
	// unmet is the most by which a mean falls short of a saturated observation.
	unmet float64
}

func newSurvey(m *objective.Model, x []float64) *survey {
	s := &survey{means: make([]float64, len(m.Y))}
	m.Means(s.means, x)
	var sums [9]float64
	var outliers []float64
	uncapped, unmet := m.Loss, []float64{0}
	uncapped.Cap = 0
	// The logarithms of the deviance are needed only to find outliers.
	pearsonOnly := m.Loss.Cap == 0 && (m.Loss.Kind == loss.Poisson || m.Loss.Kind == loss.Binomial)
	for i, y := range m.Y {
		r, cost := s.means[i]-y, 0.0
		if kind := m.Kind(i); kind != problem.Measured {
			if kind == problem.Saturated {
				unmet[0] = max(unmet[0], -r)
			}
			continue
		}
		sums[0]++
		sums[1] += r * r
		if !pearsonOnly {
			cost, _, _ = uncapped.At(s.means[i], y)
		}
		if m.Loss.Cap > 0 && m.Weight(i)*cost >= m.Loss.Cap {
			if s.outlying == nil {
				s.outlying = make([]bool, len(m.Y))
			}
			s.outlying[i], outliers = true, append(outliers, float64(m.A.FirstRow()+i))
			continue
		}
		sums[2]++
		sums[3] += r * r
		sums[4] += m.Size(y) * m.Size(y)
		sums[5] += m.Weight(i) * cost
		sums[6] += y - m.Centre
		if variance := uncapped.Variance(s.means[i]); variance > 0 {
			sums[7] += m.Weight(i) * r * r / variance
		}
	}
	m.A.Sum(sums[:])
	m.A.Max(unmet)
	s.rows, s.squares, s.inliers, s.misfit, s.signal, s.cost, s.pearson = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[7]
	s.variation, s.unmet = s.signal-sums[6]*sums[6]/s.inliers, unmet[0]
	for _, row := range m.A.Gather(outliers) {
		s.outliers = append(s.outliers, int(row))
	}
	return s
}

func (s *survey) isInlier(m *problem.Equations, i int) bool {
	return m.Kind(i) == problem.Measured && (s.outlying == nil || !s.outlying[i])
}

// relative is the inliers' rms residual over their rms observation.
func (s *survey) relative() float64 {
	if s.misfit == 0 {
		return 0
	}
	return math.Sqrt(s.misfit / s.signal)
}

// level estimates the noise's level, as Report defines it.
func (s *survey) level(kind loss.Kind, freedom int) float64 {
	spare := s.inliers - float64(freedom)
	switch {
	case spare <= 0:
		return math.NaN()
	case kind == loss.Laplace:
		return s.cost / spare
	case kind == loss.Poisson || kind == loss.Binomial:
		return s.pearson / spare
	}
	return math.Sqrt(2 * s.cost / spare)
}
