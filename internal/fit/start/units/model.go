// Package units fits models with K units: networks, max, logsumexp and other
// joint links.
//
// The paper's anchors give every unit the same column, which the program cannot
// separate. So a search that is not convex makes a rough fit first: it starts
// from the moments of the data, descends by damped Gauss-Newton steps, and moves
// single units out of local minima. The rough fit gives solve its anchor and
// fit its start.
package units

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/link"
)

// model is what the search knows about a link.
type model struct {
	link  link.Link
	units int
	// pieces is set for max and logsumexp, whose units compete. Their
	// temperature is 1/sharpness, so 0 for max.
	pieces      bool
	temperature float64
	// activation is a network's. Other links have weights of 1.
	activation link.Link
	weights    []float64
}

func describe(g link.Link) model {
	m := model{link: g, units: max(g.Traits().Units, 1)}
	m.weights = slices.Repeat([]float64{1}, m.units)
	switch g := g.(type) {
	case link.Layer:
		m.activation, m.weights = g.Activation(), g.Weights()
		if twin := shape.Twin(m.activation, 1); twin != nil {
			m.activation = twin
		}
	case link.Softened:
		m.pieces, m.temperature = true, 1/g.Sharpness()
	}
	m.pieces = m.pieces || g == link.Max(m.units)
	return m
}

// piecesLink returns max or logsumexp.
func piecesLink(units int, temperature float64) link.Link {
	g, err := link.LogSumExp(units, 1/temperature)
	if err != nil {
		return link.Max(units)
	}
	return g
}

// isResizable reports whether the link has relatives with other numbers of units.
func (m model) isResizable() bool { return m.pieces || m.activation != nil }

// withWeights returns the relative that has a unit for each weight, which only
// a network heeds. It fails if they are all 0.
func (m model) withWeights(weights []float64) (model, bool) {
	if m.pieces {
		return describe(piecesLink(len(weights), m.temperature)), len(weights) > 0
	}
	if g, err := link.Network(m.activation, weights); err == nil {
		return describe(g), true
	}
	return m, false
}

// resized returns the relative with the first so many units. A new unit gets the largest weight.
func (m model) resized(units int) (model, bool) {
	weights := slices.Clone(m.weights[:min(units, m.units)])
	for len(weights) < units {
		weights = append(weights, slices.Max(m.weights))
	}
	return m.withWeights(weights)
}

// without returns the relative that lacks unit k.
func (m model) without(k int) (model, bool) {
	return m.withWeights(slices.Delete(slices.Clone(m.weights), k, k+1))
}

// at returns the link with a point's temperature.
func (m model) at(p point) link.Link {
	if p.temperature == m.temperature || !m.pieces {
		return m.link
	}
	return piecesLink(m.units, p.temperature)
}

// isIdle reports whether unit k has an output weight of 0.
func (m model) isIdle(k int) bool { return m.weights[k] == 0 }

// symmetry is the dimension of the rotations that the link cannot see.
func (m model) symmetry() int {
	if m.activation != link.Square() {
		return 0
	}
	return m.units * (m.units - 1) / 2
}

// isEven reports whether a unit and its negative give the same output.
func (m model) isEven() bool { return m.activation != nil && m.activation.Traits().Radial }

// evaluate returns the link's value and sets its slopes. For pieces it uses the
// given temperature, and one exponential serves both.
func (m *model) evaluate(slopes, z []float64, temperature float64) float64 {
	if !m.pieces {
		m.link.Subgradient(slopes, z)
		return m.link.Value(z)
	}
	best, top := 0, z[0]
	for k, c := range z {
		if c > top {
			best, top = k, c
		}
	}
	clear(slopes)
	rest, floor := 0.0, top-negligibleExponent*temperature
	for k, c := range z {
		if c > floor && k != best {
			slopes[k] = math.Exp((c - top) / temperature)
			rest += slopes[k]
		}
	}
	slopes[best] = 1
	if rest == 0 {
		return top
	}
	share := 1 / (1 + rest)
	for k := range slopes {
		slopes[k] *= share
	}
	return top + temperature*math.Log1p(rest)
}

// negligibleExponent is where exp(-x) falls below rounding.
const negligibleExponent = 36
