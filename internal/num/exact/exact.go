// Package exact forms sums of products that stay accurate when their terms cancel.
package exact

import (
	"math"
	"math/bits"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Epsilon is the spacing of float64 at 1.
const Epsilon = 0x1p-52

// Dot returns the inner product of x and y[:len(x)] as if it were summed with
// twice the digits: the nearest float64, and what that leaves.
func Dot(x, y []float64) (high, low float64) {
	for i, c := range x {
		// The conversion keeps a compiler from fusing the product into the sum.
		product := float64(c * y[i])
		sum, lost := twoSum(high, product)
		high, low = sum, low+(lost+math.FMA(c, y[i], -product))
	}
	return twoSum(high, low)
}

func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	share := sum - a
	return sum, (a - (sum - share)) + (b - share)
}

// Factor is the right side of accurate matrix products. Both sides are cut into
// three slices, the first two so short that ordinary products of them are exact.
// That gains about twelve digits, at the speed of six ordinary products.
type Factor struct {
	n int
	// tails[k] is what the slices before k leave.
	slices, tails [3][]float64
}

// NewFactor prepares the n x n matrix whose columns lie end to end in columns.
func NewFactor(columns []float64, n int) *Factor {
	f := &Factor{n: n}
	f.slices, f.tails = cut(columns, n)
	return f
}

// Multiply sets dst to the rows in left times the factor. It may run concurrently.
func (f *Factor) Multiply(dst, left []float64) {
	n, rows := f.n, len(left)/f.n
	slices, _ := cut(left, n)
	add := func(sum, a, b []float64) {
		linalg.Gemm(linalg.ByRows(sum, rows, n), 1, linalg.ByRows(a, rows, n), linalg.ByRows(b, n, n).T(), 1)
	}
	part := make([]float64, len(dst))
	clear(dst)
	add(dst, slices[0], f.slices[0])
	add(part, slices[0], f.slices[1])
	add(part, slices[1], f.slices[0])
	kernel.Axpy(dst, 1, part)
	clear(part)
	for k, slice := range slices {
		add(part, slice, f.tails[2-k])
	}
	kernel.Axpy(dst, 1, part)
}

// cut splits each run of n values on a grid of its own.
func cut(values []float64, n int) (slices, tails [3][]float64) {
	// A sum of 2n products of two slices must fit in 53 bits.
	width := (52 - bits.Len(uint(n))) / 2
	vector := func() []float64 { return make([]float64, len(values)) }
	tails = [3][]float64{values, vector(), vector()}
	slices = [3][]float64{vector(), vector(), tails[2]}
	for first := 0; first < len(values); first += n {
		_, exponent := math.Frexp(kernel.MaxAbs(values[first:][:n]))
		for k := range 2 {
			// Adding this rounds to a multiple of 2^(exponent - (k+1) width).
			shift := math.Ldexp(1.5, exponent-(k+1)*width+52)
			for i := first; i < first+n; i++ {
				slices[k][i] = (tails[k][i] + shift) - shift
				tails[k+1][i] = tails[k][i] - slices[k][i]
			}
		}
	}
	return slices, tails
}
