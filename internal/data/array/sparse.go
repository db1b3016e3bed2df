package array

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
)

// Triplets are the entries of a sparse matrix, in any order. The indices count
// from 0. They are floats, as some formats store them, until Compress has checked them.
type Triplets struct {
	Rows, Cols []float64
	// Values has one real for each entry, or two if the matrix is complex.
	Values []float64
}

// Add appends an entry.
func (t *Triplets) Add(row, col float64, value ...float64) {
	t.Rows, t.Cols, t.Values = append(t.Rows, row), append(t.Cols, col), append(t.Values, value...)
}

// ErrSparseParts reports lists whose lengths or values contradict each other.
var ErrSparseParts = errors.New("the parts of the sparse matrix do not fit together; the file is damaged")

// IsPosition reports whether v is an index into something of a length.
func IsPosition(v float64, length int) bool {
	return v >= 0 && v < float64(length) && v == math.Trunc(v)
}

// Expand lists, for each of at most limit entries, the run that it lies in.
// Run i starts at starts[i].
func Expand(starts []float64, limit int) ([]float64, error) {
	if len(starts) == 0 || starts[0] != 0 || !slices.IsSorted(starts) || !IsPosition(starts[len(starts)-1], limit+1) {
		return nil, ErrSparseParts
	}
	runs := make([]float64, int(starts[len(starts)-1]))
	for i := range len(starts) - 1 {
		for k := int(starts[i]); k < int(starts[i+1]); k++ {
			runs[k] = float64(i)
		}
	}
	return runs, nil
}

// Compress sorts the entries into rows, and adds up those at one place. The result may share the values.
func (t *Triplets) Compress(shape []int, isComplex bool) (*Array, error) {
	a := &Array{Shape: shape, Complex: isComplex}
	n, width := len(t.Rows), a.Width()
	if len(shape) != 2 || len(t.Cols) != n || len(t.Values) != n*width {
		return nil, ErrSparseParts
	}
	if err := limits.Memory(8*(float64(shape[0])+float64(n*(2+width))), "a sparse %s matrix", ShapeText(shape)); err != nil {
		return nil, err
	}
	// Once the entries are placed, ends[i] is where row i ends and row i+1 starts.
	ends, sorted := make([]int, shape[0]+1), true
	for k, row := range t.Rows {
		if !IsPosition(row, shape[0]) || !IsPosition(t.Cols[k], shape[1]) {
			return nil, fmt.Errorf("an entry in row %v and column %v lies outside the %s matrix", row+1, t.Cols[k]+1, ShapeText(shape))
		}
		ends[int(row)+1]++
		sorted = sorted && (k == 0 || row > t.Rows[k-1] || row == t.Rows[k-1] && t.Cols[k] > t.Cols[k-1])
	}
	for i := range shape[0] {
		ends[i+1] += ends[i]
	}
	if sorted {
		a.RowStart, a.Index, a.Data = ends, make([]int, n), t.Values
		for k, col := range t.Cols {
			a.Index[k] = int(col)
		}
		return a, nil
	}
	order := make([]int, n)
	for k, row := range t.Rows {
		order[ends[int(row)]] = k
		ends[int(row)]++
	}
	a.RowStart, a.Index, a.Data = ends, make([]int, 0, n), make([]float64, 0, n*width)
	start := 0
	for i := range shape[0] {
		row := order[start:ends[i]]
		start, a.RowStart[i] = ends[i], len(a.Index)
		t.appendRow(a, row)
	}
	a.RowStart[shape[0]] = len(a.Index)
	return a, nil
}

func (t *Triplets) appendRow(a *Array, entries []int) {
	slices.SortFunc(entries, func(p, q int) int { return cmp.Or(cmp.Compare(t.Cols[p], t.Cols[q]), p-q) })
	width := a.Width()
	for at, k := range entries {
		value := t.Values[k*width : (k+1)*width]
		if at == 0 || t.Cols[k] != t.Cols[entries[at-1]] {
			a.Index, a.Data = append(a.Index, int(t.Cols[k])), append(a.Data, value...)
			continue
		}
		for part, v := range value {
			a.Data[len(a.Data)-width+part] += v
		}
	}
}

// Interleave joins real and imaginary parts of one length.
func Interleave(re, im []float64) []float64 {
	both := make([]float64, 0, 2*len(re))
	for i := range re {
		both = append(both, re[i], im[i])
	}
	return both
}
