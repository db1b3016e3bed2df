package theory

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// expect returns the mean of f(z) for a standard normal z or, in a complex
// model, for the modulus z of a standard complex normal number.
func (g Gaussian) expect(f func(z float64) float64) float64 {
	reach, integrand := 37.0, func(z float64) float64 { return (f(z) + f(-z)) * distuv.UnitNormal.Prob(z) }
	if g.Complex {
		reach, integrand = 26, func(z float64) float64 { return f(z) * 2 * z * math.Exp(-z*z) }
	}
	// The panels shrink toward 0, where links have their kinks and, for a long
	// truth, all of their curvature. Beyond reach the density underflows.
	const nodes = 12
	sum := 0.0
	for lo, hi := 0.0, 0x1p-30; lo < reach; lo, hi = hi, hi+min(hi, 1) {
		sum += quad.Fixed(integrand, lo, hi, nodes, quad.Legendre{}, 0)
	}
	return sum
}
