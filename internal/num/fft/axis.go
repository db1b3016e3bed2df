package fft

import (
	"math"
	"math/cmplx"
)

// axis transforms up to lanes sequences of one length at a time. A length with
// a large prime factor becomes a convolution of a smooth length (Bluestein):
//
//	X_k = c_k sum_j (c_j x_j) conj(c_(k-j)),   c_j = exp(-i pi j^2 / n)
//
// The inverse is the forward transform of x_(-j), so it differs only in where
// the terms are loaded.
type axis struct {
	n     int
	scale float64
	core  *smooth
	place [2][]int32 // by Direction: the cell that takes term j
	// steps are Bluestein's three products, each of which also reorders the cells.
	steps []product
}

// product sets cell i to factors[i] times cell from[i].
type product struct {
	from    []int32
	factors []complex128
}

func newAxis(n int) *axis {
	a := &axis{n: n, scale: 1 / math.Sqrt(float64(n))}
	if factors, rest := factorise(n); rest == 1 {
		a.core = newSmooth(factors)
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

func (a *axis) planConvolution() {
	size := fastLength(2*a.n - 1)
	factors, _ := factorise(size)
	a.core = newSmooth(factors)
	c := chirp(a.n)

	response := make([]cell, size)
	for j, v := range c {
		response[a.core.place[j]][0] = cmplx.Conj(v)
		response[a.core.place[(size-j)%size]][0] = cmplx.Conj(v)
	}
	transform(active, response, a.core.stages)

	pad := product{make([]int32, size), make([]complex128, size)}
	filter := product{make([]int32, size), make([]complex128, size)}
	crop := product{make([]int32, a.n), c}
	for j, v := range c {
		crop.from[j] = int32(j)
		pad.from[a.core.place[j]], pad.factors[a.core.place[j]] = int32(j), v
	}
	for j := range size {
		i := a.core.place[(size-j)%size]
		filter.from[i], filter.factors[i] = int32(j), response[j][0]/complex(float64(size), 0)
	}
	a.steps = []product{pad, filter, crop}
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

// scratchCells is the length of the scratch that strip needs.
func (a *axis) scratchCells() int {
	if a.steps == nil {
		return a.n
	}
	return 2 * len(a.core.place)
}

// view finds term j of sequence l at data[j*term+l*lane]. One of the strides is 1.
type view struct {
	data       []complex128
	term, lane int
}

// strip sets count sequences of dst to the unitary transforms of those of src,
// which may be the same.
func (a *axis) strip(k *kernels, scratch []cell, dst, src view, count int, dir Direction) {
	size := len(a.core.place)
	cells := scratch[:size]
	if count == lanes {
		k.load(cells, src, a.place[dir])
	} else {
		loadLanes(cells, src, a.place[dir], count)
	}
	if a.steps == nil {
		transform(k, cells, a.core.stages)
	} else {
		other := scratch[size : 2*size]
		k.modulate(other, cells, a.steps[0])
		transform(k, other, a.core.stages)
		k.modulate(cells, other, a.steps[1])
		transform(k, cells, a.core.stages)
		k.modulate(cells, cells, a.steps[2])
	}
	if count == lanes {
		k.store(dst, cells[:a.n], a.scale)
	} else {
		storeLanes(dst, cells[:a.n], a.scale, count)
	}
}
