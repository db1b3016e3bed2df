package loss

import (
	"math"
	"slices"
)

// Sample holds some rows' fitted means and observations, from which the noise is judged.
type Sample struct {
	Mean, Y, Weight []float64
	// Rows is the number of rows that the sample stands for, and Freedom the
	// number of parameters that were fitted to them.
	Rows, Freedom float64
}

const (
	// normalQuartile is the median of |e| for a standard normal e.
	normalQuartile = 0.6744897501960817
	// commonTie is the share of the rows above which one value of y is a floor or
	// a filler, whose residuals say nothing about the noise.
	commonTie = 0.05
	// mostOutliers is the share beyond which large residuals are no outliers,
	// but the noise itself.
	mostOutliers = 0.4
)

// size turns a row's loss into the size of its residual: the deviance residual,
// or the absolute one for Laplace's.
func (l *Loss) size(value float64) float64 {
	if l.Kind == Laplace {
		return value
	}
	return math.Sqrt(2 * value)
}

// Cost is the inverse of size.
func (l *Loss) Cost(size float64) float64 {
	if l.Kind == Laplace {
		return size
	}
	return size * size / 2
}

func (s *Sample) sizes(l Loss) []float64 {
	l.Cap = 0
	sizes := make([]float64, len(s.Y))
	for i, y := range s.Y {
		value, _, _ := l.At(s.Mean[i], y)
		sizes[i] = l.size(s.Weight[i] * value)
	}
	return sizes
}

// Spread estimates the noise's standard deviation, or Laplace's scale, by a
// median that leaves out as many small residuals as the fit could have made zero.
// It is +Inf if no rows remain.
func (s *Sample) Spread(l Loss) float64 {
	tie, sizes := s.commonValue(), s.sizes(l)
	kept := sizes[:0]
	for i, size := range sizes {
		if s.Y[i] != tie {
			kept = append(kept, size)
		}
	}
	skipped := int(s.Freedom * float64(len(s.Y)) / s.Rows)
	if len(kept) <= skipped {
		return math.Inf(1)
	}
	slices.Sort(kept)
	median := kept[(skipped+len(kept))/2]
	if l.Kind == Laplace {
		return median / math.Ln2
	}
	return median / normalQuartile
}

// commonValue returns the observation that a large share of the rows have, or NaN.
func (s *Sample) commonValue() float64 {
	sorted := slices.Sorted(slices.Values(s.Y))
	common, most := math.NaN(), max(2, int(commonTie*float64(len(sorted))))
	for i := 0; i+most < len(sorted); {
		if sorted[i] == sorted[i+most] {
			common = sorted[i]
			most++
		} else {
			i++
		}
	}
	return common
}

// Signal is the size, in the loss's measure, of a residual as large as the
// observations that the fit agrees with.
func (s *Sample) Signal(l Loss) float64 {
	l.Cap = 0
	squares := 0.0
	for i, y := range s.Y {
		agreed := min(math.Abs(y), math.Abs(s.Mean[i]))
		if variance := l.Variance(agreed); variance > 0 {
			squares += s.Weight[i] * agreed * agreed / variance
		}
	}
	return math.Sqrt(squares / float64(len(s.Y)))
}

// Capped returns l with the cap beyond which a residual is an outlier: more than
// the noise would give once in a thousand fits, and more than the tolerance. It
// sets no cap where outliers cannot be told from the rest.
func (s *Sample) Capped(l Loss, tol float64) Loss {
	reach := math.Sqrt(2*math.Log(s.Rows)) + 1.4
	if l.Kind == Laplace {
		reach = math.Log(s.Rows) + 7
	}
	// A spread from few spare rows is itself uncertain.
	reach *= 1 + 8/max(s.Rows-s.Freedom, 1)
	cut, beyond := max(reach*s.Spread(l), 10*tol*s.Signal(l)), 0.0
	for _, size := range s.sizes(l) {
		if size >= cut {
			beyond++
		}
	}
	if l.Cap = 0; !math.IsInf(cut, 1) && beyond <= mostOutliers*float64(len(s.Y)) {
		l.Cap = l.Cost(cut)
	}
	return l
}

// Outliers counts the sampled rows that reach the loss's cap.
func (s *Sample) Outliers(l Loss) (count int) {
	for _, size := range s.sizes(l) {
		if l.Cap > 0 && l.Cost(size) >= l.Cap {
			count++
		}
	}
	return count
}

// Score is the negative log-likelihood of the sample under the noise model at
// its best level, with outliers spread evenly over the observations' range. Scores
// of different models can be compared. Poisson's and the binomial's is the
// extended quasi-likelihood of Nelder and Pregibon, so their gain is free.
func (s *Sample) Score(l Loss) float64 {
	var inliers, total float64
	sizes := s.sizes(l)
	isInlier := func(size float64) bool { return l.Cap == 0 || l.Cost(size) < l.Cap }
	for _, size := range sizes {
		if isInlier(size) {
			inliers++
			total += l.Cost(size)
		}
	}
	count := float64(len(sizes))
	score := s.outlierScore(count-inliers, count)
	if l.Kind == Laplace {
		return score + inliers*(1+math.Log(2*total/inliers))
	}
	dispersion := 2 * total / inliers
	for i, size := range sizes {
		if isInlier(size) {
			variance := l.Variance(s.Y[i])
			if l.Kind != Gaussian {
				variance = max(variance, l.Variance(0), 0) + dispersion/6
			}
			score += (1 + math.Log(2*math.Pi*dispersion*variance)) / 2
		}
	}
	return score
}

func (s *Sample) outlierScore(outliers, count float64) float64 {
	if outliers == 0 {
		return 0
	}
	width := slices.Max(s.Y) - slices.Min(s.Y)
	return outliers*math.Log(width*count/outliers) - (count-outliers)*math.Log(1-outliers/count)
}
