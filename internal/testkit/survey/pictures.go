package survey

import (
	"math"
	"math/cmplx"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// picture states the intensities of a square picture behind some masks.
func (d *drawing) picture(side int, truth []complex128, masks [][]complex128) {
	design, err := linop.CodedDiffraction(side, side, masks)
	if err != nil {
		panic(err) // the masks have the picture's size
	}
	d.note("%d frames of %d x %d", len(masks), side, side)
	field, clean := make([]complex128, len(masks)*side*side), make([]float64, len(masks)*side*side)
	design.Apply(kernel.Reals(field), kernel.Reals(truth))
	for i, z := range field {
		clean[i] = real(z * cmplx.Conj(z))
	}
	d.Problem.Design, d.Problem.Link = design, link.Square()
	d.Error = func(x []float64) float64 { return synth.PhaseError(x, kernel.Reals(truth)) }
	d.observe(clean, true)
}

func tabulate(side int, f func(u, v float64) complex128) []complex128 {
	values := make([]complex128, side*side)
	for i := range values {
		values[i] = f(2*float64(i/side)/float64(side)-1, 2*float64(i%side)/float64(side)-1)
	}
	return values
}

func (d *drawing) masks() {
	side := pick(d, 8, 12, 16)
	masks := make([][]complex128, pick(d, 2, 3, 3, 4, 6, 8))
	for l := range masks {
		masks[l] = tabulate(side, func(_, _ float64) complex128 { return pick(d, 1, -1, 1i, -1i) })
	}
	truth := tabulate(side, func(_, _ float64) complex128 { return complex(d.NormFloat64(), d.NormFloat64()) })
	if d.IntN(2) == 0 {
		d.note("smooth")
		phase := d.aberration(1)
		truth = tabulate(side, func(u, v float64) complex128 { return cmplx.Rect(1-(u*u+v*v)/3, phase(u, v)) })
	}
	d.picture(side, truth, masks)
}

// aberration draws a cubic on the unit disc whose terms have the given size, in radians.
func (d *drawing) aberration(size float64) func(u, v float64) float64 {
	var c [7]float64
	for i := range c {
		c[i] = size * d.NormFloat64()
	}
	return func(u, v float64) float64 {
		return c[0]*u*u + c[1]*u*v + c[2]*v*v + c[3]*u*u*u + c[4]*u*u*v + c[5]*u*v*v + c[6]*v*v*v
	}
}

// throughFocus sees a pupil, half as wide as the frames, at several defocus distances.
func (d *drawing) throughFocus() {
	side, size, step := pick(d, 16, 24), pick(d, 0.3, 1, 2), pick(d, 1.0, 2, 4)
	d.note("aberration %g, defocus step %g", size, step)
	pupil := func(phase func(u, v float64) float64) []complex128 {
		return tabulate(side, func(u, v float64) complex128 {
			if math.Hypot(u, v) > 0.5 {
				return 0
			}
			return cmplx.Rect(1, phase(2*u, 2*v))
		})
	}
	masks := make([][]complex128, pick(d, 2, 3, 3, 5))
	for l := range masks {
		masks[l] = pupil(func(u, v float64) float64 { return step * float64(l-len(masks)/2) * (u*u + v*v) })
	}
	d.picture(side, pupil(d.aberration(size)), masks)
}
