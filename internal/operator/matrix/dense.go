package matrix

import (
	"unsafe"

	"github.com/anchored/anchored/internal/num/kernel"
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
	if vectors > 2 {
		a.block(lo, hi).Multiply(z, x, vectors)
	} else {
		a.block(lo, hi).Project(z, x, vectors)
	}
}

// Accumulate implements Stored.
func (a *Dense[T]) Accumulate(g, u []float64, lo, hi, vectors int) {
	a.block(lo, hi).Accumulate(g, u, vectors)
}

// View implements Stored.
func (a *Dense[T]) View(r int, scratch []float64) []float64 { return a.viewRows(r, r+1, scratch) }

func (a *Dense[T]) viewRows(lo, hi int, scratch []float64) []float64 {
	rows := a.block(lo, hi).Data
	if direct, ok := any(rows).([]float64); ok {
		return direct
	}
	kernel.ScaleTo(scratch, 1, rows)
	return scratch[:len(rows)]
}

// ViewRows is Stored.View for rows lo to hi, end to end. scratch is exactly as long as they are.
func ViewRows(a Stored, lo, hi int, scratch []float64) []float64 {
	if dense, ok := a.(interface {
		viewRows(lo, hi int, scratch []float64) []float64
	}); ok {
		return dense.viewRows(lo, hi, scratch)
	}
	for r, n := lo, len(scratch)/(hi-lo); r < hi; r++ {
		row := scratch[(r-lo)*n:][:n]
		copy(row, a.View(r, row))
	}
	return scratch
}

// RowBytes implements Stored.
func (a *Dense[T]) RowBytes() int { return a.RealCols() * int(unsafe.Sizeof(T(0))) }

func (a *Dense[T]) block(lo, hi int) kernel.Block[T] {
	n := a.RealCols()
	return kernel.Block[T]{Data: a.Data[lo*n : hi*n], Rows: hi - lo, Cols: n, Stride: n}
}
