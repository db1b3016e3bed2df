package pursuit

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

// straighten restates convex equations so that they are as near to linear as
// can be: a radial link in amplitudes, and a strictly monotone one by its inverse.
func straighten(e problem.Equations) problem.Equations {
	if e.Link.Traits().Radial {
		e.Y, e.Link = anchor.Amplitudes(&e), link.Abs()
		return e
	}
	if e.Link == link.Linear() || !anchor.IsMonotone(&e) {
		return e
	}
	h := hinge.New(e.Link, 1)
	if h.Attained && !math.IsInf(h.Infimum, -1) {
		return e
	}
	inverse, floor := anchor.Inverse(&e), lowestTrusted(&e, h.Infimum)
	z := make([]float64, len(e.Y))
	var kinds []problem.Kind
	for m, y := range e.Y {
		if e.Kinds != nil {
			kinds = append(kinds, min(e.Kinds[m], problem.Missing))
		}
		if e.Kind(m) == problem.Measured {
			z[m], _ = inverse(max(y, floor))
		}
	}
	e.Y, e.Kinds, e.Link = z, kinds, link.Linear()
	return e
}

// lowestTrusted is the level to which observations are raised before they are
// inverted: above the infimum by as much as noise has taken some below it or, as
// for counts of zero, by half the least that any is above it.
func lowestTrusted(e *problem.Equations, infimum float64) float64 {
	if math.IsInf(infimum, -1) {
		return infimum
	}
	steepest := []float64{0}
	for m, y := range e.Y {
		if e.Kind(m) == problem.Measured && y > infimum {
			steepest[0] = max(steepest[0], 1/(y-infimum))
		}
	}
	if e.A.Max(steepest); steepest[0] == 0 {
		return infimum + 1
	}
	return infimum + max(1/steepest[0], depth(e, infimum))/2
}

// depth is the most by which an observation lies below a level.
func depth(e *problem.Equations, level float64) float64 {
	most := []float64{0}
	for m, y := range e.Y {
		if e.Kind(m) == problem.Measured {
			most[0] = max(most[0], level-y)
		}
	}
	e.A.Max(most)
	return most[0]
}
