package anchor

import (
	"math"

	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/problem"
)

// IsMonotone reports whether the link has width 1, and only rises or only falls.
func IsMonotone(e *problem.Equations) bool { return direction(e) != 0 }

// direction is 1 for a rising link of width 1, -1 for a falling one, else 0.
func direction(e *problem.Equations) float64 {
	if e.A.Width() != 1 || e.Link.Traits().Radial {
		return 0
	}
	if _, rising := e.Link.(hinge.Leveler); rising {
		return 1
	}
	far, slope := 100*problem.BlockScale(e), []float64{0}
	if e.Link.Subgradient(slope, []float64{-far}); slope[0] >= 0 {
		return 1
	}
	if e.Link.Subgradient(slope, []float64{far}); slope[0] <= 0 {
		return -1
	}
	return 0
}

// observedGradient is the sum of the gradients at the truth, which a monotone
// link reveals: y_m gives z_m, and so the slope there. Without noise this anchor
// lies in their cone, and with noise the program is a quantile regression.
func observedGradient(e *problem.Equations) []float64 {
	h := hinge.New(e.Link, 1)
	// An observation that noise alone could have lifted off the link's flat
	// part says nothing about the slope.
	flat := h.Infimum + 2*noiseBelow(e, h.Infimum)
	inverse := Inverse(e)
	return weightedSum(e, func(m int) float64 {
		if e.Y[m] <= flat {
			return 0
		}
		_, slope := inverse(e.Y[m])
		return slope
	})
}

// noiseBelow is the rms depth of the observations that lie below the infimum.
func noiseBelow(e *problem.Equations, infimum float64) float64 {
	count := e.Sum(func(_ int, y float64) float64 {
		if y < infimum {
			return 1
		}
		return 0
	})
	squares := e.Sum(func(_ int, y float64) float64 {
		depth := max(infimum-y, 0)
		return depth * depth
	})
	return math.Sqrt(squares / max(count, 1))
}

// Inverse returns, for a monotone link, the function that gives the z at which
// the link is y, and its slope there.
func Inverse(e *problem.Equations) func(y float64) (z, slope float64) {
	if leveler, ok := e.Link.(hinge.Leveler); ok {
		return leveler.Level
	}
	if faller, ok := e.Link.(hinge.Faller); ok {
		return faller.LowestAt
	}
	h, start := hinge.New(e.Link, 1), direction(e)*problem.BlockScale(e)
	return func(y float64) (float64, float64) {
		var cells [3]float64
		above, level, slope := cells[:1], cells[1:2], cells[2:]
		for above[0] = start; start != 0 && e.Link.Value(above) <= y && math.Abs(above[0]) < 1e100; {
			above[0] *= 2
		}
		h.Prox(level, above, y, math.Inf(1))
		e.Link.Subgradient(slope, level)
		return level[0], slope[0]
	}
}
