package optics

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/num/fft"
)

// Align returns b, shifted cyclically by whole pixels to where it is most like a. If
// twins is set it also tries b conjugated and turned half round, which has the same pattern.
// Likeness is the agreement of the phases of their spectra, from 0 to 1. It weighs
// each frequency by its amplitude, and not its energy, so that detail counts.
func Align(a, b []complex128, size Size, twins bool) (aligned []complex128, likeness float64) {
	team := fft.New(size.Rows, size.Cols).NewTeam(0)
	first, second := slices.Clone(a), slices.Clone(b)
	team.Transform(first, fft.Forward)
	team.Transform(second, fft.Forward)
	aligned = b
	for _, twin := range slices.Compact([]bool{false, twins}) {
		cross, total := make([]complex128, len(a)), 0.0
		for i, v := range second {
			if !twin {
				v = cmplx.Conj(v)
			}
			if product := first[i] * v; product != 0 {
				weight := math.Sqrt(math.Sqrt(square(product)))
				cross[i], total = complex(real(product)/weight, imag(product)/weight), total+weight
			}
		}
		team.Transform(cross, fft.Inverse)
		peak := 0
		for i, v := range cross {
			if square(v) > square(cross[peak]) {
				peak = i
			}
		}
		if agreement := cmplx.Abs(cross[peak]) * math.Sqrt(float64(len(a))) / total; agreement > likeness {
			aligned, likeness = moved(b, size, peak/size.Cols, peak%size.Cols, twin), agreement
		}
	}
	return aligned, likeness
}

func moved(x []complex128, size Size, down, across int, twin bool) []complex128 {
	to := make([]complex128, len(x))
	for i, v := range x {
		r, c := i/size.Cols, i%size.Cols
		if twin {
			r, c, v = size.Rows-r, size.Cols-c, cmplx.Conj(v)
		}
		to[(r+down)%size.Rows*size.Cols+(c+across)%size.Cols] = v
	}
	return to
}
