package link

import "math"

// Newton's error is about the square of its last step, so a step of
// lastNewtonStep leaves only rounding.
const (
	maxNewtonSteps = 40
	lastNewtonStep = 2e-8
)

// Exp returns g(z) = exp(z).
func Exp() Link { return exponential{} }

type exponential struct{}

func (exponential) Traits() Traits                   { return Traits{Name: "exp"} }
func (exponential) Value(z []float64) float64        { return math.Exp(z[0]) }
func (exponential) Subgradient(dst, z []float64)     { dst[0] = math.Exp(z[0]) }
func (exponential) Prox(dst, v []float64, t float64) { dst[0] = expProx(v[0], t) }

// expProx solves z + t exp(z) = v. With w = log(v - z) that is
// w + exp(w) = v + log t, which cannot overflow near its root.
func expProx(v, t float64) float64 {
	logT := math.Log(t)
	target := v + logT
	w := target
	if target > 1 {
		w = math.Log(target)
	}
	shift := 0.0
	for range maxNewtonSteps {
		shift = math.Exp(w)
		step := (w + shift - target) / (1 + shift)
		w -= step
		shift *= 1 - step
		if math.Abs(step) <= lastNewtonStep {
			break
		}
	}
	if target > 1 {
		return w - logT
	}
	return v - shift
}

func (exponential) Conjugate(s []float64) float64 {
	if s[0] < -slopeSlack {
		return math.Inf(1)
	}
	return xLogX(s[0]) - max(s[0], 0)
}

func (exponential) Level(y float64) (edge, slope float64) { return math.Log(y), y }

func (exponential) ProxJacobian(dst, z, v []float64, _ float64) { dst[0] = 1 / (1 + v[0] - z[0]) }
