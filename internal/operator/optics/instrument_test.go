package optics_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

var frame = optics.Size{Rows: 6, Cols: 6}

func draw(random *rand.Rand, n int) []complex128 {
	z := make([]complex128, n)
	for i := range z {
		z[i] = complex(random.NormFloat64(), random.NormFloat64())
	}
	return z
}

// slowDFT is the unitary transform by its definition.
func slowDFT(z []complex128, sign float64) []complex128 {
	out, n := make([]complex128, len(z)), frame.Cols
	for i := range out {
		for j, v := range z {
			out[i] += v * cmplx.Rect(1/float64(n), sign*2*math.Pi*float64(i/n*(j/n)+i%n*(j%n))/float64(n))
		}
	}
	return out
}

func filter(z []complex128, factor func(i int) complex128) []complex128 {
	spectrum := slowDFT(z, -1)
	for i := range spectrum {
		spectrum[i] *= factor(i)
	}
	return slowDFT(spectrum, 1)
}

func shifted(z []complex128, down, across float64) []complex128 {
	frequencies := [...]float64{0, 1, 2, -3, -2, -1}
	return filter(z, func(i int) complex128 {
		return cmplx.Rect(1, -2*math.Pi*(down*frequencies[i/6]+across*frequencies[i%6])/6)
	})
}

// slowFrame follows the formulas of Instrument to the letter.
func slowFrame(in optics.Instrument, x []complex128, k int) []float64 {
	p, y := in.Positions[k], make([]float64, frame.Pixels())
	top, left := math.Round(p[0]), math.Round(p[1])
	for _, probe := range in.Probes {
		wave := shifted(probe, p[0]-top, p[1]-left)
		for i := range wave {
			wave[i] *= x[(int(top)+i/6)*in.Object.Cols+int(left)+i%6]
		}
		field := slowDFT(wave, -1)
		if in.Kind == optics.NearField {
			field = shifted(filter(wave, func(i int) complex128 { return in.Transfer[i] }), top-p[0], left-p[1])
		}
		for i, v := range field {
			y[i] += in.Gains[k]*real(v*cmplx.Conj(v)) + in.Background[0]/float64(len(in.Probes))
		}
	}
	if in.Transposed {
		return optics.Transpose(y, frame)
	}
	return y
}

func TestStacksFollowTheirFormulas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []optics.Kind{optics.Ptychography, optics.NearField} {
		in := optics.Instrument{
			Kind: kind, Object: optics.Size{Rows: 9, Cols: 11}, Frame: frame,
			Probes: [][]complex128{draw(random, 36), draw(random, 36)}, Positions: [][2]float64{{-0.3, 1.2}, {2.6, 5}, {1, 3.4}},
			Gains: []float64{1, 0.5, 3}, Background: []float64{0.25}, Transposed: kind == optics.Ptychography,
		}
		if kind == optics.NearField {
			in.Transfer = optics.Beam{Frame: frame, Wavelength: 0.5, Pixel: [2]float64{1, 2}}.Transfer(7)
		}
		stack, err := in.Stack()
		if err != nil {
			t.Fatal(err)
		}
		x := kernel.Reals(draw(random, stack.Cols))
		got := stack.Intensities(x)
		for k := range in.Positions {
			for i, want := range slowFrame(in, kernel.Complexes(x), k) {
				if math.Abs(got[36*k+i]-want) > 1e-10 {
					t.Fatalf("%v: pixel %d of frame %d is %v, want %v", kind, i, k, got[36*k+i], want)
				}
			}
		}
		z, back := make([]float64, 2*stack.Rows), make([]float64, len(x))
		stack.Apply(z, x)
		stack.Adjoint(back, z)
		for i, light := range stack.GramDiagonal() {
			if gap := cmplx.Abs(kernel.Complexes(back)[i] - complex(light, 0)*kernel.Complexes(x)[i]); gap > 1e-10 {
				t.Fatalf("%v: A^H A x is %v from the diagonal's product at pixel %d", kind, gap, i)
			}
		}
	}
}

func TestTransferIsFresnelsAtSmallAngles(t *testing.T) {
	const wavelength, pixel, distance = 1e-10, 2e-7, 4e-3
	got := optics.Beam{Frame: frame, Wavelength: wavelength, Pixel: [2]float64{pixel, pixel}}.Transfer(distance)[1]
	f := 1 / (6 * pixel)
	if want := cmplx.Rect(1, -math.Pi*wavelength*distance*f*f); cmplx.Abs(got-want) > 1e-7 {
		t.Errorf("got %v, want %v", got, want)
	}
}
