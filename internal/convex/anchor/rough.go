package anchor

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Rough estimates x, at its own scale, for any link of one unit. Among the
// whitened gradient and Hessian recipes, and all their multiples, it takes the
// one that fits the observations best.
func Rough(m *monitor.Monitor, e *problem.Equations) []float64 {
	if e.Link.Traits().Radial {
		return Spectral(m, e)
	}
	white := NewWhitener(e)
	first := riskDescent(e, SquaredError, nil)
	white.WhitenGradient(first)
	kernel.Normalize(first)
	white.Unwhiten(first)
	misfit := BestMultiple(e, first)
	if direction(e) != 0 {
		return first
	}
	lowest := []float64{-slices.Min(append(slices.Clone(e.Y), math.Inf(1)))}
	e.A.Max(lowest)
	weights := make([]float64, len(e.Y))
	for i, y := range e.Y {
		weights[i] = y + lowest[0]
	}
	Reweight(weights, RobustMean(e, weights), redundancy(e))
	if second := topWhitened(m, e, weights, spectralTol); BestMultiple(e, second) < misfit {
		return second
	}
	return first
}

// BestMultiple rescales x, perhaps by a negative factor, to the least sum of
// absolute residuals on a grid of scales, and returns that sum.
func BestMultiple(e *problem.Equations, x []float64) float64 {
	w := e.A.Width()
	z, block := make([]float64, e.A.Rows()*w), make([]float64, w)
	e.A.Apply(z, x)
	squares := []float64{kernel.Dot(z, z)}
	e.A.Sum(squares)
	misfit := func(factor float64) float64 {
		return e.Sum(func(m int, y float64) float64 {
			for i := range block {
				block[i] = factor * z[m*w+i]
			}
			return math.Abs(e.Link.Value(block) - y)
		})
	}
	unit := problem.BlockScale(e) * math.Sqrt(e.Count()/squares[0])
	best, least := 0.0, math.Inf(1)
	for exponent := -2.0; exponent <= 1.5; exponent += 0.25 {
		for _, sign := range []float64{1, -1} {
			factor := sign * unit * math.Exp2(exponent)
			if value := misfit(factor); value < least {
				best, least = factor, value
			}
		}
	}
	kernel.Scale(x, best)
	return least
}
