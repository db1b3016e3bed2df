package link

import "math"

// slopeSlack is how far rounding may carry a slope outside a conjugate's domain.
const slopeSlack = 1e-9

// zeroIf is the indicator function of convex analysis.
func zeroIf(inside bool) float64 {
	if inside {
		return 0
	}
	return math.Inf(1)
}

func squaredLength(z []float64) float64 {
	sum := 0.0
	for _, c := range z {
		sum += c * c
	}
	return sum
}

func setScaled(dst, z []float64, factor float64) {
	for i, c := range z {
		dst[i] = factor * c
	}
}

// xLogX is x log x, continued by 0 at and below 0.
func xLogX(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return x * math.Log(x)
}
