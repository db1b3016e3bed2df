package anchored

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/anchor"
	"github.com/anchored/anchored/internal/problem"
	"github.com/anchored/anchored/link"
)

// convexEquations returns e itself or, for a generalised linear model, the
// equations with the mean function and the observations transformed.
func convexEquations(e *problem.Equations) (*problem.Equations, error) {
	transformer, ok := e.Link.(link.Transformer)
	if !ok {
		return e, nil
	}
	y := slices.Clone(e.Y)
	for m := range y {
		if e.Kind(m) != problem.Measured {
			y[m] = math.NaN()
		}
	}
	g, all, err := transformer.Transform(e.A.Gather(y))
	if err != nil {
		return nil, err
	}
	convex := *e
	convex.Link, convex.Y = g, all[e.A.FirstRow():][:len(y)]
	for m := range y {
		if e.Kind(m) != problem.Measured {
			convex.Y[m] = 0
		}
	}
	return &convex, nil
}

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
