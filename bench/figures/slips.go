package main

import (
	"math"
	"math/rand/v2"

	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/theory"
)

// slips sets the paper's values and the corrected ones beside Monte Carlo, at a truth of length 1.
func slips() (f finding) {
	random := rand.New(rand.NewPCG(seed, 0))
	// A row enters only by its parts along the truth and along one direction across it.
	draw := func(of func(along, across float64) float64) sample {
		values := make(sample, 1_000_000)
		for i := range values {
			values[i] = of(random.NormFloat64(), random.NormFloat64())
		}
		return values
	}
	softplus := func(z float64) float64 { return math.Log1p(math.Exp(z)) }
	rectifier, smooth := must(theory.Gaussian{Link: link.ReLU(), Dim: 2}.Spike()), must(theory.Gaussian{Link: link.Softplus(), Dim: 2}.Spike())
	// At delta = 1 the worst ascent direction is across the truth.
	phase := must(theory.Gaussian{Link: link.Square(), Dim: 2}.Unstructured(1, false))

	f.row("Slip", "Quantity", "By the paper", "By `theory`", "Monte Carlo")
	f.row(1, "The ReLU anchor's part along x*, with 1/M for 1/N", -0.5, rectifier.Gradient, draw(func(z, _ float64) float64 { return max(z, 0) * z }))
	f.row(2, "(2.11) for h across x*", 4/math.Pi, phase.Tau, draw(func(z, w float64) float64 { return max(2*z*w, 0) }))
	f.row(3, "The norm of Sigma", 6, phase.Varsigma*phase.Varsigma, draw(func(z, _ float64) float64 { return 4 * z * z * z * z }))
	f.row(4, "Minus the Hessian across x*, for softplus", smooth.Floor+softplus(0)/4, smooth.Floor, draw(func(z, w float64) float64 {
		const step = 1e-3
		loss := func(t float64) float64 { return math.Pow(softplus(t*w)-softplus(z), 2) / 2 }
		return (2*loss(0) - loss(step) - loss(-step)) / (step * step)
	}))
	return f
}
