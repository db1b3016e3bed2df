// Package kernel holds the innermost loops. Each has a plain Go form and, on amd64,
// AVX2 and AVX-512 forms that are chosen at run time. Those for blocks have NEON forms on arm64.
package kernel

import "math"

// Float is a type in which a matrix may be stored. Arithmetic is always in float64.
type Float interface{ float32 | float64 }

// Dot returns the inner product of x and y[:len(x)].
//
// Were it inlined, a caller in another package would have to keep x on the heap.
//
//go:noinline
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

// Axpy adds alpha x to dst[:len(x)].
func Axpy(dst []float64, alpha float64, x []float64) { axpy(dst[:len(x)], alpha, x) }

// Scale multiplies x by alpha.
func Scale(x []float64, alpha float64) {
	scale(x, alpha)
}

// Norm returns the Euclidean length of x, even where its square would overflow or underflow.
func Norm(x []float64) float64 {
	if squares := dot(x, x); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	largest := MaxAbs(x)
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	var squares float64
	for _, v := range x {
		squares += (v / largest) * (v / largest)
	}
	return largest * math.Sqrt(squares)
}

// Normalize scales x to unit length, unless it is zero, and returns the length that it had.
func Normalize(x []float64) float64 {
	length := Norm(x)
	if length > 0 {
		Scale(x, 1/length)
	}
	return length
}

// MaxAbs returns the largest magnitude in x, or NaN if x holds one.
func MaxAbs(x []float64) float64 { return maxAbs(x) }

// Pick returns a new slice of the values at the given places, or nil for nil.
func Pick[T any](values []T, places []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for k, i := range places {
		picked[k] = values[i]
	}
	return picked
}
