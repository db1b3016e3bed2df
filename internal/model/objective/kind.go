package objective

import (
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/link"
)

// The methods here say what kind of model this is. Fit gives a user's link the
// place of a built-in one whose values it has, so they hold for those too.

// IsLinear reports whether the means are A x + Offset.
func (m *Model) IsLinear() bool { return m.Oracle == nil && m.Link == link.Linear() }

// IsAmplitude reports whether the link is the length of its block.
func (m *Model) IsAmplitude() bool { return m.Link == link.Abs() }

// IsIntensity reports whether the link is a multiple of the squared length of its block.
func (m *Model) IsIntensity() bool {
	traits := m.Link.Traits()
	return traits.Radial && traits.Degree == 2
}

// NaturalNoise returns the noise of whose law z is the natural parameter, or Auto
// if there is none. Under it the Gauss-Newton matrix is the Hessian.
func (m *Model) NaturalNoise() loss.Kind {
	switch m.Link {
	case link.Exp():
		return loss.Poisson
	case link.Logistic():
		return loss.Binomial
	}
	return loss.Auto
}

// IsConvexUnder reports whether that noise makes the loss a convex function of x.
func (m *Model) IsConvexUnder(kind loss.Kind) bool {
	switch {
	case kind == loss.Auto || kind == loss.Amplitude:
		return false
	case m.IsLinear() || kind == m.NaturalNoise():
		return true
	}
	return kind == loss.Poisson && m.Link == link.Softplus()
}
