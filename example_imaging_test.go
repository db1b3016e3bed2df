package anchored_test

import (
	"context"
	"fmt"
	"log"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// photograph returns the intensities that a camera records of an object.
func photograph(instrument linop.Operator, object []complex128) *mat.VecDense {
	rows, _ := instrument.Dims()
	var flat []float64
	for _, v := range object {
		flat = append(flat, real(v), imag(v))
	}
	field, frames := make([]float64, 2*rows), mat.NewVecDense(rows, nil)
	instrument.Apply(field, flat)
	for m := range rows {
		frames.SetVec(m, field[2*m]*field[2*m]+field[2*m+1]*field[2*m+1])
	}
	return frames
}

// Four random masks determine a complex picture, up to its global phase.
func Example_codedDiffraction() {
	const rows, cols = 30, 40
	random := rand.New(rand.NewPCG(1, 2))
	object, masks := make([]complex128, rows*cols), make([][]complex128, 4)
	for i := range object {
		object[i] = cmplx.Rect(1+float64(i/cols)/10, float64(i%cols)/8)
		for l := range masks {
			masks[l] = append(masks[l], []complex128{1, 1i, -1, -1i}[random.IntN(4)])
		}
	}
	instrument, err := linop.CodedDiffraction(rows, cols, masks)
	if err != nil {
		log.Fatal(err)
	}
	problem := anchored.Problem{Design: instrument, Link: link.Square(), Observed: photograph(instrument, object)}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	x := estimate.X.Complex()
	fmt.Printf("%s: amplitude %.3f, phase step %.3f\n", estimate.Verdict, cmplx.Abs(x[5*cols]), cmplx.Phase(x[1]/x[0]))
	// Output: exact: amplitude 1.500, phase step 0.125
}

// A through-focus stack is coded diffraction in the pupil plane: the unknown is
// the wavefront, and each mask is the aperture with a known defocus.
func Example_throughFocus() {
	const side, radius, coma = 48, 12, 0.8
	defoci := []float64{-6, -3, 0, 3, 6} // radians at the rim
	wavefront, masks := make([]complex128, side*side), make([][]complex128, len(defoci))
	for i := range wavefront {
		x, y := float64(i%side-side/2)/radius, float64(i/side-side/2)/radius
		r2, open := x*x+y*y, 0.0
		if r2 <= 1 {
			open = 1
		}
		wavefront[i] = cmplx.Rect(open, coma*(3*r2-2)*x)
		for l, defocus := range defoci {
			masks[l] = append(masks[l], cmplx.Rect(open, defocus*r2))
		}
	}
	instrument, err := linop.CodedDiffraction(side, side, masks)
	if err != nil {
		log.Fatal(err)
	}
	problem := anchored.Problem{Design: instrument, Link: link.Square(), Observed: photograph(instrument, wavefront)}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	x, middle := estimate.X.Complex(), side*side/2+side/2
	fmt.Printf("%s: %.3f rad of coma\n", estimate.Verdict, cmplx.Phase(x[middle+radius]/x[middle]))
	// Output: exact: 0.800 rad of coma
}
