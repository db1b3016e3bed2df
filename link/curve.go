package link

import "math"

const (
	// wallRatio places the wall of a function of z > 0, relative to a typical z.
	wallRatio = 1e-9
	// farthest is the largest |z| at which a curve is evaluated.
	farthest = 1e150
	// maxCrossingSteps exceeds the halvings that exhaust a float64.
	maxCrossingSteps = 400
)

// curve is a smooth convex function of one real that is known only by its
// value and slope. Left of wall it continues along its tangent, which keeps a
// function of z > 0 finite, and steep enough there to act as a constraint.
type curve struct {
	name   string
	convex func(z float64) (value, slope float64)
	wall   float64
}

func (c curve) at(z float64) (value, slope float64) {
	if z >= c.wall {
		return c.convex(z)
	}
	value, slope = c.convex(c.wall)
	return value + slope*(z-c.wall), slope
}

func (c curve) slope(z float64) float64 {
	_, slope := c.at(z)
	return slope
}

func (c curve) Traits() Traits               { return Traits{Name: c.name} }
func (c curve) Subgradient(dst, z []float64) { dst[0] = c.slope(z[0]) }

func (c curve) Value(z []float64) float64 {
	value, _ := c.at(z[0])
	return value
}

func (c curve) Prox(dst, v []float64, t float64) {
	from := max(v[0], c.wall)
	stationary := func(z float64) float64 { return z - v[0] + t*c.slope(z) }
	dst[0], _ = crossing(stationary, from, math.Abs(stationary(from)))
}

func (c curve) Conjugate(s []float64) float64 {
	from := max(1, c.wall)
	if !math.IsInf(c.wall, -1) {
		from = c.wall / wallRatio
	}
	z, found := crossing(func(z float64) float64 { return c.slope(z) - s[0] }, from, from)
	value, slope := c.at(z)
	switch {
	case found:
		return s[0]*z - value
	case math.Abs(slope-s[0]) > slopeSlack*max(1, math.Abs(s[0])):
		return math.Inf(1)
	case z < c.wall:
		return s[0]*c.wall - c.Value([]float64{c.wall})
	}
	// The slope s is only approached. The supremum is the limit of the
	// tangents' intercepts, if they have settled.
	nearer, nearerSlope := c.at(z / 2)
	limit := slope*z - value
	if math.Abs(nearerSlope*z/2-nearer-limit) > slopeSlack*(1+math.Abs(limit)) {
		return math.Inf(1)
	}
	return limit
}

// Project finds the level y between v and the points where the curve is lower.
func (c curve) Project(dst, v []float64, y float64) (s float64) {
	above, slope := c.at(v[0])
	sign := math.Copysign(1, slope)
	z, found := crossing(func(z float64) float64 {
		value, _ := c.at(z)
		return sign * (value - y)
	}, v[0], math.Abs((above-y)/slope))
	dst[0] = z
	if !found {
		return math.Inf(1)
	}
	return (v[0] - z) / c.slope(z)
}

// crossing finds the zero of an increasing function, searching outward from z
// with the given first step. If there is none it returns the farthest point at
// which f is a number.
func crossing(f func(float64) float64, z, step float64) (root float64, found bool) {
	atZ := f(z)
	if atZ == 0 {
		return z, true
	}
	step = -math.Copysign(min(max(step, 1e-16*math.Abs(z), 1e-300), farthest), atZ)
	for growth := 2.0; math.Abs(z) < farthest; growth = min(2*growth, 1e6) {
		next := z + step
		atNext := f(next)
		switch {
		case math.IsNaN(atNext) && math.Abs(step) > 1e-3*max(1, math.Abs(z)):
			step, growth = step/4, 0.5
		case math.IsNaN(atNext):
			return z, false
		case atNext == 0:
			return next, true
		case (atNext > 0) != (atZ > 0):
			return closeIn(f, z, atZ, next, atNext), true
		default:
			z, atZ, step = next, atNext, step*growth
		}
	}
	return z, false
}

// closeIn shrinks a bracket by the Illinois method, and halves it whenever that
// is slow.
func closeIn(f func(float64) float64, a, atA, b, atB float64) float64 {
	for step := range maxCrossingSteps {
		z := b - atB*(b-a)/(atB-atA)
		if step%4 == 3 || !(z > min(a, b) && z < max(a, b)) {
			z = middle(a, b)
		}
		atZ := f(z)
		if atZ == 0 || math.Abs(b-a) <= 4e-16*math.Abs(z) {
			return z
		}
		if (atZ > 0) == (atB > 0) {
			atA /= 2
		} else {
			a, atA = b, atB
		}
		b, atB = z, atZ
	}
	return b
}

// middle splits a bracket, in logs where its ends have one sign.
func middle(a, b float64) float64 {
	switch {
	case a > 0 && b > 0 || a < 0 && b < 0:
		return math.Copysign(math.Sqrt(math.Abs(a))*math.Sqrt(math.Abs(b)), a)
	case a != 0 && b != 0:
		return 0
	}
	return (a + b) / 16
}
