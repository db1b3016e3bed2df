package matrix

import (
	"unsafe"

	"github.com/anchored/anchored/internal/kernel"
)

// Dense is a matrix stored by rows, without gaps.
type Dense[T kernel.Float] struct {
	Shape
	Data []T
}

// Apply sets dst to A x.
func (a *Dense[T]) Apply(dst, x []float64) { a.apply(a, dst, x) }

// Adjoint sets dst to A^H u.
func (a *Dense[T]) Adjoint(dst, u []float64) { a.adjoint(a, dst, u) }

// Project implements Stored.
func (a *Dense[T]) Project(z, x []float64, lo, hi, vectors int) {
	kernel.Project(z, a.rows(lo, hi), x, a.RealCols(), vectors)
}

// Accumulate implements Stored.
func (a *Dense[T]) Accumulate(g, u []float64, lo, hi, vectors int) {
	kernel.Accumulate(g, a.rows(lo, hi), u, a.RealCols(), vectors)
}

// Row implements Stored.
func (a *Dense[T]) Row(dst []float64, r int) {
	for j, v := range a.rows(r, r+1) {
		dst[j] = float64(v)
	}
}

// RowBytes implements Stored.
func (a *Dense[T]) RowBytes() int { return a.RealCols() * int(unsafe.Sizeof(T(0))) }

func (a *Dense[T]) rows(lo, hi int) []T { return a.Data[lo*a.RealCols() : hi*a.RealCols()] }
