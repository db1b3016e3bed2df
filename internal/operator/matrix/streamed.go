package matrix

import (
	"unsafe"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Streamed is a dense matrix that stays on disk. Each reader holds a window of its
// rows, and runs the kernels of Dense on them, so the results have the same bits.
type Streamed[T kernel.Float] struct {
	Shape
	// Read fills dst with whole rows, from row first on. Goroutines call it at once.
	// If it fails, the product in progress panics with a ReadError.
	Read func(dst []T, first int) error
	// WindowRows is the number of rows to read at once.
	WindowRows int
}

// ReadError is the value of the panic that ends a product whose rows cannot be read.
type ReadError struct{ error }

// Unwrap returns the cause.
func (e ReadError) Unwrap() error { return e.error }

// Reader returns a view of a for one goroutine, which is faster than a itself if a is streamed.
func Reader(a Stored) Stored {
	if streamed, ok := a.(interface{ reader() Stored }); ok {
		return streamed.reader()
	}
	return a
}

func (a *Streamed[T]) reader() Stored { return &window[T]{Streamed: a} }

// Apply sets dst to A x.
func (a *Streamed[T]) Apply(dst, x []float64) { a.apply(a, dst, x) }

// Adjoint sets dst to A^H u.
func (a *Streamed[T]) Adjoint(dst, u []float64) { a.adjoint(a, dst, u) }

// Project implements Stored.
func (a *Streamed[T]) Project(z, x []float64, lo, hi, vectors int) {
	for w, first := a.reader(), lo; first < hi; first += a.WindowRows {
		w.Project(z[(first-lo)*vectors:], x, first, min(first+a.WindowRows, hi), vectors)
	}
}

// Accumulate implements Stored.
func (a *Streamed[T]) Accumulate(g, u []float64, lo, hi, vectors int) {
	for w, first := a.reader(), lo; first < hi; first += a.WindowRows {
		w.Accumulate(g, u[(first-lo)*vectors:], first, min(first+a.WindowRows, hi), vectors)
	}
}

// View implements Stored.
func (a *Streamed[T]) View(r int, scratch []float64) []float64 {
	return (&window[T]{Streamed: a, first: -a.WindowRows - 1}).View(r, scratch)
}

// RowBytes implements Stored.
func (a *Streamed[T]) RowBytes() int { return a.RealCols() * int(unsafe.Sizeof(T(0))) }

// window holds the rows of a Streamed from first on.
type window[T kernel.Float] struct {
	*Streamed[T]
	held  Dense[T]
	first int
}

// hold makes rows lo to hi present. It reads ahead only if the rows are being taken in order.
func (w *window[T]) hold(lo, hi int) {
	end := w.first + w.held.Rows
	if lo >= w.first && hi <= end {
		return
	}
	if lo >= w.first && lo < end+w.WindowRows {
		hi = min(lo+max(w.WindowRows/(hi-lo), 1)*(hi-lo), w.Rows)
	}
	size := (hi - lo) * w.RealCols()
	if cap(w.held.Data) < size {
		w.held.Data = make([]T, size)
	}
	w.first, w.held = lo, Dense[T]{Shape{hi - lo, w.Cols, w.Complex}, w.held.Data[:size]}
	if err := w.Read(w.held.Data, lo); err != nil {
		w.held.Rows = 0
		panic(ReadError{err})
	}
}

func (w *window[T]) Project(z, x []float64, lo, hi, vectors int) {
	w.hold(lo, hi)
	w.held.Project(z, x, lo-w.first, hi-w.first, vectors)
}

func (w *window[T]) Accumulate(g, u []float64, lo, hi, vectors int) {
	w.hold(lo, hi)
	w.held.Accumulate(g, u, lo-w.first, hi-w.first, vectors)
}

func (w *window[T]) View(r int, scratch []float64) []float64 {
	w.hold(r, r+1)
	return w.held.View(r-w.first, scratch)
}
