package anchored

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

// noiseStretch returns the factor by which the transform from observed to convex
// scales a small error in each equation.
func noiseStretch(observed, convex *problem.Equations) func(m int) float64 {
	transformer, ok := observed.Link.(link.Transformer)
	if !ok {
		return func(int) float64 { return 1 }
	}
	levelOf := anchor.Inverse(convex)
	return func(m int) float64 {
		z, slope := levelOf(convex.Y[m])
		_, meanSlope := transformer.Mean(z)
		if ratio := math.Abs(slope / meanSlope); ratio > 0 && !math.IsInf(ratio, 1) {
			return ratio
		}
		return 1
	}
}
