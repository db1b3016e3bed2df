package linop_test

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/linop"
)

func randomPicture(rng *rand.Rand, pixels int) []complex128 {
	v := make([]complex128, pixels)
	for i := range v {
		v[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	return v
}

// slowDFT sums the definition. With a sign of 1 the input is a centred spectrum;
// with -1 it is a picture, and the spectrum is centred on request.
func slowDFT(rows, cols int, sign float64, centred bool, pixel func(r, c int) complex128) (out []complex128) {
	for i := range rows * cols {
		var sum complex128
		for j := range rows * cols {
			r, c, p, q := j/cols, j%cols, i/cols, i%cols
			v := pixel(r, c)
			if sign > 0 {
				r, c = r-rows/2, c-cols/2
			} else if centred {
				p, q = p-rows/2, q-cols/2
			}
			sum += v * cmplx.Rect(1, sign*2*math.Pi*(float64(r*p)/float64(rows)+float64(c*q)/float64(cols)))
		}
		out = append(out, sum/complex(math.Sqrt(float64(rows*cols)), 0))
	}
	return out
}

func TestImagingOperatorsFollowTheirFormulas(t *testing.T) {
	for _, scan := range []linop.Scan{
		{Rows: 15, Cols: 14, FrameRows: 9, FrameCols: 10, Corners: [][2]int{{0, 0}, {6, 4}, {2, 3}}},
		{Rows: 12, Cols: 9, FrameRows: 4, FrameCols: 5, Corners: [][2]int{{8, 0}, {1, 4}}},
		{Rows: 80, Cols: 1, FrameRows: 67, FrameCols: 1, Corners: [][2]int{{13, 0}, {1, 0}}},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		n := scan.Rows * scan.Cols
		x, probe := randomPicture(rng, n), randomPicture(rng, scan.FrameRows*scan.FrameCols)
		masks := [][]complex128{randomPicture(rng, n), randomPicture(rng, n)}
		windows := func(object []complex128, sign float64) (frames []complex128) {
			for _, at := range scan.Corners {
				frames = append(frames, slowDFT(scan.FrameRows, scan.FrameCols, sign, false, func(r, c int) complex128 {
					return probe[r*scan.FrameCols+c] * object[(at[0]+r)*scan.Cols+at[1]+c]
				})...)
			}
			return frames
		}
		var coded []complex128
		for _, mask := range masks {
			coded = append(coded, slowDFT(scan.Rows, scan.Cols, -1, false, func(r, c int) complex128 {
				return mask[r*scan.Cols+c] * x[r*scan.Cols+c]
			})...)
		}
		spectrum := slowDFT(scan.Rows, scan.Cols, -1, true, func(r, c int) complex128 { return x[r*scan.Cols+c] })

		op, err := linop.CodedDiffraction(scan.Rows, scan.Cols, masks)
		checkImaging(t, op, err, x, coded, true)
		op, err = linop.Ptychography(probe, scan)
		checkImaging(t, op, err, x, windows(x, -1), true)
		op, err = linop.FourierPtychography(probe, scan)
		checkImaging(t, op, err, x, windows(x, 1), true)
		op, err = linop.FourierPtychographyOfPicture(probe, scan)
		checkImaging(t, op, err, x, windows(spectrum, 1), false)
	}
}

func checkImaging(t *testing.T, op linop.Operator, err error, object, frames []complex128, diagonal bool) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if err := linop.DotTest(op, 1e-12); err != nil {
		t.Error(err)
	}
	x, z := kernel.Reals(object), make([]complex128, len(frames))
	if op.Apply(kernel.Reals(z), x); !cmplxs.EqualApprox(z, frames, 1e-11) {
		t.Error("Apply differs from the formula")
	}
	d := design.New(op, design.Config{Threads: 2})
	fused, want := make([]float64, len(x)), make([]float64, len(x))
	d.Pass(fused, nil, x, nil)
	if op.Adjoint(want, kernel.Reals(z)); !floats.EqualApprox(fused, want, 1e-11) {
		t.Error("the fused pass differs from Apply and then Adjoint")
	}
	if d.Diagonal() != diagonal || diagonal && !floats.EqualApprox(floats.MulTo(fused, d.ColumnSquares(), x), want, 1e-11) {
		t.Error("A^H A is not the diagonal that the operator states")
	}
}

func TestImagingOperatorsRefuseBadInput(t *testing.T) {
	scan := linop.Scan{Rows: 4, Cols: 4, FrameRows: 1, FrameCols: 2, Corners: [][2]int{{0, 0}, {1, 3}}}
	second := func(_ linop.Operator, err error) error { return err }
	for want, err := range map[string]error{
		"window of frame 2":   second(linop.Ptychography([]complex128{1, 1}, scan)),
		"pupil has 3 pixels":  second(linop.FourierPtychography([]complex128{1, 1, 1}, scan)),
		"at least one mask":   second(linop.CodedDiffraction(2, 2, nil)),
		"object is 0 x 2":     second(linop.CodedDiffraction(0, 2, nil)),
		"at row 1, column 2 ": second(linop.CodedDiffraction(1, 2, [][]complex128{{1, cmplx.NaN()}})),
	} {
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input that says %q", err, want)
		}
	}
}
