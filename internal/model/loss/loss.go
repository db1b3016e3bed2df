// Package loss gives the negative log-likelihood of one observation under each
// noise model, and estimates a model's level from residuals.
package loss

import "math"

// Kind is a noise model.
type Kind int

// The noise models. Auto is no model, but the request to choose one.
const (
	Auto Kind = iota
	Gaussian
	Laplace
	Poisson
	Binomial
	// Amplitude is Gaussian noise on the square roots of the observations.
	Amplitude
)

// Names lists the kinds' names, in their order.
var Names = [...]string{"auto", "gaussian", "laplace", "poisson", "binomial", "amplitude"}

func (k Kind) String() string { return Names[k] }

// Loss is half the deviance of a noise model, so 0 where the mean equals the
// observation.
type Loss struct {
	Kind Kind
	// Shift is added to the mean and the observation under Poisson noise. It
	// stands for read noise, and admits negative observations.
	Shift float64
	// Rounding is the width over which the corner of Laplace's loss is rounded. It
	// turns the Gaussian loss into Cauchy's, under which larger residuals lose their pull.
	Rounding float64
	// Tilt, between -1 and 1, adds that multiple of mean - y to Laplace's loss, whose
	// minimum is then the quantile (1 - Tilt)/2.
	Tilt float64
	// Cap, if positive, is the most that one row can cost. A row that would
	// cost more is an outlier, and pulls on nothing.
	Cap float64
}

// smallestMean is the fraction of an observation below which a mean is not
// followed into the pole of a logarithm.
const smallestMean = 1e-14

// At returns the loss, its derivative in the mean, and its expected second
// derivative. The loss is +Inf for a mean that is not a number.
func (l *Loss) At(mean, y float64) (value, slope, weight float64) {
	switch l.Kind {
	case Laplace:
		value, slope, weight = tilted(mean-y, l.Rounding, l.Tilt)
	case Poisson:
		value, slope, weight = poisson(mean+l.Shift, y+l.Shift)
	case Binomial:
		value, slope, weight = binomial(mean, y)
	case Amplitude:
		value, slope, weight = amplitude(mean, y)
	default:
		value, slope, weight = squared(mean-y, l.Rounding)
	}
	if math.IsNaN(value) {
		return math.Inf(1), 0, 0
	}
	if l.Cap > 0 && value >= l.Cap {
		return l.Cap, 0, 0
	}
	return value, slope, weight
}

// Variance returns the variance of an observation with the given mean, in
// units of the dispersion.
func (l *Loss) Variance(mean float64) float64 {
	switch l.Kind {
	case Poisson:
		return mean + l.Shift
	case Binomial:
		return mean * (1 - mean)
	case Amplitude:
		return 4 * mean
	}
	return 1
}

func squared(r, width float64) (value, slope, weight float64) {
	if width == 0 {
		return r * r / 2, r, 1
	}
	excess := (r / width) * (r / width)
	return width * width * math.Log1p(excess) / 2, r / (1 + excess), 1 / (1 + excess)
}

func absolute(r, rounding float64) (value, slope, weight float64) {
	if rounding == 0 {
		if r == 0 {
			return 0, 0, 1
		}
		return math.Abs(r), math.Copysign(1, r), 1
	}
	length := math.Sqrt(r*r + rounding*rounding)
	return r * r / (length + rounding), r / length, 1 / length
}

func poisson(mean, y float64) (value, slope, weight float64) {
	if y <= 0 {
		return math.Abs(mean), math.Copysign(1, mean), 1 / max(math.Abs(mean), 1e-300)
	}
	if floor := smallestMean * y; mean < floor {
		slope = 1 - 1/smallestMean
		return y*(-1-math.Log(smallestMean)) + slope*(mean-floor), slope, -slope / (y - mean)
	}
	t := (mean - y) / y
	if math.Abs(t) < 1e-3 {
		value = t * t * (1./2 - t*(1./3-t*(1./4-t/5)))
	} else {
		value = t - math.Log(mean/y)
	}
	return y * value, (mean - y) / mean, 1 / mean
}

func binomial(mean, y float64) (value, slope, weight float64) {
	hit, hitSlope, hitWeight := poisson(mean, y)
	miss, missSlope, missWeight := poisson(max(1-mean, 1e-16), 1-y)
	return hit + miss, hitSlope - missSlope, hitWeight + missWeight
}

func amplitude(mean, y float64) (value, slope, weight float64) {
	root := math.Sqrt(max(mean, 0))
	r := root - math.Sqrt(max(y, 0))
	if root == 0 {
		return r * r / 2, 0, 0
	}
	return r * r / 2, r / (2 * root), 1 / (4 * mean)
}
