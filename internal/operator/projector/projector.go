// Package projector sweeps over the frames of coded diffraction in single precision:
//
//	x += relaxation * steps * A_k^H (b_k z/|z| - z),   z = A_k x,   for one frame k after another.
//
// A frame costs two trips through memory. One takes each strip of columns to the
// detector, pulls it toward the amplitudes, and brings it back. The other ends
// this frame's inverse transform on each strip of rows, corrects the object, and
// begins the next frame's transform. Masks, amplitudes and the object are stored
// as the transform leaves a strip, so that nothing is transposed for their sake.
package projector

import (
	"math"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Floor is a relative residual two or three times that at which rounding stops
// the sweeps. A fit that must go lower continues with an optics.Corrector.
const Floor = 6e-7

// lanes is the height of a strip of rows, and the width of a strip of columns.
const lanes = fft.Lanes64

// sharePixels is the least share of a frame that repays waking a thread.
const sharePixels = 8 << 10

// Data is what the sweeps fit. New copies it.
type Data struct {
	// Amplitudes has one entry for each row of the stack.
	Amplitudes []float64
	// AtLeast, unless nil, reports whether amplitude m is only known to be at least the
	// bound that it returns: a saturated pixel's own value, or 0 for a missing one.
	AtLeast func(m int) (bound float64, only bool)
	// Steps has one entry for each pixel, at most 1 over the most light that it gets in any frame.
	Steps []float64
	// Fixed, unless nil, marks the reals of the object that stay 0. NonNeg keeps all from being negative.
	Fixed  []bool
	NonNeg bool
}

// Projector holds an object, and corrects it on all cores, with the same bits as on
// one. One goroutine may use it at a time.
type Projector struct {
	size         optics.Size
	across, down *fft.Axis[complex64]
	// masks and object are in strips of rows, and amplitudes in strips of columns. The
	// masks are multiplied by the roots of the steps, the object is divided by them, and
	// unit is taken out of the object and the amplitudes: so all are near 1 in any units.
	masks      [][]complex64
	amplitudes [][]float32
	object     []complex64
	roots      []float64
	unit       float64
	// lowest and highest bound each part of the object. They are nil if it is free.
	lowest, highest []complex64
	// field holds a frame between the two trips, in rows that are stride apart.
	field  []complex64
	stride int

	pool          *parallel.Pool
	scratch       [][2][]complex64 // one pair a share
	misfits       []float64        // one a strip of columns
	rows, columns func(share int)
	// The trip in progress ends frame ending and begins frame beginning. Either may be none.
	ending, beginning int
	relaxation        float32
}

const none = -1

// Suits reports whether a projector pays for the stack. Frames narrower than a strip would be
// mostly padding, and a sweep over small ones takes under a millisecond with all its digits.
func Suits(s *optics.Stack) bool {
	const leastPixels = 64 * 64
	return s.Kind == optics.CodedDiffraction && s.IsPlain() && min(s.Frame.Rows, s.Frame.Cols) >= lanes && s.Frame.Pixels() >= leastPixels
}

// Bytes is about the memory that a projector for the stack takes.
func Bytes(s *optics.Stack) float64 { return float64((12*s.Frames() + 24) * s.Frame.Pixels()) }

// New returns a projector whose object is 0.
func New(s *optics.Stack, data Data, threads int) *Projector {
	shares := max(1, min(parallel.Threads(threads), s.Frame.Pixels()/sharePixels))
	p := &Projector{
		size: s.Frame, across: fft.NewAxis[complex64](s.Frame.Cols), down: fft.NewAxis[complex64](s.Frame.Rows),
		// With an odd number of cells in a row, a column spreads over all sets of the caches.
		stride: (strips(s.Frame.Cols) | 1) * lanes,
		pool:   parallel.NewPool(shares), misfits: make([]float64, strips(s.Frame.Cols)),
	}
	for range shares {
		p.scratch = append(p.scratch, [2][]complex64{fft.NewScratch(p.across, p.down), fft.NewScratch(p.across, p.down)})
	}
	p.rows, p.columns = p.shareOfRows, p.shareOfColumns
	p.lay(s, data)
	return p
}

func strips(count int) int { return (count + lanes - 1) / lanes }

// Sweep visits the frames in that order, and returns the sum of the (b - |z|)^2 that it met.
func (p *Projector) Sweep(relaxation float64, order []int) (misfit float64) {
	p.relaxation, p.ending = float32(relaxation), none
	for _, p.beginning = range order {
		misfit += p.visit()
		p.ending = p.beginning
	}
	p.beginning = none
	p.pool.Run(len(p.scratch), p.rows)
	return misfit
}

// Misfit returns the sum of (b - |z|)^2 over all frames, and changes nothing.
func (p *Projector) Misfit() (misfit float64) {
	p.relaxation, p.ending = 0, none
	for p.beginning = range p.masks {
		misfit += p.visit()
	}
	return misfit
}

// visit makes both trips, and returns the misfit of the frame that begins.
func (p *Projector) visit() (misfit float64) {
	p.pool.Run(len(p.scratch), p.rows)
	p.pool.Run(len(p.scratch), p.columns)
	for _, part := range p.misfits {
		misfit += part
	}
	return misfit * p.unit * p.unit
}

func (p *Projector) shareOfRows(share int) {
	first, last := parallel.Split(strips(p.size.Rows), len(p.scratch), share)
	back, forth, length := p.scratch[share][0], p.scratch[share][1], lanes*p.size.Cols
	for strip := first; strip < last; strip++ {
		at := strip * length
		x, rows := p.object[at:][:length], fft.View[complex64]{Data: p.field[strip*lanes*p.stride:], Term: 1, Lane: p.stride}
		if p.ending != none {
			fft.AddConjProduct(x, p.masks[p.ending][at:], p.across.Transform(back, rows, lanes, fft.Inverse, fft.Next(p.masks[p.ending], at)))
			if p.lowest != nil {
				confine(x, p.lowest[at:], p.highest[at:])
			}
		}
		if p.beginning != none {
			fft.Multiply(back[:length], p.masks[p.beginning][at:], x)
			p.across.Store(rows, p.across.Transform(forth, fft.Cells(back), lanes, fft.Forward, fft.Next(p.masks[p.beginning], at+length)), lanes)
		}
	}
}

func (p *Projector) shareOfColumns(share int) {
	first, last := parallel.Split(strips(p.size.Cols), len(p.scratch), share)
	back, forth := p.scratch[share][0], p.scratch[share][1]
	for strip := first; strip < last; strip++ {
		columns := fft.View[complex64]{Data: p.field[strip*lanes:], Term: p.stride, Lane: 1}
		z := p.down.Transform(forth, columns, lanes, fft.Forward, 0)
		p.misfits[strip] = fft.Pull(z, p.amplitudes[p.beginning][strip*len(z):], p.relaxation)
		if p.relaxation == 0 {
			continue
		}
		p.down.Store(columns, p.down.Transform(back, fft.Cells(z), lanes, fft.Inverse, fft.Next(p.amplitudes[p.beginning], (strip+1)*len(z))), lanes)
	}
}

func confine(x, lowest, highest []complex64) {
	lowest, highest = lowest[:len(x)], highest[:len(x)]
	for i, v := range x {
		x[i] = complex(min(max(real(v), real(lowest[i])), real(highest[i])), min(max(imag(v), imag(lowest[i])), imag(highest[i])))
	}
}

// missing is the amplitude, for fft.Pull, of a pixel about which nothing is known.
var missing = float32(math.Copysign(0, -1))
