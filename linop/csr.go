package linop

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// CSR returns a sparse design from compressed sparse rows: for rowStart[m] <= i <
// rowStart[m+1], row m holds values[i] in column columns[i], counted from 0. Columns
// may come in any order, and repeated entries are summed. The slices are copied.
func CSR(rows, cols int, rowStart, columns []int, values []float64) (Operator, error) {
	return newCSR(matrix.Shape{Rows: rows, Cols: cols}, rowStart, columns, values)
}

// ComplexCSR is CSR for complex values, given as interleaved reals.
func ComplexCSR(rows, cols int, rowStart, columns []int, values []float64) (Operator, error) {
	return newCSR(matrix.Shape{Rows: rows, Cols: cols, Complex: true}, rowStart, columns, values)
}

func newCSR(shape matrix.Shape, rowStart, columns []int, values []float64) (Operator, error) {
	if err := checkShape(shape); err != nil {
		return nil, err
	}
	switch {
	case len(rowStart) != shape.Rows+1:
		return nil, fault.Inputf("a sparse design with %d rows needs %d row starts, not %d", shape.Rows, shape.Rows+1, len(rowStart))
	case rowStart[0] != 0 || rowStart[shape.Rows] != len(columns) || !slices.IsSorted(rowStart):
		return nil, fault.Inputf("the row starts of a sparse design must rise from 0 to its %d entries", len(columns))
	case len(values) != len(columns)*shape.Parts():
		return nil, fault.Inputf("a sparse design with %d entries needs %d values, not %d", len(columns), len(columns)*shape.Parts(), len(values))
	}
	for i, j := range columns {
		if j < 0 || j >= shape.Cols {
			return nil, fault.Inputf("entry %d of the sparse design is in column %d, outside 0 to %d", i, j, shape.Cols-1)
		}
	}
	return matrix.NewSparse(shape, rowStart, columns, values), nil
}
