package optics

import (
	"math"
	"math/cmplx"
)

// Beam is light of one colour, sampled on a grid. Lengths are in metres.
type Beam struct {
	Frame Size
	// Wavelength is that in the medium, and Pixel the height and width of a pixel.
	Wavelength float64
	Pixel      [2]float64
}

// sine returns the squared sine of the angle to the axis at which plane wave i
// travels, with the zero frequency in the corner.
func (b Beam) sine(i int) float64 {
	down := b.Wavelength * Frequency(i/b.Frame.Cols, b.Frame.Rows) / b.Pixel[0]
	across := b.Wavelength * Frequency(i%b.Frame.Cols, b.Frame.Cols) / b.Pixel[1]
	return down*down + across*across
}

// Transfer returns the angular-spectrum transfer function over a distance, with
// the zero frequency in the corner and no phase there. Evanescent waves die away.
func (b Beam) Transfer(distance float64) []complex128 {
	transfer, turns := make([]complex128, b.Frame.Pixels()), 2*math.Pi*distance/b.Wavelength
	for i := range transfer {
		if s := b.sine(i); s <= 1 {
			// This form of cos - 1 keeps its digits at the tiny angles of X-rays.
			transfer[i] = cmplx.Rect(1, -turns*s/(1+math.Sqrt(1-s)))
		} else {
			transfer[i] = cmplx.Rect(math.Exp(-math.Abs(turns)*math.Sqrt(s-1)), -turns)
		}
	}
	return transfer
}

// Pupil returns the centred pupil of a lens that takes angles up to that sine, out of focus by a distance.
func (b Beam) Pupil(sine, defocus float64) []complex128 {
	transfer := b.Transfer(defocus)
	for i := range transfer {
		if b.sine(i) > sine*sine {
			transfer[i] = 0
		}
	}
	centred := make([]complex128, len(transfer))
	Centre(centred, transfer, b.Frame)
	return centred
}
