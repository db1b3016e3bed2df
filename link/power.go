package link

import "math"

// Inverse returns the link of the mean function 1/z, z > 0. It is convex as it
// stands, so its observations are not changed.
func Inverse() Transformer {
	g := newTransformed(Mean{Name: "inverse", Positive: true, At: func(z float64) (value, slope float64) {
		return 1 / z, -1 / (z * z)
	}}, identity)
	g.closed = func(c curve) Link { return reciprocal{c} }
	return g
}

// Sqrt returns the link of the concave mean function sqrt(z), z >= 0.
func Sqrt() Transformer {
	g := newTransformed(Mean{Name: "sqrt", Positive: true, At: func(z float64) (value, slope float64) {
		value = math.Sqrt(z)
		return value, 0.5 / value
	}}, negation)
	g.closed = func(c curve) Link { return negatedRoot{c} }
	return g
}

// reciprocal is 1/z and negatedRoot is -sqrt(z). Right of the curve's wall they
// have closed forms.
type (
	reciprocal  struct{ curve }
	negatedRoot struct{ curve }
)

func (g reciprocal) LowestAt(y float64) (edge, slope float64) { return g.levelFrom(1/y, y) }

func (g negatedRoot) LowestAt(y float64) (edge, slope float64) {
	return g.levelFrom(min(y, 0)*y, y)
}

// levelFrom returns z and the slope there or, if z is left of the wall, the level y of the tangent.
func (c curve) levelFrom(z, y float64) (edge, slope float64) {
	value, slope := c.at(max(z, c.wall))
	if z < c.wall {
		z = c.wall + (y-value)/slope
	}
	return z, slope
}

func (g reciprocal) Conjugate(s []float64) float64 {
	if s[0] <= 0 && -s[0]*g.wall*g.wall < 1 {
		return -2 * math.Sqrt(-s[0])
	}
	return g.curve.Conjugate(s)
}

func (g negatedRoot) Conjugate(s []float64) float64 {
	if s[0] < 0 && 4*s[0]*s[0]*g.wall < 1 {
		return -0.25 / s[0]
	}
	return g.curve.Conjugate(s)
}

func (g reciprocal) Prox(dst, v []float64, t float64) {
	start := max(v[0], math.Cbrt(t/2))
	if v[0] < 0 {
		start = min(start, math.Sqrt(t/(-2*v[0])))
	}
	dst[0] = g.proxFromLeft(start, v[0], t, 2)
}

func (g negatedRoot) Prox(dst, v []float64, t float64) {
	root := math.Cbrt(t / 4)
	if v[0] < 0 {
		root = min(root, t/(-4*v[0]))
	}
	dst[0] = g.proxFromLeft(max(v[0], root*root), v[0], t, 0.5)
}

// proxFromLeft solves z + t g'(z) = v where g' falls off as z to the minus power.
// The left side is concave, so Newton's method rises to the root from any z below it.
func (c curve) proxFromLeft(z, v, t, power float64) float64 {
	if beyond := v - t*c.slope(c.wall); beyond <= c.wall {
		return beyond
	}
	z = max(z, c.wall)
	for range maxNewtonSteps {
		push := -t * c.slope(z)
		step := (v + push - z) / (1 + power*push/z)
		if z += step; math.Abs(step) <= lastNewtonStep*z {
			break
		}
	}
	return z
}
