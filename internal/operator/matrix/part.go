package matrix

import "github.com/anchored/anchored/internal/base/pages"

// Operator is linop.Operator, which this package cannot import.
type Operator interface {
	Dims() (rows, cols int)
	IsComplex() bool
	Apply(dst, x []float64)
	Adjoint(dst, u []float64)
}

// Divisible is a stored matrix whose rows can be shared out.
type Divisible interface {
	Stored
	// Part returns rows lo up to hi, without copying them.
	Part(lo, hi int) Operator
}

// Loadable is a matrix on disk.
type Loadable interface {
	Stored
	// Load reads it into memory.
	Load() (Operator, error)
}

func (s Shape) withRows(rows int) Shape { return Shape{rows, s.Cols, s.Complex} }

// Part implements Divisible.
func (a *Dense[T]) Part(lo, hi int) Operator {
	return &Dense[T]{a.withRows(hi - lo), a.block(lo, hi).Data}
}

// Part implements Divisible.
func (a *Sparse) Part(lo, hi int) Operator {
	return &Sparse{a.withRows(hi - lo), a.start[lo : hi+1], a.columns, a.values}
}

// Part implements Divisible.
func (a *Streamed[T]) Part(lo, hi int) Operator {
	read := func(dst []T, first int) error { return a.Read(dst, lo+first) }
	return &Streamed[T]{a.withRows(hi - lo), read, a.WindowRows}
}

// Load implements Loadable.
func (a *Streamed[T]) Load() (Operator, error) {
	n := a.RealCols()
	data := pages.Make[T](a.Rows * n)
	for first := 0; first < a.Rows; first += a.WindowRows {
		if err := a.Read(data[first*n:min(first+a.WindowRows, a.Rows)*n], first); err != nil {
			return nil, err
		}
	}
	return &Dense[T]{a.Shape, data}, nil
}
