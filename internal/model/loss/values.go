package loss

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Run is the most rows that AtEach takes.
const Run = 256

// Ones has the weights of a run of rows that have none. It must not be changed.
var Ones = slices.Repeat([]float64{1}, Run)

// Terms holds what At returns, for a run of rows.
type Terms struct{ Value, Slope, Weight [Run]float64 }

// AtEach is At for each of a run of means, and several times as fast under Poisson or Gaussian noise.
func (l *Loss) AtEach(t *Terms, means, y []float64) {
	y = y[:len(means)]
	switch finite := kernel.MaxAbs(means) < 1e100; {
	case finite && l.Kind == Poisson:
		l.poissonEach(t, means, y)
	case finite && l.Kind == Gaussian && l.Rounding == 0:
		gaps := kernel.Subtract.Each(t.Slope[:], means, y)
		kernel.Multiply.With(t.Value[:], kernel.Multiply.Each(t.Value[:], gaps, gaps), 0.5)
		copy(t.Weight[:], Ones)
	default:
		for i, mean := range means {
			t.Value[i], t.Slope[i], t.Weight[i] = l.At(mean, y[i])
		}
		return
	}
	for i := 0; i < len(means) && l.Cap > 0; i++ {
		if t.Value[i] >= l.Cap {
			t.Value[i], t.Slope[i], t.Weight[i] = l.Cap, 0, 0
		}
	}
}

func (l *Loss) poissonEach(t *Terms, means, y []float64) {
	// Outside these bounds on mean/y, At takes care of the pole, and of what cancels.
	const near, least, most = 1e-3, smallestMean, 1e100
	logs := t.Value[:len(means)]
	for i, mean := range means {
		logs[i] = (mean + l.Shift) / (y[i] + l.Shift)
		t.Slope[i] = logs[i]
	}
	kernel.Log(logs, logs)
	for i, mean := range means {
		mean, count, ratio := mean+l.Shift, y[i]+l.Shift, t.Slope[i]
		if count > 0 && ratio > least && ratio < most && math.Abs(ratio-1) > near {
			inverse := 1 / mean
			t.Value[i], t.Slope[i], t.Weight[i] = count*(ratio-1-logs[i]), (mean-count)*inverse, inverse
		} else {
			t.Value[i], t.Slope[i], t.Weight[i] = l.At(means[i], y[i])
		}
	}
}

// Values sets dst to the loss of each mean, without the cap.
func (l Loss) Values(dst, means, y []float64) {
	var t Terms
	l.Cap = 0
	for lo := 0; lo < len(means); lo += Run {
		hi := min(lo+Run, len(means))
		if l.Kind != Amplitude || !(kernel.MaxAbs(means[lo:hi]) < math.Inf(1)) {
			l.AtEach(&t, means[lo:hi], y[lo:hi])
			copy(dst[lo:hi], t.Value[:])
			continue
		}
		kernel.Root(t.Value[:], means[lo:hi])
		kernel.Root(t.Slope[:], y[lo:hi])
		gaps := kernel.Subtract.Each(dst[lo:], t.Value[:hi-lo], t.Slope[:])
		kernel.Multiply.With(gaps, kernel.Multiply.Each(gaps, gaps, gaps), 0.5)
	}
}

// Pearson sums the squared residuals of a run of counts or outcomes over their variances,
// where those are positive, at the given weights. It spoils the squares.
func (l *Loss) Pearson(squares, means, weights []float64) float64 {
	var room [3][Run]float64
	variances := kernel.Add.With(room[0][:], means, l.Shift)
	if l.Kind == Binomial {
		kernel.Subtract.Each(variances, means, kernel.Multiply.Each(variances, means, means))
	}
	none := kernel.Equal.With(room[1][:], kernel.Max.With(variances, variances, 0), 0)
	kernel.Subtract.Each(squares, squares, kernel.Multiply.Each(room[2][:], none, squares))
	return kernel.Dot(kernel.Divide.Each(squares, squares, kernel.Add.Each(variances, variances, none)), weights)
}
