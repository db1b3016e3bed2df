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
	m.VisitMeans(s.means, sums, x, objective.InRuns(m.A.Width(), func(lo, hi int, _, sums []float64) { s.add(m, lo, hi, sums) }))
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

// run holds up to loss.Run rows.
type run struct{ means, observed, weights, costs []float64 }

func (r run) first(n int) run { return run{r.means[:n], r.observed[:n], r.weights[:n], r.costs[:n]} }

// add sums a run of rows, and marks their outliers.
func (s *survey) add(m *objective.Model, lo, hi int, sums []float64) {
	var room [6][loss.Run]float64
	r := run{s.means[lo:], m.Y[lo:], loss.Ones, room[0][:]}.first(hi - lo)
	if m.Weights != nil {
		r.weights = m.Weights[lo:hi]
	}
	// The logarithms of the deviance are needed only to find outliers.
	counted := m.Loss.Kind == loss.Poisson || m.Loss.Kind == loss.Binomial
	if !counted || m.Loss.Cap > 0 {
		m.Loss.Values(r.costs, r.means, r.observed)
	}
	var outliers, outlyingSquares float64
	if m.Kinds != nil || s.outlying != nil {
		r, outliers, outlyingSquares = s.inliersOf(m, lo, r, run{room[1][:], room[2][:], room[3][:], r.costs})
	}
	inliers, cost := float64(len(r.means)), kernel.Dot(r.weights, r.costs)
	sizes := kernel.Subtract.With(room[0][:], r.observed, m.Centre)
	centred := kernel.Sum(sizes)
	if floor := m.Size(m.Centre); floor > 0 {
		kernel.Add.With(sizes, kernel.Max.Each(sizes, sizes, kernel.Multiply.With(room[4][:], sizes, -1)), floor)
	}
	signal, squares := kernel.Dot(sizes, sizes), kernel.Subtract.Each(room[4][:], r.means, r.observed)
	misfit, isZero := kernel.Sum(kernel.Multiply.Each(squares, squares, squares)), kernel.Equal.With(room[5][:], r.observed, 0)
	var pearson, silent, atZeros float64
	zeros := kernel.Sum(isZero)
	if zeros > 0 {
		silent, atZeros = kernel.Dot(isZero, kernel.Equal.With(sizes, r.means, 0)), kernel.Dot(isZero, squares)
	}
	if counted {
		pearson = m.Loss.Pearson(squares, r.means, r.weights)
	}
	kernel.Axpy(sums, 1, []float64{inliers + outliers, misfit + outlyingSquares, inliers, misfit, signal, cost, centred, pearson, silent, zeros - silent, atZeros})
}

// inliersOf copies to kept the measured rows of a run that are no outliers. It marks and
// counts the outliers, and sums their squared residuals.
func (s *survey) inliersOf(m *objective.Model, lo int, all, kept run) (_ run, outliers, squares float64) {
	count := 0
	for i, mean := range all.means {
		switch dropped := s.outlying != nil && s.outlying[lo+i]; {
		case m.Kind(lo+i) != problem.Measured && !dropped:
		case dropped || m.Loss.Cap > 0 && all.weights[i]*all.costs[i] >= m.Loss.Cap:
			s.outlying[lo+i] = true
			outliers, squares = outliers+1, squares+(mean-all.observed[i])*(mean-all.observed[i])
		default:
			kept.means[count], kept.observed[count], kept.weights[count], kept.costs[count] = mean, all.observed[i], all.weights[i], all.costs[i]
			count++
		}
	}
	return kept.first(count), outliers, squares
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
