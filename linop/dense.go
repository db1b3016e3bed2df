package linop

import (
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Dense returns the design with the entries of a. A *mat.Dense without gaps
// between its rows is shared, and must not change while in use; any other matrix is copied.
func Dense(a mat.Matrix) Operator {
	rows, cols := a.Dims()
	dense := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: cols}}
	if rows == 0 || cols == 0 {
		return dense
	}
	packed, ok := a.(*mat.Dense)
	if !ok || packed.RawMatrix().Stride != cols {
		packed = mat.DenseCopyOf(a)
	}
	dense.Data = packed.RawMatrix().Data[:rows*cols]
	return dense
}

// ComplexDense returns the design with the entries of a. A *mat.CDense without gaps
// between its rows is shared, and must not change while in use; any other matrix is copied.
func ComplexDense(a mat.CMatrix) Operator {
	rows, cols := a.Dims()
	var entries []complex128
	if packed, ok := a.(*mat.CDense); ok && packed.RawCMatrix().Stride == cols {
		entries = packed.RawCMatrix().Data[:rows*cols]
	} else {
		entries = make([]complex128, rows*cols)
		for i := range entries {
			entries[i] = a.At(i/cols, i%cols)
		}
	}
	return &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: cols, Complex: true}, Data: kernel.Reals(entries)}
}

// FromRows returns the design whose entries data lists row after row. The slice is
// shared, and must not change while in use. Arithmetic is in float64 for either type.
func FromRows[T float32 | float64](rows, cols int, data []T) (Operator, error) {
	return fromRows(matrix.Shape{Rows: rows, Cols: cols}, data)
}

// FromComplexRows is FromRows for complex entries, given as interleaved reals.
func FromComplexRows[T float32 | float64](rows, cols int, data []T) (Operator, error) {
	return fromRows(matrix.Shape{Rows: rows, Cols: cols, Complex: true}, data)
}

func fromRows[T kernel.Float](shape matrix.Shape, data []T) (Operator, error) {
	if err := checkShape(shape); err != nil {
		return nil, err
	}
	if len(data)%shape.RealCols() != 0 || len(data)/shape.RealCols() != shape.Rows {
		return nil, fault.Inputf("a %d x %d design needs %d values in each row, but there are %d in all",
			shape.Rows, shape.Cols, shape.RealCols(), len(data))
	}
	return &matrix.Dense[T]{Shape: shape, Data: data}, nil
}

// maxCols keeps the number of reals in a row within an int32.
const maxCols = 1<<30 - 1

func checkShape(shape matrix.Shape) error {
	if shape.Rows < 1 || shape.Cols < 1 || shape.Cols > maxCols {
		return fault.Inputf("the design is %d x %d: it needs at least one row, and from 1 to %d columns", shape.Rows, shape.Cols, maxCols)
	}
	return nil
}
