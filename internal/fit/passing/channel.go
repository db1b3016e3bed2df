package passing

import "math"

// Curve is an observation's mean as a function of one real t: the block z itself
// or, if the link is radial, its length. It never falls as t grows.
type Curve struct {
	Radial bool
	// At returns the mean and its slope.
	At func(t float64) (mean, slope float64)
	// Invert returns the t of a mean that lies strictly between Low and High.
	Invert    func(mean float64) float64
	Low, High float64
}

// edge is Invert, continued to the means that the curve does not reach.
func (c *Curve) edge(mean float64) float64 {
	switch {
	case mean >= c.High:
		return math.Inf(1)
	case mean > c.Low:
		return c.Invert(mean)
	case c.Radial:
		return 0
	}
	return math.Inf(-1)
}

// Noise gives a sound observation the variance Floor + Gain (mean - Low).
type Noise struct{ Floor, Gain float64 }

// channel says what one observation tells about its block.
type channel struct {
	Curve
	Noise
	isComplex bool
}

// height is how far a mean lies above the least, or 0 if there is no least.
func (c *channel) height(mean float64) float64 {
	if mean > c.Low && c.Low > -math.MaxFloat64 {
		return mean - c.Low
	}
	return 0
}

// reading is one observation, with the t and the slope at which the curve meets it.
type reading struct {
	y, t, slope float64
	// precision divides the noise's variance.
	precision float64
	saturated bool
}

// posterior is what a sound observation says about a block z that was predicted
// as p, with the variance v.
type posterior struct {
	// density is that of the observation.
	density float64
	// shift is the mean of z - p, along p if the link is radial, and square that of |z - p|^2.
	shift, square float64
	// surprise is the mean squared residual over the noise's variance, and mean that of the curve.
	surprise, mean float64
}

const (
	// The integrals keep within so many deviations of the prediction and of the observation.
	predictionReach, noiseReach = 5.5, 4.5
	// nodes over that reach are a deviation apart, at which the midpoint rule is
	// good to four digits.
	nodes = 12
	// straightFrom is the distance from the ends of the curve's range, in deviations
	// of the noise, beyond which the curve is as good as straight across the noise.
	straightFrom = 8
)

// observe takes the prediction as a real number, or as a length if the link is radial.
func (c *channel) observe(r *reading, p, v float64) posterior {
	if c.isComplex {
		v /= 2
	}
	variance := (c.Floor + c.Gain*c.height(r.y)) / r.precision
	if room := min(r.y-c.Low, c.High-r.y); room > 0 && room*room > straightFrom*straightFrom*variance && r.slope > 0 && !r.saturated {
		return c.straight(r, p, v, variance)
	}
	return c.integrate(r, p, v, variance)
}

// straight is the closed form for a curve that is straight across the noise. Here
// and below, v is the variance of each real of the block.
func (c *channel) straight(r *reading, p, v, variance float64) posterior {
	blur := variance / (r.slope * r.slope)
	gap, total := r.t-p, v+blur
	t, spread := r.t-gap*blur/total, v*blur/total
	fold, stray := c.fold(t, p, v)
	return posterior{
		density:  fold * math.Exp(-gap*gap/(2*total)) / (math.Sqrt(2*math.Pi*total) * r.slope),
		shift:    t - p - t*stray,
		square:   (t-p)*(t-p) + spread + 2*t*p*stray,
		surprise: (gap*gap*blur/total + v) / total,
		mean:     r.y,
	}
}

// fold returns the density of a block's length t over that of a normal around p,
// and one less the mean cosine between the block and its prediction.
func (c *channel) fold(t, p, v float64) (fold, stray float64) {
	const negligible = 20 // exp(-2 k) is then below rounding
	k := max(t, 0) * p / v
	switch {
	case !c.Radial:
		return 1, 0
	case c.isComplex:
		i0, stray := bessel(k)
		return i0 * max(t, 0) * math.Sqrt(2*math.Pi/v), stray
	case k > negligible:
		return 1, 0
	}
	mirror := math.Exp(-2 * k)
	return 1 + mirror, 2 * mirror / (1 + mirror)
}

// integrate sums over the t that both the prediction and the observation allow.
func (c *channel) integrate(r *reading, p, v, variance float64) posterior {
	lean := noiseReach * noiseReach * c.Gain / r.precision / 2 // the noise grows with the mean
	half := noiseReach * math.Sqrt(variance+lean*lean/(noiseReach*noiseReach))
	lo, hi := c.edge(r.y+lean-half), c.edge(max(r.y+lean+half, c.Low+math.Sqrt(variance)/2))
	if r.saturated {
		lo, hi = c.edge(r.y-math.Sqrt(variance)), math.Inf(1)
	}
	reach := predictionReach * math.Sqrt(v)
	lo, hi = max(lo, p-reach), min(hi, p+reach)
	var sum posterior
	for node, step := 0, (hi-lo)/nodes; node < nodes && step > 0; node++ {
		t := lo + (float64(node)+0.5)*step
		mean, _ := c.At(t)
		inverse := r.precision / (c.Floor + c.Gain*c.height(mean))
		surprise, exponent := (r.y-mean)*(r.y-mean)*inverse, (t-p)*(t-p)/v
		fold, stray := c.fold(t, p, v)
		if r.saturated {
			surprise, fold = 1, fold/math.Sqrt(2*math.Pi*v)
		} else {
			exponent, fold = exponent+surprise, fold*math.Sqrt(inverse/v)/(2*math.Pi)
		}
		weight := step * fold * math.Exp(-exponent/2)
		sum.density += weight
		sum.shift += weight * (t - p - t*stray)
		sum.square += weight * ((t-p)*(t-p) + 2*t*p*stray)
		sum.surprise += weight * surprise
		sum.mean += weight * mean
	}
	if !(sum.density > 1e-200) {
		return c.distant(r, p, v)
	}
	total := sum.density
	return posterior{total, sum.shift / total, sum.square / total, sum.surprise / total, sum.mean / total}
}

// distant answers for an observation that its prediction all but rules out.
func (c *channel) distant(r *reading, p, v float64) posterior {
	t := r.t
	if math.IsInf(t, 0) {
		t = p + math.Copysign(predictionReach*math.Sqrt(v), t)
	}
	_, stray := c.fold(t, p, v)
	return posterior{shift: t - p - t*stray, square: (t-p)*(t-p) + 2*t*p*stray, surprise: 1, mean: r.y}
}
