package theory

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

// Guarantee is what section 2 promises: with at least Equations equations, at
// the stated confidence, every solution of (1.6) lies within
// ErrorFactor * (mean |noise| + epsilon) of the truth. Both are +Inf where
// nothing is promised.
type Guarantee struct {
	Equations, ErrorFactor float64
}

// Theorem is Theorem 2.1: the sample bound (2.4) and its error bound, from the
// Rademacher complexity (2.2) and the small-ball probability (2.3) at the level
// tau. The confidence is 1 - exp(-2 t^2).
func Theorem(complexity, tau, smallBall, confidence float64) (Guarantee, error) {
	if !(confidence > 0 && confidence < 1) {
		return Guarantee{}, fault.Inputf("the confidence is %v, and must lie strictly between 0 and 1", confidence)
	}
	if !(complexity >= 0 && tau >= 0 && smallBall >= 0 && smallBall <= 1) {
		return Guarantee{}, fault.Inputf("the complexity %v and tau %v must not be negative, and the small-ball probability %v must lie in [0, 1]", complexity, tau, smallBall)
	}
	if tau == 0 || smallBall == 0 {
		return Guarantee{math.Inf(1), math.Inf(1)}, nil
	}
	t := math.Sqrt(-math.Log1p(-confidence) / 2)
	root := 2 * (2*complexity/tau + t) / smallBall
	return Guarantee{Equations: root * root, ErrorFactor: 2 / (tau * smallBall)}, nil
}

// Constants describe the gradients over an ascent set. A lower bound may stand
// for Tau, and upper bounds for the others.
type Constants struct {
	// Tau is (2.5): the least mean positive part of a gradient along an ascent direction.
	Tau float64
	// Varsigma is (2.7): the largest root mean square of a gradient along one.
	Varsigma float64
	// Complexity is the Rademacher complexity (2.2).
	Complexity float64
}

// SmallBall is (2.6): a lower bound on the small-ball probability at the level Tau/2.
func (c Constants) SmallBall() float64 {
	if c.Tau == 0 {
		return 0
	}
	half := c.Tau / c.Varsigma / 2
	return half * half
}

// Guarantee is Corollary 2.1: the sample bound (2.8) and the error bound (2.9).
func (c Constants) Guarantee(confidence float64) (Guarantee, error) {
	return Theorem(c.Complexity, c.Tau/2, c.SmallBall(), confidence)
}

func checkDelta(delta float64) error {
	if !(delta > 0 && delta <= 1) {
		return fault.Inputf("delta is %v, and must lie in (0, 1]: it is the cosine between the anchor and the truth", delta)
	}
	return nil
}

// sine returns sqrt(1 - cosine^2), and 0 beyond the unit interval.
func sine(cosine float64) float64 {
	return math.Sqrt(max((1-cosine)*(1+cosine), 0))
}
