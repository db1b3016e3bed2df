package loss

import (
	"math"
	"slices"
)

// Score is the negative log-likelihood of the sample under the noise model at its
// best level, so the scores of different models can be compared. It is +Inf if too
// few rows remain.
//
// Outliers, and observations that the model cannot give, are spread evenly over
// the observations' range. The others have the extended quasi-likelihood of Nelder
// and Pregibon, which leaves a camera's gain free. The unknown is integrated out,
// as in restricted maximum likelihood, or else a model could win by the way in
// which it overfits.
func (s *Sample) Score(l Loss) float64 {
	smooth := l
	if l.Kind == Laplace {
		smooth = Loss{Kind: Gaussian}
	}
	rows, sizes := s.inliers(l), s.sizes(smooth)
	spare, dispersion := float64(len(rows))-s.Fitted(), 0.0
	for _, i := range rows {
		dispersion += sizes[i] * sizes[i] / spare
	}
	inflation, t := s.inflation(smooth, rows)
	score := s.outlierScore(len(rows)) + spare*(1+math.Log(2*math.Pi*dispersion))/2
	if t > 0 {
		score -= s.Fitted() * math.Log(t) / 2
	}
	for _, i := range rows {
		score += math.Log(smooth.VarianceNear(s.Y[i], dispersion)*inflation[i]) / 2
	}
	if l.Kind == Laplace {
		score -= laplaceAdvantage(sizes, inflation, rows)
	}
	if !(spare > 0) || math.IsNaN(score) {
		return math.Inf(1)
	}
	return score
}

// Readmitting returns l with a cap high enough for the outliers that are none: those
// whose fitted values are so uncertain that their residuals are no surprise.
func (s *Sample) Readmitting(l Loss) Loss {
	const room = 1.5
	limit := l.Cap
	inflation, _ := s.inflation(l, s.inliers(l))
	for i, size := range s.sizes(l) {
		if l.Cost(size) >= limit && l.Cost(size/math.Sqrt(inflation[i])) < limit {
			l.Cap = max(l.Cap, room*l.Cost(size))
		}
	}
	return l
}

func (s *Sample) inliers(l Loss) (rows []int) {
	for i, size := range s.sizes(l) {
		if (l.Cap == 0 || l.Cost(size) < l.Cap) && l.admits(s.Y[i]) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (l *Loss) admits(y float64) bool {
	return l.Kind != Poisson && l.Kind != Amplitude || y+l.Shift >= 0
}

// VarianceNear is the variance function at an observation. Its floor gives a zero
// the probability that it has among counts.
func (l *Loss) VarianceNear(y, dispersion float64) float64 {
	switch l.Kind {
	case Gaussian:
		return 1
	case Amplitude:
		return 4 * (y + 4*dispersion/6)
	}
	return max(l.Variance(y), 0) + dispersion/6
}

// inflation returns 1/(1 - leverage) for each row, after a fit to the given ones.
// A residual's variance is the noise's over that if the row was fitted, and times
// that if not. For a random design it tends to 1 + t w, where w is the row's
// information and t makes the leverages sum to the number of parameters. The log
// determinant of the information matrix then tends to sum log(1 + t w) - Fitted log t.
func (s *Sample) inflation(l Loss, rows []int) (factors []float64, t float64) {
	const maxSteps = 40
	w := make([]float64, len(s.Y))
	for i, mean := range s.Mean {
		if variance := l.Variance(mean); variance > 0 {
			w[i] = s.Weight[i] * s.Response[i] / variance
		}
	}
	// The sum is concave in t, so Newton's steps from 0 rise to the root.
	for range maxSteps {
		var sum, slope float64
		for _, i := range rows {
			rest := 1 / (1 + t*w[i])
			sum += t * w[i] * rest
			slope += w[i] * rest * rest
		}
		if s.Fitted()-sum <= 1e-3*s.Fitted() || slope == 0 {
			break
		}
		t += (s.Fitted() - sum) / slope
	}
	for i := range w {
		w[i] = 1 + t*w[i]
	}
	return w, t
}

// laplaceAdvantage is how much likelier the studentised residuals are under
// Laplace's law than under Gauss's, in nats.
func laplaceAdvantage(sizes, inflation []float64, rows []int) float64 {
	var absolute, squares float64
	for _, i := range rows {
		studentised := sizes[i] * math.Sqrt(inflation[i])
		absolute += studentised
		squares += studentised * studentised
	}
	n := float64(len(rows))
	return n * (math.Log(2*math.Pi*squares/n)/2 - 0.5 - math.Log(2*absolute/n))
}

func (s *Sample) outlierScore(inliers int) float64 {
	count, outliers := float64(len(s.Y)), float64(len(s.Y)-inliers)
	if outliers == 0 {
		return 0
	}
	width := slices.Max(s.Y) - slices.Min(s.Y)
	return outliers*math.Log(width*count/outliers) - (count-outliers)*math.Log(1-outliers/count)
}
