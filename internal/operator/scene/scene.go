// Package scene draws the objects, masks, probes and scans of simulated imaging.
package scene

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/anchored/anchored/internal/operator/optics"
)

// paint evaluates f at each pixel, as a point of the square from -1-i to 1+i.
// The middle pixel, by the convention of centred spectra, is 0.
func paint(size optics.Size, f func(p complex128) complex128) []complex128 {
	pixels := make([]complex128, size.Pixels())
	for i := range pixels {
		x, y := i%size.Cols-size.Cols/2, size.Rows/2-i/size.Cols
		pixels[i] = f(complex(2*float64(x)/float64(size.Cols), 2*float64(y)/float64(size.Rows)))
	}
	return pixels
}

// Object returns a complex picture: an anchor and a row of ever finer bars in
// its amplitude, and waves and bubbles in its phase.
func Object(size optics.Size) []complex128 {
	pixel := 2 / float64(max(size.Rows, size.Cols))
	// inside turns the distance to a shape into the part of a pixel that it covers.
	inside := func(distance float64) float64 { return min(max(0.5-distance/pixel, 0), 1) }
	return paint(size, func(p complex128) complex128 {
		x, y := real(p), imag(p)
		amplitude := 0.35 + 0.12*y
		amplitude += (1 - amplitude) * inside(min(toAnchor(p-0.1i), toBars(p+0.85i)))
		phase := 0.6*inside(y-0.45-0.08*math.Sin(7*x)) + 0.5*x - 0.6
		for _, bubble := range [][3]float64{{-0.65, 0.05, 0.22}, {0.6, 0.15, 0.16}, {0.72, -0.55, 0.2}, {-0.35, -0.5, 0.12}} {
			r := cmplx.Abs(p-complex(bubble[0], bubble[1])) / bubble[2]
			phase += 2.2 * math.Sqrt(max(1-r*r, 0))
		}
		return cmplx.Rect(amplitude, phase)
	})
}

func toAnchor(p complex128) float64 {
	const stroke = 0.045
	p = complex(math.Abs(real(p)), imag(p))
	arm := math.Abs(cmplx.Abs(p+0.1i) - 0.55)
	tip := cmplx.Rect(0.55, -0.3) - 0.1i
	if cmplx.Phase(p+0.1i) > -0.3 {
		arm = math.Inf(1)
	}
	return min(
		math.Abs(cmplx.Abs(p-0.62i)-0.11),
		toSegment(p, 0.5i, -0.7i), toSegment(p, 0.33i, 0.3+0.33i),
		arm, toSegment(p, tip, tip-0.16-0.08i), toSegment(p, tip, tip+0.08-0.15i),
	) - stroke
}

func toBars(p complex128) float64 {
	distance, x := math.Inf(1), -0.8
	for width := 0.08; width > 0.007; width *= 0.9 {
		distance = min(distance, max(math.Abs(real(p)-x)-width/2, math.Abs(imag(p))-0.07))
		x += 2.1 * width
	}
	return distance
}

func toSegment(p, a, b complex128) float64 {
	along := min(max(real((p-a)/(b-a)), 0), 1)
	return cmplx.Abs(p - a - complex(along, 0)*(b-a))
}

// Masks returns count masks with random entries in {1, i, -1, -i}.
func Masks(size optics.Size, count int, seed uint64) [][]complex128 {
	rng := rand.New(rand.NewPCG(seed, 0x6d61736b))
	masks := make([][]complex128, count)
	for k := range masks {
		masks[k] = make([]complex128, size.Pixels())
		for i := range masks[k] {
			masks[k][i] = [...]complex128{1, 1i, -1, -1i}[rng.Uint64()>>62]
		}
	}
	return masks
}

// Lens returns a disc that fills a part of the frame's width, with a defocus of
// that many radians at its rim. It serves as a probe or a centred pupil.
func Lens(size optics.Size, fill, defocus float64) []complex128 {
	return paint(size, func(p complex128) complex128 {
		if r := cmplx.Abs(p) / fill; r <= 1 {
			return cmplx.Rect(1, defocus*r*r)
		}
		return 0
	})
}

// Raster returns the corners of windows that cover the object, about a step
// apart. They are jittered, because a regular grid leaves a pattern of its own period undetermined.
func Raster(object, frame optics.Size, step int, seed uint64) (corners [][2]int) {
	rng := rand.New(rand.NewPCG(seed, 0x7363616e))
	place := func(i, room int) int {
		if i == 0 || i >= room {
			return min(i, room)
		}
		return min(i+rng.IntN(step/2+1)-step/4, room)
	}
	down, across := object.Rows-frame.Rows, object.Cols-frame.Cols
	for r := 0; r < down+step; r += step {
		for c := 0; c < across+step; c += step {
			corners = append(corners, [2]int{place(r, down), place(c, across)})
		}
	}
	return corners
}
