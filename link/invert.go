package link

import "math"

// The methods here let a likelihood fit take a value and a slope in one call,
// and start from the z that each observation implies.

func (linear) ValueAndSlope(z float64) (value, slope float64) { return z, 1 }

func (exponential) ValueAndSlope(z float64) (value, slope float64) {
	value = math.Exp(z)
	return value, value
}

func (softplus) ValueAndSlope(z float64) (value, slope float64) {
	tail := math.Exp(-math.Abs(z))
	if z < 0 {
		return math.Log1p(tail), tail / (1 + tail)
	}
	return z + math.Log1p(tail), 1 / (1 + tail)
}

// Range returns the ends of the interval that the mean function covers.
func (logistic) Range() (low, high float64) { return 0, 1 }

// Invert returns the z whose mean is y, which must lie inside the range.
func (logistic) Invert(y float64) float64 { return math.Log(y / (1 - y)) }

func (g transformed) Range() (low, high float64) {
	left, right := -farthest, farthest
	if g.mean.Positive {
		left = 1 / farthest
	}
	low, high = g.limit(left), g.limit(right)
	return min(low, high), max(low, high)
}

// limit returns the mean at z, or as near to z as it is a number. A mean that
// has all but vanished there counts as 0.
func (g transformed) limit(z float64) float64 {
	value, _ := g.mean.At(z)
	for ; math.IsNaN(value) && math.Abs(z) > 1; z /= 2 {
		value, _ = g.mean.At(z / 2)
	}
	if math.Abs(value) < 1e-60 {
		return 0
	}
	return value
}

func (g transformed) Invert(y float64) float64 {
	argument := func(t float64) float64 { return t }
	if g.mean.Positive {
		argument = math.Exp
	}
	_, slope := g.mean.At(argument(0))
	t, _ := crossing(func(t float64) float64 {
		value, _ := g.mean.At(argument(t))
		return math.Copysign(1, slope) * (value - y)
	}, 0, 1)
	return argument(t)
}
