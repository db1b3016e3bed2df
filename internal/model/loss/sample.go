package loss

import (
	"math"
	"slices"
)

// Sample holds some rows' fitted means and observations, from which the noise is judged.
type Sample struct {
	Mean, Y, Weight []float64
	// Response is the squared length of each mean's gradient in x, up to a common factor.
	Response []float64
	// Rows is the number of rows that the sample stands for, and Freedom the
	// number of parameters that were fitted to them.
	Rows, Freedom float64
	// Centre is the level from which the size of an observation is measured.
	Centre float64

	tie *float64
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
	skipped := int(s.Fitted())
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

// Fitted is the sample's share of the fitted parameters.
func (s *Sample) Fitted() float64 { return s.Freedom * float64(len(s.Y)) / s.Rows }

// commonValue returns the observation that a large share of the rows have, or NaN.
func (s *Sample) commonValue() float64 {
	if s.tie != nil {
		return *s.tie
	}
	sorted := slices.Clone(s.Y)
	slices.Sort(sorted)
	common, most := math.NaN(), max(2, int(commonTie*float64(len(sorted))))
	for i := 0; i+most < len(sorted); {
		if sorted[i] == sorted[i+most] {
			common = sorted[i]
			most++
		} else {
			i++
		}
	}
	s.tie = &common
	return common
}

// Size is the distance of v from a centre. At the default tolerance, its floor lets
// a residual of some dozens of units in the last place of the centre pass for none.
func Size(v, centre float64) float64 {
	const floor = 1e-8
	return math.Abs(v-centre) + floor*math.Abs(centre)
}

// HeavyTailed reports whether the residuals' mean square is more than their median suggests.
func (s *Sample) HeavyTailed(l Loss) bool {
	// Normal noise gives a ratio of 1, give or take 2.3 over the root of the rows.
	const heavy = 1.3
	spread, squares := s.Spread(l), 0.0
	for _, size := range s.sizes(l) {
		squares += size * size
	}
	return !(squares < heavy*spread*spread*float64(len(s.Y)))
}

// Signal is the size, in the loss's measure, of a residual as large as the
// observations that the fit agrees with.
func (s *Sample) Signal(l Loss) float64 {
	l.Cap = 0
	squares := 0.0
	for i, y := range s.Y {
		agreed := min(Size(y, s.Centre), Size(s.Mean[i], s.Centre))
		if variance := l.Variance(min(math.Abs(y), math.Abs(s.Mean[i]))); variance > 0 {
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
