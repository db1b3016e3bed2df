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
// convolution, as in axis.
type line struct {
	down, across *axis
	twiddles     []complex128
	// chirp and response are nil unless the transform is a convolution.
	chirp, response []complex128
}

func newLine(n int) *line {
	if _, rest := factorise(n); rest == 1 {
		return newFoldedLine(n)
	}
	const tile = lanes * lanes
	size := tile * fastLength((2*n-2)/tile+1)
	l := newFoldedLine(size)
	l.chirp, l.response = chirp(n), make([]complex128, size)
	for j, c := range l.chirp {
		v := times(math.Sqrt(float64(size)/float64(n)), cmplx.Conj(c))
		l.response[j], l.response[(size-j)%size] = v, v
	}
	l.fold(active, newWorkspace(max(l.down.n, l.across.n), size), l.response)
	return l
}

func newFoldedLine(n int) *line {
	height := squarestDivisor(n)
	if n%(lanes*lanes) == 0 {
		height = lanes * squarestDivisor(n/(lanes*lanes))
	}
	l := &line{down: newAxis(height), across: newAxis(n / height), twiddles: make([]complex128, n)}
	for i := range l.twiddles {
		l.twiddles[i] = unitRoot(i/l.across.n*(i%l.across.n), n)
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
func (l *line) fold(k *kernels, s *workspace, data []complex128) {
	height, width := l.down.n, l.across.n
	matrix := s.line[:len(data)]
	for c := 0; c < width; c += lanes {
		l.down.strip(k, s.cells, view{matrix[c:], width, 1}, view{data[c:], width, 1}, min(lanes, width-c), Forward)
	}
	for r := 0; r < height; r += lanes {
		rows := matrix[r*width : min(r+lanes, height)*width]
		k.multiply(rows, rows, l.twiddles[r*width:][:len(rows)])
		l.across.strip(k, s.cells, view{data[r:], height, 1}, view{rows, 1, width}, len(rows)/width, Forward)
	}
}

func (l *line) transform(k *kernels, s *workspace, data []complex128, dir Direction) {
	if dir == Inverse {
		slices.Reverse(data[1:])
	}
	if l.chirp == nil {
		l.fold(k, s, data)
		return
	}
	n, size := len(data), len(l.twiddles)
	padded := s.line[size : 2*size]
	k.multiply(padded[:n], data, l.chirp)
	clear(padded[n:])
	l.fold(k, s, padded)
	k.multiply(padded, padded, l.response)
	slices.Reverse(padded[1:])
	l.fold(k, s, padded)
	k.multiply(data, padded[:n], l.chirp)
}
