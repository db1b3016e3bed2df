// Package array holds the arrays and tables that are read from files and written to them.
package array

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/data/number"
)

// Array is an array of real or complex numbers, dense or sparse.
type Array struct {
	// Source is the file or file:name that it was read from, for messages.
	Source string
	// Name is its name within a container. Writers take "x" for none.
	Name string
	// Shape is empty for a scalar.
	Shape   []int
	Complex bool
	// Data holds the values with the last index fastest, complex ones as
	// interleaved reals. A dense array that its file holds in single or half
	// precision has them in Data32 instead.
	Data   []float64
	Data32 []float32
	// RowStart is set for a sparse matrix. Row i has the values numbered from
	// RowStart[i] up to RowStart[i+1], whose columns, ascending and distinct,
	// are in Index.
	RowStart, Index []int
	// Columns names the columns of a matrix from, or for, a table. It may be nil.
	Columns []string
	// Origin places each row in the text or the sheet that it came from.
	Origin *Origin
}

// IsSparse reports whether only the entries in Index are stored.
func (a *Array) IsSparse() bool { return a.RowStart != nil }

// Width is the number of reals in one entry: 2 if complex, or else 1.
func (a *Array) Width() int {
	if a.Complex {
		return 2
	}
	return 1
}

// Dense returns all the values in double precision, in the order of Data. It
// returns Data itself where that will do.
func (a *Array) Dense() ([]float64, error) {
	if a.Data32 == nil && !a.IsSparse() {
		return a.Data, nil
	}
	width := a.Width()
	dense, err := Allocate[float64](a.Shape, width)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Source, err)
	}
	for i, v := range a.Data32 {
		dense[i] = float64(v)
	}
	for i := range len(a.RowStart) - 1 {
		for k := a.RowStart[i]; k < a.RowStart[i+1]; k++ {
			copy(dense[(i*a.Shape[1]+a.Index[k])*width:], a.Data[k*width:(k+1)*width])
		}
	}
	return dense, nil
}

// Vector is Dense for an array that must be one row or one column.
func (a *Array) Vector() ([]float64, error) {
	if len(a.Squeezed()) > 1 {
		return nil, fault.Inputf("%s is %s, and a single row or column is needed", a.Source, ShapeText(a.Shape))
	}
	return a.Dense()
}

// Squeezed returns the shape without its axes of length 1.
func (a *Array) Squeezed() []int {
	return slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
}

// Matrix returns the array's size as a matrix, in which a 1-D array is a column.
func (a *Array) Matrix() (rows, cols int, err error) {
	shape := a.Shape
	if len(shape) > 2 {
		shape = a.Squeezed()
	}
	if len(shape) > 2 {
		return 0, 0, fault.Inputf("%s is %s, and a matrix is needed", a.Source, ShapeText(a.Shape))
	}
	shape = slices.Concat(shape, []int{1, 1})
	return shape[0], shape[1], nil
}

// FlatSize is the size of the matrix that has a row for each value of the first index.
func (a *Array) FlatSize() (rows, cols int) {
	if len(a.Shape) == 0 {
		return 1, 1
	}
	return a.Shape[0], int(Count(a.Shape[1:]))
}

// Where names a 0-based row for a message: "line 7" of a text file, or else
// "row 5", counting from 1.
func (a *Array) Where(row int) string { return a.Origin.where(row) }

// Count is the number of entries in a shape, as a float so that it cannot overflow.
func Count(shape []int) float64 {
	if slices.Contains(shape, 0) {
		return 0
	}
	n := 1.0
	for _, length := range shape {
		n *= float64(length)
	}
	return n
}

// Allocate makes room for a dense array, or says what it would need.
func Allocate[T number.Float](shape []int, width int) ([]T, error) {
	n := Count(shape) * float64(width)
	if err := limits.Memory(n*float64(unsafe.Sizeof(T(0))), "a dense %s array", ShapeText(shape)); err != nil {
		return nil, err
	}
	return pages.Make[T](int(n)), nil
}

// NewDense returns an array of zeros.
func NewDense(shape []int, isComplex, single bool) (a *Array, err error) {
	a = &Array{Shape: shape, Complex: isComplex}
	if single {
		a.Data32, err = Allocate[float32](shape, a.Width())
	} else {
		a.Data, err = Allocate[float64](shape, a.Width())
	}
	return a, err
}
