package matlab

import (
	"fmt"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// What the versions of MAT-files have in common.

const (
	refuseEmpty    = "it is empty"
	refuseFunction = "it is a function handle, not numbers"
	refuseObject   = "it is a MATLAB object, such as a table or a string; save table2array(t) or double(x), or use writetable"
)

// unlisted returns the entry for a cell or a struct as a whole, if it has no members or too many to list.
func unlisted(name, class string, shape []int, fields int) (format.Entry, bool) {
	whole := format.Entry{Name: name, Type: class, Shape: shape, Refusal: format.RefuseEmpty}
	members := array.Count(shape) * float64(fields)
	if members > limits.Members {
		whole.Refusal = fmt.Sprintf("it has %.0f members, and the limit is %d; join them into one array, as with cell2mat", members, limits.Members)
	}
	return whole, !(members > 0 && members <= limits.Members)
}

// fromColumns makes a sparse matrix of the start of each column, and the row and
// the value of each entry. The last two may have room for more entries than there are.
func fromColumns(shape []int, isComplex bool, starts, rows, values []float64) (*array.Array, error) {
	cols, err := array.Expand(starts, len(rows))
	if err != nil {
		return nil, err
	}
	reals := len(cols) * (&array.Array{Complex: isComplex}).Width()
	t := array.Triplets{Rows: rows[:len(cols)], Cols: cols, Values: values[:min(reals, len(values))]}
	return t.Compress(shape, isComplex)
}
