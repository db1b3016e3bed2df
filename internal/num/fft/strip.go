package fft

import (
	"math"
	"math/cmplx"
)

// lanes is the number of sequences that are transformed side by side. A
// butterfly then does the same arithmetic on whole vectors at every stage,
// whatever the length.
const lanes = 8

// cell holds one term of each of the sequences in a strip.
type cell [lanes]complex128

// cachedCells is the number of cells that stay in a first-level cache.
const cachedCells = 24 << 10 / (16 * lanes)

// radices are the butterflies that exist, in the order in which they are tried.
var radices = [...]int{8, 4, 2, 3, 5, 7, 11, 13}

// root holds exp(-2 pi i k / radix) in the form that vector kernels load:
// cos in every place, then (sin, -sin) in every pair of places.
type root struct{ cos, sin [8]float64 }

// stage joins radix transforms of length span into one, by decimation in time.
type stage struct {
	radix, span int
	twiddles    []complex128 // span rows of radix-1
	roots       []root
}

// smooth is an in-place forward transform whose length is a product of radices.
type smooth struct {
	stages []stage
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

func newSmooth(factors []int) *smooth {
	s := &smooth{place: []int32{0}}
	for _, radix := range factors {
		span := len(s.place)
		s.stages = append(s.stages, newStage(radix, span))
		place := make([]int32, span*radix)
		for j := range place {
			place[j] = int32(j%radix*span) + s.place[j/radix]
		}
		s.place = place
	}
	return s
}

func newStage(radix, span int) stage {
	s := stage{radix: radix, span: span, roots: make([]root, radix)}
	for j := range span {
		for k := 1; k < radix; k++ {
			s.twiddles = append(s.twiddles, unitRoot(j*k, span*radix))
		}
	}
	for k := range s.roots {
		w := unitRoot(k, radix)
		for i := 0; i < len(root{}.cos); i += 2 {
			s.roots[k].cos[i], s.roots[k].cos[i+1] = real(w), real(w)
			s.roots[k].sin[i], s.roots[k].sin[i+1] = -imag(w), imag(w)
		}
	}
	return s
}

// unitRoot returns exp(-2 pi i k / n), exactly so on the axes.
func unitRoot(k, n int) complex128 {
	k %= n
	quarter := [...]complex128{1, -1i, -1, 1i}[4*k/n]
	return quarter * cmplx.Rect(1, -math.Pi/2*float64(4*k%n)/float64(n))
}

// transform runs the stages depth first, so that most of them work in cache.
func transform(k *kernels, cells []cell, stages []stage) {
	if len(cells) <= cachedCells {
		for i := range stages {
			k.butterflies(cells, &stages[i])
		}
		return
	}
	last := &stages[len(stages)-1]
	for lo := 0; lo < len(cells); lo += last.span {
		transform(k, cells[lo:lo+last.span], stages[:len(stages)-1])
	}
	k.butterflies(cells, last)
}
