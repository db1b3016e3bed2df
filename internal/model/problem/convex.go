package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/link"
)

// Convex returns e itself or, for a generalised linear model, the
// equations with the mean function and the observations transformed.
func (e *Equations) Convex() (*Equations, error) {
	transformer, ok := e.Link.(link.Transformer)
	if !ok {
		return e, nil
	}
	y := slices.Clone(e.Y)
	for m := range y {
		if e.Kind(m) != Measured {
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
		if e.Kind(m) != Measured {
			convex.Y[m] = 0
		}
	}
	return &convex, nil
}
