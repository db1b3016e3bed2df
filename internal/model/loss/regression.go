package loss

import "math"

// OfQuantile returns the loss whose minimum is a quantile. It is twice the pinball
// loss, so that the median's is Laplace's.
func OfQuantile(level float64) Loss { return Loss{Kind: Laplace, Tilt: 1 - 2*level} }

// Quantile undoes OfQuantile.
func (l *Loss) Quantile() float64 { return (1 - l.Tilt) / 2 }

// tilted moves a rounded corner so that the loss is still least, and 0, where r is.
func tilted(r, rounding, tilt float64) (value, slope, weight float64) {
	if tilt == 0 {
		return absolute(r, rounding)
	}
	lowest := -tilt * rounding / math.Sqrt(1-tilt*tilt)
	floor, _, _ := absolute(lowest, rounding)
	value, slope, weight = absolute(r+lowest, rounding)
	return max(value-floor+tilt*r, 0), slope + tilt, weight
}

// Steadied returns the size of a residual on the scale on which the noise has the
// same variance at every mean. A rare count is no large residual there.
func (l *Loss) Steadied(mean, y float64) float64 {
	switch l.Kind {
	case Poisson:
		return 2 * math.Abs(math.Sqrt(max(y, 0))-math.Sqrt(max(mean, 0)))
	case Binomial:
		angle := func(p float64) float64 { return math.Asin(math.Sqrt(min(max(p, 0), 1))) }
		return 2 * math.Abs(angle(y)-angle(mean))
	}
	return math.Abs(y - mean)
}
