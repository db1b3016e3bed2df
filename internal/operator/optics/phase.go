package optics

import (
	"math/cmplx"

	"github.com/anchored/anchored/internal/num/kernel"
)

// FixPhase turns x, which magnitudes determine only up to a global phase, so that
// the sum of |x_j| x_j is positive. A real, non-negative object then comes out
// real. The phases of bright pixels count most, since they are known best.
func FixPhase(x []float64) {
	var sum, brightest complex128
	var energy float64
	pixels := kernel.Complexes(x)
	for _, v := range pixels {
		sum, energy = sum+v*complex(cmplx.Abs(v), 0), energy+square(v)
		if square(v) > (1+1e-3)*square(brightest) {
			brightest = v
		}
	}
	if cmplx.Abs(sum) < 1e-4*energy {
		// The phases cancel, and rounding would decide.
		sum = brightest
	}
	turn := cmplx.Rect(1, -cmplx.Phase(sum))
	for i := range pixels {
		pixels[i] *= turn
	}
}

// Alternates reports whether a picture is mostly a checkerboard of signs, which is
// what a shift of its spectrum by half a frame leaves.
func Alternates(x []float64, size Size) bool {
	below, limit := 2*size.Cols, -kernel.Dot(x, x)/2
	return kernel.Dot(x[2:], x[:len(x)-2]) < limit && kernel.Dot(x[below:], x[:len(x)-below]) < limit
}
