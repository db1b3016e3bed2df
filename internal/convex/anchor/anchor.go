// Package anchor makes anchors from the data: the two recipes of the paper's
// section 3, and the automatic choice.
package anchor

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Made is an anchor, with the name of its recipe.
type Made struct {
	Direction []float64
	Name      string
	// At, if set, is the point whose mean gradient Direction is. A solver may start there.
	At []float64
	// Searched is set if it comes from a search that is not convex, as those of all added recipes do.
	Searched bool
}

// Recipe makes an anchor of any length. It gives no Direction for equations that it does not suit.
type Recipe func(m *monitor.Monitor, e *problem.Equations) Made

// Auto returns a unit anchor from the first recipe that suits e, or else from
// the general ones. Each of these is a sum of gradients near the truth, as
// section 1.4 asks, so none depends on the coordinates of x.
func Auto(m *monitor.Monitor, e *problem.Equations, recipes ...Recipe) (made Made) {
	for i, recipe := range append(slices.Clip(recipes), general) {
		if made = recipe(m, e); made.Direction != nil {
			made.Searched = i < len(recipes)
			break
		}
	}
	anchor := made.Direction
	e.ZeroFixed(anchor)
	if length := kernel.Normalize(anchor); !(length > 0) || math.IsInf(length, 1) {
		// The data favour no direction, as when all are zero, so any will do.
		for i := range anchor {
			anchor[i] = 1
		}
		e.ZeroFixed(anchor)
		kernel.Normalize(anchor)
	}
	return made
}

func general(m *monitor.Monitor, e *problem.Equations) Made {
	switch {
	case e.Link.Traits().Radial:
		return Made{Direction: amplitudeGradient(e, Spectral(m, e)), Name: "spectral"}
	case direction(e) != 0:
		return Made{Direction: observedGradient(e), Name: "observed gradient"}
	}
	return Made{Direction: MeanGradient(e, Rough(m, e)), Name: "mean gradient"}
}

// MeanGradient returns the mean of the gradients of the measured f_m at x.
func MeanGradient(e *problem.Equations, x []float64) []float64 {
	w := e.A.Width()
	gradient := make([]float64, e.A.Len())
	e.A.Pass(gradient, nil, x, func(lo, hi int, z, _ []float64) {
		slope := make([]float64, w)
		for m := lo; m < hi; m++ {
			block := z[(m-lo)*w : (m-lo+1)*w]
			clear(slope)
			if e.Kind(m) == problem.Measured {
				e.Link.Subgradient(slope, block)
			}
			kernel.ScaleTo(block, e.Weight(m), slope)
		}
	})
	kernel.Scale(gradient, 1/e.Count())
	e.ZeroFixed(gradient)
	return gradient
}

// weightedSum returns the sum over the measured equations of weight(m) times
// their rows, for blocks of width 1.
func weightedSum(e *problem.Equations, weight func(m int) float64) []float64 {
	sum := make([]float64, e.A.Len())
	e.A.Pass(sum, nil, nil, func(lo, _ int, u, _ []float64) {
		for i := range u {
			u[i] = 0
			if e.Kind(lo+i) == problem.Measured {
				u[i] = e.Weight(lo+i) * weight(lo+i)
			}
		}
	})
	return sum
}
