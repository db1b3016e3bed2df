package theory

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

// Spike holds Example 3.1's derivatives at 0 of the risk R of the squared loss:
//
//	-grad R(0)    = Gradient x*
//	-Hessian R(0) = Floor I + Gap x* x*^T / |x*|^2
//
// Gap is the spectral gap of (3.3). It and Floor are NaN for a link with a kink
// at 0, where the slope from the right is used, as in the paper.
type Spike struct {
	Gradient, Floor, Gap float64
}

// Spike returns the derivatives of Example 3.1, for a real model.
func (g Gaussian) Spike() (Spike, error) {
	if err := g.check(1); err != nil {
		return Spike{}, err
	}
	if g.Complex {
		return Spike{}, fault.Inputf("Example 3.1 is for real unknowns")
	}
	const step = 1e-6
	unit := Gaussian{Link: g.Link}
	slope := unit.slope(0)
	curvature := (unit.slope(step) - unit.slope(-step)) / (2 * step)
	if curvature*step > 1e-3 {
		slope, curvature = unit.slope(math.SmallestNonzeroFloat64), math.NaN()
	}
	atZero := g.Link.Value([]float64{0})
	rise := g.expect(func(z float64) float64 { return g.Link.Value([]float64{g.norm() * z}) - atZero })
	return Spike{
		Gradient: slope * g.expect(g.slope),
		Floor:    curvature*rise - slope*slope,
		// By Stein's lemma, |x*|^2 E phi''(|x*| z) = |x*| E z phi'(|x*| z).
		Gap: curvature * g.norm() * g.expect(func(z float64) float64 { return z * g.slope(z) }),
	}, nil
}

// GradientDelta is section 3's guarantee for a spiked gradient: if the empirical
// gradient has a relative error of at most eps, its anchor has a correlation of
// at least sqrt(1 - eps^2). Zero promises nothing.
func GradientDelta(eps float64) float64 { return sine(eps) }

// HessianDelta is the guarantee that follows (3.4), by the Davis-Kahan theorem:
// if the empirical Hessian is off by at most perturbation in spectral norm, the
// sine between its anchor and the truth is at most 2 perturbation / gap. It
// returns the cosine. Zero promises nothing.
func HessianDelta(perturbation, gap float64) float64 {
	if !(gap > 0) {
		return 0
	}
	return sine(2 * perturbation / gap)
}
