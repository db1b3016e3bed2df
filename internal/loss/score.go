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
	var rows []int
	for i, size := range s.sizes(l) {
		if (l.Cap == 0 || l.Cost(size) < l.Cap) && l.admits(s.Y[i]) {
			rows = append(rows, i)
		}
	}
	sizes, information := s.sizes(smooth), make([]float64, len(rows))
	deviance := 0.0
	for k, i := range rows {
		deviance += sizes[i] * sizes[i]
		if variance := smooth.Variance(s.Mean[i]); variance > 0 {
			information[k] = s.Weight[i] * s.Response[i] / variance
		}
	}
	leverage, logDet := leverages(information, s.Fitted())
	spare := float64(len(rows)) - s.Fitted()
	dispersion := deviance / spare
	score := s.outlierScore(len(rows)) + (spare*(1+math.Log(2*math.Pi*dispersion))+logDet)/2
	for _, i := range rows {
		score += math.Log(smooth.varianceNear(s.Y[i], dispersion)) / 2
	}
	if l.Kind == Laplace {
		score -= laplaceAdvantage(sizes, rows, leverage)
	}
	if !(spare > 0) || math.IsNaN(score) {
		return math.Inf(1)
	}
	return score
}

func (l *Loss) admits(y float64) bool {
	return l.Kind != Poisson && l.Kind != Amplitude || y+l.Shift >= 0
}

// varianceNear is the variance function at an observation. Its floor gives a zero
// the probability that it has among counts.
func (l *Loss) varianceNear(y, dispersion float64) float64 {
	switch l.Kind {
	case Gaussian:
		return 1
	case Amplitude:
		return 4 * (y + 4*dispersion/6)
	}
	return max(l.Variance(y), 0) + dispersion/6
}

// leverages returns how much each row pulls its own fitted value, and the log
// determinant of the information matrix up to a constant. Both are the limits for
// a random design, which need no matrix: h_i = t w_i/(1 + t w_i), with the t at
// which they sum to the number of parameters.
func leverages(information []float64, fitted float64) (leverage []float64, logDet float64) {
	const maxSteps = 40
	leverage = make([]float64, len(information))
	t := 0.0
	// The sum is concave in t, so Newton's steps from 0 rise to the root.
	for range maxSteps {
		var sum, slope float64
		for i, w := range information {
			rest := 1 / (1 + t*w)
			leverage[i] = t * w * rest
			sum += leverage[i]
			slope += w * rest * rest
		}
		if fitted-sum <= 1e-3*fitted || slope == 0 {
			break
		}
		t += (fitted - sum) / slope
	}
	if t == 0 {
		return leverage, 0
	}
	for _, w := range information {
		logDet += math.Log1p(t * w)
	}
	return leverage, logDet - fitted*math.Log(t)
}

// laplaceAdvantage is how much likelier the studentised residuals are under
// Laplace's law than under Gauss's, in nats.
func laplaceAdvantage(sizes []float64, rows []int, leverage []float64) float64 {
	var absolute, squares float64
	for k, i := range rows {
		studentised := sizes[i] / math.Sqrt(1-leverage[k])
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
