// Package shape measures what a fit needs to know of a link and its observations,
// so that a user's link fares as a built-in one does.
package shape

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// Span describes the values that a mean function takes.
type Span struct {
	Low, High float64
	// Flat is set if the function is equal to Low on a half-line.
	Flat     bool
	Monotone bool
}

// Unbounded is the span of a function of which nothing is known.
var Unbounded = Span{Low: math.Inf(-1), High: math.Inf(1)}

// SpanOf returns the span of a model's mean function.
func SpanOf(m *objective.Model) Span {
	if m.Oracle != nil {
		return Unbounded
	}
	if g, ok := invertible(m.Link); ok {
		low, high := g.Range()
		return Span{Low: low, High: high, Monotone: true}
	}
	h := hinge.New(m.Link, m.A.Width())
	return Span{h.Infimum, math.Inf(1), h.Attained && !math.IsInf(h.Infimum, -1), anchor.IsMonotone(&m.Equations)}
}

// Inverse returns the function that gives the z of a mean, for a monotone model.
func Inverse(m *objective.Model) func(y float64) float64 {
	if g, ok := invertible(m.Link); ok {
		return g.Invert
	}
	level := anchor.Inverse(&m.Equations)
	return func(y float64) float64 {
		z, _ := level(y)
		return z
	}
}

// invertible finds the inverse of a Transformer that has none by a search on its mean function.
func invertible(g link.Link) (link.Invertible, bool) {
	inverse, ok := g.(link.Invertible)
	if t, transforms := g.(link.Transformer); transforms && !ok {
		below, _ := t.Mean(-1)
		inverse, ok = link.Concave(link.Mean{At: t.Mean, Positive: math.IsNaN(below)}).(link.Invertible)
	}
	return inverse, ok
}
