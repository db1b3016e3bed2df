package fft

import (
	"math"
	"math/cmplx"
	"slices"
)

// shortestLine is the length from which a lone sequence is worth folding.
const shortestLine = 64

// line transforms one long sequence, which by itself would fill one lane of a
// strip. It folds the sequence into a matrix, and transforms the columns and
// then the rows. A length with a large prime factor is first made a
// convolution, as in Axis.
type line[C Complex] struct {
	down, across *Axis[C]
	twiddles     []C
	// chirp and response are nil unless the transform is a convolution.
	chirp, response []C
}

func newLine[C Complex](k *kernels[C], n int) *line[C] {
	if _, rest := factorise(n); rest == 1 {
		return newFoldedLine(k, n)
	}
	tile := Lanes[C]() * Lanes[C]()
	size := tile * fastLength((2*n-2)/tile+1)
	l := newFoldedLine(k, size)
	l.chirp, l.response = make([]C, n), make([]C, size)
	for j, c := range chirp(n) {
		v := C(complex(math.Sqrt(float64(size)/float64(n)), 0) * cmplx.Conj(c))
		l.chirp[j], l.response[j], l.response[(size-j)%size] = C(c), v, v
	}
	l.fold(&workspace[C]{NewScratch(l.down, l.across), make([]C, size)}, l.response)
	return l
}

func newFoldedLine[C Complex](k *kernels[C], n int) *line[C] {
	height, lanes := squarestDivisor(n), Lanes[C]()
	if n%(lanes*lanes) == 0 {
		height = lanes * squarestDivisor(n/(lanes*lanes))
	}
	l := &line[C]{down: newAxis(k, height), across: newAxis(k, n/height), twiddles: make([]C, n)}
	for i := range l.twiddles {
		l.twiddles[i] = C(unitRoot(i/l.across.n*(i%l.across.n), n))
	}
	return l
}

// squarestDivisor returns the largest divisor of n that is at most its square root.
func squarestDivisor(n int) int {
	d := int(math.Sqrt(float64(n)))
	for n%d != 0 {
		d--
	}
	return d
}

// fold sets data, which has the length of the twiddles, to its forward transform.
func (l *line[C]) fold(s *workspace[C], data []C) {
	height, width, lanes := l.down.n, l.across.n, Lanes[C]()
	matrix := s.line[:len(data)]
	for c := 0; c < width; c += lanes {
		l.down.strip(s.cells, View[C]{matrix[c:], width, 1}, View[C]{data[c:], width, 1}, min(lanes, width-c), Forward)
	}
	for r := 0; r < height; r += lanes {
		rows := matrix[r*width : min(r+lanes, height)*width]
		l.down.multiply(rows, rows, l.twiddles[r*width:][:len(rows)])
		l.across.strip(s.cells, View[C]{data[r:], height, 1}, View[C]{rows, 1, width}, len(rows)/width, Forward)
	}
}

func (l *line[C]) transform(s *workspace[C], data []C, dir Direction) {
	if dir == Inverse {
		slices.Reverse(data[1:])
	}
	if l.chirp == nil {
		l.fold(s, data)
		return
	}
	n, size := len(data), len(l.twiddles)
	padded := s.line[size : 2*size]
	l.down.multiply(padded[:n], data, l.chirp)
	clear(padded[n:])
	l.fold(s, padded)
	l.down.multiply(padded, padded, l.response)
	slices.Reverse(padded[1:])
	l.fold(s, padded)
	l.down.multiply(data, padded[:n], l.chirp)
}
