package shape

import (
	"math"
	"slices"

	"github.com/anchored/anchored/link"
)

// Twin returns the built-in link that has the means of g on blocks of that width,
// or nil if there is none, or g is that link. A built-in link brings closed forms and fast loops.
func Twin(g link.Link, width int) link.Link {
	traits := g.Traits()
	var known []link.Link
	switch _, isLayer := g.(link.Layer); {
	case traits.Group > 1 || isLayer:
	case traits.Units > 1:
		known = []link.Link{link.Max(traits.Units)}
	case traits.Radial:
		known = []link.Link{link.Square(), link.Abs()}
	case traits.Units == 0:
		known = []link.Link{link.Linear(), link.Exp(), link.Logistic(), link.ReLU(), link.Softplus(), link.Square(), link.Abs()}
	}
	if slices.Contains(known, g) {
		return nil
	}
	for _, twin := range known {
		if sameMeans(g, twin, width) {
			return twin
		}
	}
	return nil
}

// sameMeans compares two links at blocks of both signs, with lengths from 1e-9 to 1e12.
func sameMeans(g, twin link.Link, width int) bool {
	// Beyond overflows a formula with exp(z) in it may fail, although it is right.
	const shortest, longest, ratio, overflows = 1e-9, 1e12, 1.3, 700
	z := make([]float64, width)
	for length := shortest; math.Abs(length) < longest; length *= -ratio {
		for i := range z {
			z[i] = length * math.Cos(float64(i)*length)
		}
		value := link.Predict(g, z)
		excused := math.Abs(length) > overflows && !(math.Abs(value) < math.Inf(1))
		if !excused && !agree(value, link.Predict(twin, z)) {
			return false
		}
	}
	return true
}

// agree allows for the rounding of another formula, which may add 1 to a small value on the way.
func agree(a, b float64) bool { return math.Abs(a-b) <= 1e-13*math.Abs(a)+1e-15 }
