package fft

import (
	"math"
	"math/cmplx"
	"unsafe"
)

// Axis transforms up to Lanes sequences of one length at a time. A length with
// a large prime factor becomes a convolution of a smooth length (Bluestein):
//
//	X_k = c_k sum_j (c_j x_j) conj(c_(k-j)),   c_j = exp(-i pi j^2 / n)
//
// The inverse is the forward transform of x_(-j), so it differs only in where
// the terms are loaded.
type Axis[C Complex] struct {
	*kernels[C]
	n     int
	scale float64
	core  *smooth[C]
	place [2][]int32 // by Direction: the cell that takes term j
	// steps are Bluestein's three products, each of which also reorders the cells.
	steps []product[C]
}

// product sets cell i to factors[i] times cell from[i].
type product[C Complex] struct {
	from    []int32
	factors []C
}

// NewAxis plans the transform of sequences of length n.
func NewAxis[C Complex](n int) *Axis[C] { return newAxis(active[C](), n) }

func newAxis[C Complex](k *kernels[C], n int) *Axis[C] {
	a := &Axis[C]{kernels: k, n: n, scale: 1 / math.Sqrt(float64(n))}
	if factors, rest := factorise(n); rest == 1 {
		a.core = newSmooth[C](factors)
		a.place[Forward] = a.core.place
	} else {
		a.planConvolution()
	}
	a.place[Inverse] = make([]int32, n)
	for j := range n {
		a.place[Inverse][j] = a.place[Forward][(n-j)%n]
	}
	return a
}

func (a *Axis[C]) planConvolution() {
	size, lanes := fastLength(2*a.n-1), Lanes[C]()
	factors, _ := factorise(size)
	a.core = newSmooth[C](factors)

	response := newCells[C](size)
	pad := product[C]{make([]int32, size), make([]C, size)}
	filter := product[C]{make([]int32, size), make([]C, size)}
	crop := product[C]{make([]int32, a.n), make([]C, a.n)}
	for j, v := range chirp(a.n) {
		here, mirrored := int(a.core.place[j]), int(a.core.place[(size-j)%size])
		response[here*lanes], response[mirrored*lanes] = C(cmplx.Conj(v)), C(cmplx.Conj(v))
		crop.from[j], crop.factors[j] = int32(j), C(v)
		pad.from[here], pad.factors[here] = int32(j), C(v)
	}
	a.transform(response, a.core.stages, 0)
	for j := range size {
		i := a.core.place[(size-j)%size]
		filter.from[i], filter.factors[i] = int32(j), C(complex128(response[j*lanes])/complex(float64(size), 0))
	}
	a.steps = []product[C]{pad, filter, crop}
	a.place[Forward] = crop.from
}

// chirp returns exp(-i pi j^2 / n) for j below n.
func chirp(n int) []complex128 {
	c := make([]complex128, n)
	for j := range c {
		c[j] = unitRoot(j*j, 2*n)
	}
	return c
}

// fastLength returns the smallest length of at least n that has no prime factor above 5.
func fastLength(n int) int {
	best := math.MaxInt
	for five := 1; five < 2*n; five *= 5 {
		for three := five; three < 2*n; three *= 3 {
			size := three
			for size < n {
				size *= 2
			}
			best = min(best, size)
		}
	}
	return best
}

// NewScratch returns room in which any of the axes can transform a strip.
func NewScratch[C Complex](axes ...*Axis[C]) []C {
	cells := 0
	for _, a := range axes {
		cells = max(cells, a.n)
		if a.steps != nil {
			cells = max(cells, 2*len(a.core.place))
		}
	}
	return newCells[C](cells)
}

// View finds term j of sequence l at Data[j*Term+l*Lane]. One of the strides is 1.
type View[C Complex] struct {
	Data       []C
	Term, Lane int
}

// Cells views what Axis.Transform returns.
func Cells[C Complex](cells []C) View[C] { return View[C]{cells, Lanes[C](), 1} }

// check panics unless v holds count sequences of n terms: the assembly checks no bounds.
func (v View[C]) check(n, count int) { _ = v.Data[(n-1)*v.Term+(count-1)*v.Lane] }

// Ahead is memory that a transform prefetches, about a strip's worth, or 0 for none. It is never read.
type Ahead uintptr

// Next returns the Ahead that starts at the given entry of values, which may lie past their end.
func Next[T any](values []T, at int) Ahead {
	return Ahead(uintptr(unsafe.Pointer(&values[0])) + uintptr(at)*unsafe.Sizeof(values[0]))
}

// Transform returns the unitary transforms of count sequences, as cells at the
// start of scratch: term j of sequence l is at j*Lanes+l. The other lanes are 0.
func (a *Axis[C]) Transform(scratch []C, src View[C], count int, dir Direction, ahead Ahead) []C {
	size := len(a.core.place) * Lanes[C]()
	cells := scratch[:size]
	src.check(a.n, count)
	a.load(cells, src, a.place[dir], count, a.scale)
	if a.steps == nil {
		a.transform(cells, a.core.stages, uintptr(ahead))
		return cells
	}
	other := scratch[size : 2*size]
	a.modulate(other, cells, a.steps[0])
	a.transform(other, a.core.stages, 0)
	a.modulate(cells, other, a.steps[1])
	a.transform(cells, a.core.stages, 0)
	a.modulate(cells, cells, a.steps[2])
	return cells[:a.n*Lanes[C]()]
}

// Store copies the first count sequences in cells to dst.
func (a *Axis[C]) Store(dst View[C], cells []C, count int) {
	dst.check(a.n, count)
	a.store(dst, cells[:a.n*Lanes[C]()], count)
}

// strip sets count sequences of dst to the transforms of those of src, which may be the same.
func (a *Axis[C]) strip(scratch []C, dst, src View[C], count int, dir Direction) {
	a.Store(dst, a.Transform(scratch, src, count, dir, 0), count)
}
