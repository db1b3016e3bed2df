package basis

import (
	"math"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// blockRows rows are multiplied at once.
	blockRows = 256
	// Q is held in memory if it is below smallCopy bytes or takes at most copyShare
	// of what is free. Otherwise each pass forms its rows again.
	smallCopy, copyShare = 16 << 20, 0.25
)

// product returns Q = A T, with the dependent columns at zero.
func (f *factoring) product() matrix.Operator {
	n, rows := f.n, f.given.Rows()
	// Powers of two bring the columns to like length without rounding them.
	units, right := make([]float64, n), make([]float64, n*n)
	for i, length := range f.givenLengths {
		_, exponent := math.Frexp(length)
		units[i] = math.Ldexp(1, -exponent)
		for k := range n {
			if !f.dependent[k-k%f.parts] {
				right[k*n+i] = f.columns[k*n+i] / units[i]
			}
			// A stored complex row is the conjugate of the one that gives the real part of z.
			if f.parts == 2 && (i+k)%2 == 1 {
				right[k*n+i] *= -1
			}
		}
	}
	factor, stored := exact.NewFactor(right, n), f.given.Operator().(matrix.Stored)
	multiply := func(dst []float64, first int) {
		reader, left := matrix.Reader(stored), make([]float64, min(len(dst), blockRows*n))
		for ; len(dst) > 0; dst, first = dst[len(left):], first+blockRows {
			left = left[:min(len(left), len(dst))]
			for i, c := range matrix.ViewRows(reader, first, first+len(left)/n, left) {
				left[i] = c * units[i%n]
			}
			factor.Multiply(dst[:len(left)], left)
		}
	}
	shape := matrix.Shape{Rows: rows, Cols: n / f.parts, Complex: f.parts == 2}
	if bytes := 8 * float64(rows) * float64(n); f.given.Any(bytes > smallCopy && bytes > copyShare*limits.Available()) {
		read := func(dst []float64, first int) error {
			multiply(dst, first)
			return nil
		}
		return &matrix.Streamed[float64]{Shape: shape, Read: read, WindowRows: blockRows}
	}
	q := &matrix.Dense[float64]{Shape: shape, Data: make([]float64, rows*n)}
	parts := min(f.given.Threads(), rows/blockRows+1)
	// The rounds are counted from all the rows, so that every rank looks for a stop as often.
	rounds := 1 + f.given.TotalRows()/max(blockRows, halt.Slice/(n*n))/f.given.Ranks().Size()
	for round := range rounds {
		if round > 0 && f.a.Stopping() {
			halt.Abandon()
		}
		parallel.For(parts, parts, func(i int) {
			lo, hi := parallel.Split(rows, rounds*parts, round*parts+i)
			multiply(q.Data[lo*n:hi*n], lo)
		})
	}
	return q
}
