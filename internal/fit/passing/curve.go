package passing

import (
	"math"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// CurveOf returns the curve of a model of one unit whose link is a power of its
// block's length, or rises with its one real. It reports false for any other.
func CurveOf(m *objective.Model) (Curve, bool) {
	traits := m.Link.Traits()
	if m.Oracle != nil || m.A.Units() > 1 || m.A.Group() > 1 {
		return Curve{}, false
	}
	if traits.Radial {
		unit := make([]float64, m.A.Width())
		unit[0] = 1
		return powerCurve(m.Link.Value(unit), traits.Degree), traits.Degree > 0
	}
	span, mean := shape.SpanOf(m), m.Mean()
	if !span.Monotone || m.Wall > 0 {
		return Curve{}, false
	}
	c := Curve{Invert: shape.Inverse(m), Low: span.Low, High: span.High, At: func(t float64) (float64, float64) {
		var pair [2]float64
		pair[1] = t
		return mean(pair[:1], pair[1:]), pair[0]
	}}
	if sloped, ok := m.Link.(link.Sloped); ok {
		c.At = sloped.ValueAndSlope
	}
	below, _ := c.At(-1)
	above, _ := c.At(1)
	return c, below < above
}

// powerCurve is factor t^degree.
func powerCurve(factor, degree float64) Curve {
	c := Curve{Radial: true, High: math.Inf(1)}
	c.Invert = func(mean float64) float64 { return math.Pow(mean/factor, 1/degree) }
	c.At = func(t float64) (float64, float64) {
		lower := factor * math.Pow(t, degree-1)
		return lower * t, degree * lower
	}
	return c
}
