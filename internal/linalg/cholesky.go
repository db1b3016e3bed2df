package linalg

import (
	"math"

	"github.com/anchored/anchored/internal/kernel"
)

// Cholesky overwrites the lower triangle of a, which is n x n by rows, with L such
// that L L^T = a. The upper triangle is scratch. It reports whether a is positive definite.
func Cholesky(a []float64, n, threads int) bool {
	_ = threads
	for i := range n {
		row := a[i*n:][:i+1]
		SolveLower(a, n, row[:i])
		pivot := row[i] - kernel.Dot(row[:i], row)
		if positive := pivot > 0 && pivot <= math.MaxFloat64; !positive {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// CholeskySolve overwrites b with the solution of L L^T x = b.
func CholeskySolve(l []float64, n int, b []float64) {
	SolveLower(l, n, b)
	SolveLowerT(l, n, b)
}

// SolveLower overwrites b with the solution of L x = b.
func SolveLower(l []float64, n int, b []float64) {
	for i := range b[:min(n, len(b))] {
		b[i] = (b[i] - kernel.Dot(l[i*n:][:i], b)) / l[i*n+i]
	}
}

// SolveLowerT overwrites b with the solution of L^T x = b.
func SolveLowerT(l []float64, n int, b []float64) {
	for i := n - 1; i >= 0; i-- {
		b[i] /= l[i*n+i]
		kernel.Axpy(b, -b[i], l[i*n:][:i])
	}
}
