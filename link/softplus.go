package link

import "math"

// Softplus returns g(z) = log(1 + exp(z)).
func Softplus() Link { return softplus{} }

type softplus struct{}

func (softplus) Traits() Traits { return Traits{Name: "softplus"} }

func (softplus) Value(z []float64) float64 {
	return max(z[0], 0) + math.Log1p(math.Exp(-math.Abs(z[0])))
}

func (softplus) Subgradient(dst, z []float64) { dst[0] = sigmoid(z[0]) }

// Prox solves z + t sigmoid(z) = v. The equation is symmetric about z = 0,
// and convex to the left of it, so only that side needs solving.
func (softplus) Prox(dst, v []float64, t float64) {
	if v[0] > t/2 {
		dst[0] = -negativeSoftplusProx(t-v[0], t)
	} else {
		dst[0] = negativeSoftplusProx(v[0], t)
	}
}

func negativeSoftplusProx(v, t float64) float64 {
	z := min(v, 0)
	if t > 8 {
		// Newton gains only 1 a step on the exponential tail. As
		// sigmoid(z) >= exp(z)/2 there, this start is still right of the root.
		z = min(z, expProx(v, t/2))
	}
	for range maxNewtonSteps {
		p := sigmoid(z)
		step := (z - v + t*p) / (1 + t*p*(1-p))
		z -= step
		if math.Abs(step) <= lastNewtonStep {
			break
		}
	}
	return z
}

func (softplus) Conjugate(s []float64) float64 {
	p := min(max(s[0], 0), 1)
	if math.Abs(p-s[0]) > slopeSlack {
		return math.Inf(1)
	}
	if p == 1 {
		return 0
	}
	return xLogX(p) + (1-p)*math.Log1p(-p)
}

func (softplus) Level(y float64) (edge, slope float64) {
	slope = -math.Expm1(-y)
	return y + math.Log(slope), slope
}

func (softplus) ProxJacobian(dst, z, _ []float64, t float64) {
	p := sigmoid(-math.Abs(z[0]))
	dst[0] = 1 / (1 + t*p*(1-p))
}

func sigmoid(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	if z < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}
