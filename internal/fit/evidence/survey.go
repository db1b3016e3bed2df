package evidence

import (
	"math"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// survey describes the residuals of all measured rows at X.
type survey struct {
	means    []float64 // of the local rows
	outliers []int     // over all ranks
	outlying []bool    // of the local rows; nil if there can be none

	// silent counts the inliers that are 0 where their means are.
	rows, inliers, silent float64
	// squares and absolute sum the residuals of all rows.
	squares float64
	// misfit and signal sum the inliers' squared residuals and observations.
	misfit, signal float64
	// cost sums the inliers' losses, and pearson, for counts, their squared residuals over their variances.
	cost, pearson float64
	// variation sums the inliers' squared distances from their mean.
	variation float64
	// unmet is the most by which a mean falls short of a saturated observation.
	unmet float64
	// fillers is set if some observations are 0 where the fit expects more.
	fillers bool
}

func newSurvey(c *state.Candidate) *survey {
	m, x := c.Model, c.X
	s, sums := &survey{means: pages.Make[float64](len(m.Y))}, make([]float64, 11)
	if m.Loss.Cap > 0 || c.Dropped != nil {
		s.outlying = make([]bool, len(m.Y))
		copy(s.outlying, c.Dropped)
	}
	m.VisitMeans(s.means, sums, x, func(lo, hi int, scratch, sums []float64) { s.add(m, lo, hi, scratch, sums) })
	s.rows, s.squares, s.inliers, s.misfit, s.signal, s.cost, s.pearson = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[7]
	s.variation, s.silent = s.signal-sums[6]*sums[6]/s.inliers, sums[8]
	// Zeros that belong are among the best fitted rows.
	zeros, atZeros := sums[9], sums[10]
	s.fillers = zeros > 1 && atZeros/zeros > s.misfit/(s.inliers-s.silent)/2

	var outliers []float64
	for i, outlying := range s.outlying {
		if outlying {
			outliers = append(outliers, float64(m.A.FirstRow()+i))
		}
	}
	for _, row := range m.A.Gather(outliers) {
		s.outliers = append(s.outliers, int(row))
	}
	unmet := []float64{0}
	for i, kind := range m.Kinds {
		if kind == problem.Saturated {
			unmet[0] = max(unmet[0], m.Y[i]-s.means[i])
		}
	}
	m.A.Max(unmet)
	s.unmet = unmet[0]
	return s
}

// add sums rows lo to hi, and marks their outliers.
func (s *survey) add(m *objective.Model, lo, hi int, costs, sums []float64) {
	means, observed, counted := s.means[lo:hi], m.Y[lo:hi], m.Loss.Kind == loss.Poisson || m.Loss.Kind == loss.Binomial
	// The logarithms of the deviance are needed only to find outliers.
	if costs = costs[:hi-lo]; counted && m.Loss.Cap == 0 {
		clear(costs)
	} else {
		m.Loss.Values(costs, means, observed)
	}
	var squares, misfit, signal, cost, centred, pearson, silent, zeros, atZeros float64
	rows, outliers, limit, centre := 0, 0, m.Loss.Cap, m.Centre
	for i, y := range observed {
		dropped := s.outlying != nil && s.outlying[lo+i]
		if m.Kind(lo+i) != problem.Measured && !dropped {
			continue
		}
		r, weight, size := means[i]-y, m.Weight(lo+i), loss.Size(y, centre)
		rows, squares = rows+1, squares+r*r
		if dropped || limit > 0 && weight*costs[i] >= limit {
			s.outlying[lo+i] = true
			outliers++
			continue
		}
		misfit, signal, cost, centred = misfit+r*r, signal+size*size, cost+weight*costs[i], centred+(y-centre)
		if y == 0 && r == 0 {
			silent++
		} else if y == 0 {
			zeros, atZeros = zeros+1, atZeros+r*r
		}
		if counted {
			if variance := m.Loss.Variance(means[i]); variance > 0 {
				pearson += weight * r * r / variance
			}
		}
	}
	kernel.Axpy(sums, 1, []float64{float64(rows), squares, float64(rows - outliers), misfit, signal, cost, centred, pearson, silent, zeros, atZeros})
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
