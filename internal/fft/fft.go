// Package fft computes unitary discrete Fourier transforms of any length, in
// place, in one and two dimensions. Spectra are not shifted.
package fft

import "unsafe"

// Direction is the sign of the exponent.
type Direction int

// Forward has the kernel exp(-2 pi i j k / n), and Inverse its conjugate.
const (
	Forward Direction = iota
	Inverse
)

// Strip is the number of rows or columns that are transformed together.
// Work is best split at multiples of it.
const Strip = lanes

// Plan transforms frames of one size, stored by rows. It never changes, so
// goroutines may share it, each with a Scratch of its own.
type Plan struct {
	rows, cols   int
	down, across *axis
	// line stands in for across when there are too few rows to fill a strip.
	line    *line
	kernels *kernels
}

// New plans the transform of a rows x cols frame. Either may be 1.
func New(rows, cols int) *Plan {
	if cols == 1 {
		rows, cols = 1, rows
	}
	p := &Plan{rows: rows, cols: cols, down: newAxis(rows), kernels: active}
	switch {
	case rows <= lanes/2 && cols >= shortestLine:
		p.line = newLine(cols)
	case rows == cols:
		p.across = p.down
	default:
		p.across = newAxis(cols)
	}
	return p
}

// Dims returns the size that Rows and Columns take a frame to have: that given
// to New, except that a lone column counts as a row.
func (p *Plan) Dims() (rows, cols int) { return p.rows, p.cols }

// Scratch is the working memory of one goroutine.
type Scratch struct {
	cells []cell
	line  []complex128
}

// NewScratch returns working memory for p.
func (p *Plan) NewScratch() *Scratch {
	if p.line != nil {
		return newScratch(max(p.rows, p.line.down.n, p.line.across.n), len(p.line.twiddles)+len(p.line.response))
	}
	return newScratch(max(p.down.scratchCells(), p.across.scratchCells()), 0)
}

func newScratch(cells, line int) *Scratch {
	// The allocator puts a power of two on a multiple of itself, which keeps
	// vectors from straddling cache lines.
	size := 1
	for size < cells {
		size *= 2
	}
	return &Scratch{cells: make([]cell, size), line: make([]complex128, line)}
}

// Transform transforms each of the frames in data along both axes.
func (p *Plan) Transform(s *Scratch, data []complex128, dir Direction) {
	for size := p.rows * p.cols; len(data) > 0; data = data[size:] {
		p.Rows(s, data[:size], dir)
		p.Columns(s, data[:size], 0, p.cols, dir)
	}
}

// Rows transforms each of the rows in data, however many there are.
func (p *Plan) Rows(s *Scratch, data []complex128, dir Direction) {
	for len(data) > 0 {
		count := 1
		if p.line != nil {
			p.line.transform(p.kernels, s, data[:p.cols], dir)
		} else {
			count = min(lanes, len(data)/p.cols)
			v := view{data[:count*p.cols], 1, p.cols}
			p.across.strip(p.kernels, s.cells, v, v, count, dir)
		}
		data = data[count*p.cols:]
	}
}

// Columns transforms columns lo up to hi of a frame.
func (p *Plan) Columns(s *Scratch, frame []complex128, lo, hi int, dir Direction) {
	if p.rows == 1 {
		return
	}
	for c := lo; c < hi; c += lanes {
		v := view{frame[c : (p.rows-1)*p.cols+hi], p.cols, 1}
		p.down.strip(p.kernels, s.cells, v, v, min(lanes, hi-c), dir)
	}
}

// Multiply sets dst to a times b, entry by entry. dst may be either.
func Multiply(dst, a, b []complex128) { active.multiply(dst, a[:len(dst)], b[:len(dst)]) }

// AddConjProduct adds conj(a) times b to dst, entry by entry.
func AddConjProduct(dst, a, b []complex128) { active.addConjProduct(dst, a[:len(dst)], b[:len(dst)]) }

// Complex views interleaved reals as complex numbers.
func Complex(v []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(unsafe.SliceData(v))), len(v)/2)
}

// Reals views complex numbers as interleaved reals.
func Reals(v []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v))), 2*len(v))
}
