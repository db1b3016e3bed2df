package fft

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"unsafe"
)

// A cell holds one term of each of the sequences in a strip, which are transformed
// side by side. A butterfly then does the same arithmetic on whole vectors at
// every stage, whatever the length.
const cellBytes = 128

// Lanes is the number of sequences in a strip, and so of numbers in a cell.
func Lanes[C Complex]() int { return cellBytes / int(unsafe.Sizeof(C(0))) }

// Lanes64 is Lanes for complex64, as a constant.
const Lanes64 = cellBytes / 8

// cachedCells is the number of cells that stay in a first-level cache.
const cachedCells = 24 << 10 / cellBytes

// radices are the butterflies that exist, in the order in which they are tried.
var radices = [...]int{8, 4, 2, 3, 5, 7, 11, 13}

// stage joins radix transforms of length span into one, by decimation in time.
type stage[C Complex] struct {
	radix, span int
	twiddles    []C // span rows of radix-1
	// Cell k of roots holds exp(-2 pi i k / radix) as vector kernels load it: cos in every
	// place of its first half, and (sin, -sin) in every pair of places of its second.
	roots []C
}

// smooth is an in-place forward transform whose length is a product of radices.
type smooth[C Complex] struct {
	stages []stage[C]
	// place[j] is the cell in which term j must start.
	place []int32
}

// factorise returns the radices of n, and what is left of n without them.
func factorise(n int) (factors []int, rest int) {
	for _, r := range radices {
		// 16 is faster as 4 x 4 than as 8 x 2.
		for n%r == 0 && (r != 8 || n&-n != 16) {
			factors = append(factors, r)
			n /= r
		}
	}
	return factors, n
}

func newSmooth[C Complex](factors []int) *smooth[C] {
	s := &smooth[C]{place: []int32{0}}
	for _, radix := range factors {
		span := len(s.place)
		s.stages = append(s.stages, newStage[C](radix, span))
		place := make([]int32, span*radix)
		for j := range place {
			place[j] = int32(j%radix*span) + s.place[j/radix]
		}
		s.place = place
	}
	return s
}

func newStage[C Complex](radix, span int) stage[C] {
	s := stage[C]{radix: radix, span: span, twiddles: make([]C, 0, span*(radix-1)), roots: newCells[C](radix)}
	for j := range span {
		for k := 1; k < radix; k++ {
			s.twiddles = append(s.twiddles, C(unitRoot(j*k, span*radix)))
		}
	}
	lanes := Lanes[C]()
	for k := range radix {
		w, cell := unitRoot(k, radix), s.roots[k*lanes:]
		for l := range lanes / 2 {
			cell[l], cell[lanes/2+l] = C(complex(real(w), real(w))), C(complex(-imag(w), imag(w)))
		}
	}
	return s
}

// newCells returns count cells. The allocator puts a power of two on a multiple
// of itself, which keeps vectors from straddling cache lines.
func newCells[C Complex](count int) []C {
	return make([]C, count*Lanes[C](), Lanes[C]()<<bits.Len(uint(count-1)))
}

// unitRoot returns exp(-2 pi i k / n), exactly so on the axes.
func unitRoot(k, n int) complex128 {
	k %= n
	quarter := [...]complex128{1, -1i, -1, 1i}[4*k/n]
	return quarter * cmplx.Rect(1, -math.Pi/2*float64(4*k%n)/float64(n))
}

// transform runs the stages depth first, so that most of them work in cache.
// It returns where its prefetches ended.
func (k *kernels[C]) transform(cells []C, stages []stage[C], ahead uintptr) uintptr {
	if len(cells) > cachedCells*Lanes[C]() {
		last := len(stages) - 1
		for block := range slices.Chunk(cells, stages[last].span*Lanes[C]()) {
			ahead = k.transform(block, stages[:last], ahead)
		}
		stages = stages[last:]
	}
	for i := range stages {
		if k.butterflies(cells, &stages[i], ahead); ahead != 0 {
			ahead += uintptr(len(cells)) * unsafe.Sizeof(cells[0]) * 3 / 8
		}
	}
	return ahead
}
