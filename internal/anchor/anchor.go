// Package anchor makes anchors from the data: the two recipes of the paper's
// section 3, and the automatic choice.
package anchor

import (
	"math"

	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/monitor"
	"github.com/anchored/anchored/internal/problem"
)

// Recipe makes an anchor of any length, and names its method. It returns nil
// for equations that it does not suit.
type Recipe func(m *monitor.Monitor, e *problem.Equations) (anchor []float64, name string, err error)

// Auto returns a unit anchor from the first recipe that suits e, or else from
// the general ones. Each of these is a sum of gradients near the truth, as
// section 1.4 asks, so none depends on the coordinates of x.
func Auto(m *monitor.Monitor, e *problem.Equations, recipes ...Recipe) (anchor []float64, name string, err error) {
	for _, recipe := range recipes {
		if anchor, name, err = recipe(m, e); err != nil {
			return nil, name, err
		}
		if anchor != nil {
			break
		}
	}
	switch {
	case anchor != nil:
	case e.Link.Traits().Radial:
		anchor, name = amplitudeGradient(e, Spectral(m, e)), "spectral"
	case direction(e) != 0:
		anchor, name = observedGradient(e), "observed gradient"
	default:
		anchor, name = MeanGradient(e, Rough(m, e)), "mean gradient"
	}
	e.ZeroFixed(anchor)
	if length := kernel.Normalize(anchor); !(length > 0) || math.IsInf(length, 1) {
		// The data favour no direction, as when all are zero, so any will do.
		for i := range anchor {
			anchor[i] = 1
		}
		e.ZeroFixed(anchor)
		kernel.Normalize(anchor)
	}
	return anchor, name, nil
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
			copy(block, slope)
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
				u[i] = weight(lo + i)
			}
		}
	})
	return sum
}
