package job

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
)

// keepComplete takes matrices with the same rows. It removes from all of them
// each row that is not finite in one or, without drop, refuses such a row. It
// returns a map from the rows that remain to those of the files.
func keepComplete(drop bool, matrices ...*dataio.Array) (func(row int) int, error) {
	var incomplete []bool
	for _, a := range matrices {
		// One fast pass settles the usual case.
		if a.Data32 == nil && isFinite(kernel.Dot(a.Data, a.Data)) {
			continue
		}
		for row := range a.Shape[0] {
			col, value := firstNonFinite(a, row)
			if col < 0 {
				continue
			}
			if !drop {
				return nil, refuseNonFinite(a, row, col, value)
			}
			if incomplete == nil {
				incomplete = make([]bool, a.Shape[0])
			}
			incomplete[row] = true
		}
	}
	if incomplete == nil {
		return func(row int) int { return row }, nil
	}
	var kept []int
	for row, skip := range incomplete {
		if !skip {
			kept = append(kept, row)
		}
	}
	if kept == nil {
		return nil, fault.Inputf("every row has an empty or non-finite value, so --drop-missing leaves nothing; look for an empty column with 'anchored inspect'")
	}
	for _, a := range matrices {
		keepRows(a, kept)
	}
	return func(row int) int { return kept[row] }, nil
}

func refuseNonFinite(a *dataio.Array, row, col int, value float64) error {
	return fault.Inputf("%s: %s, column %s: the value is %s; correct it, or add --drop-missing to leave out such rows",
		a.Source, a.Where(row), columnName(a, col), nonFiniteText(value))
}

// noteDropped says how many rows --drop-missing left out, and returns that count.
func (c *call) noteDropped(kept, of int) int {
	if kept < of {
		c.warnf("dropped %s of %d for an empty or non-finite value", counted(of-kept, "row"), of)
	}
	return of - kept
}

func isFinite(v float64) bool { return v-v == 0 }

func nonFiniteText(v float64) string {
	if math.IsNaN(v) {
		return "NaN or empty"
	}
	return "infinite (Inf)"
}

func columnName(a *dataio.Array, col int) string {
	if len(a.Columns) == a.Shape[1] {
		return a.Columns[col]
	}
	return fmt.Sprint(col + 1)
}

// rowSpan returns where a row's reals lie among the matrix's values.
func rowSpan(a *dataio.Array, row int) (lo, hi int) {
	if a.IsSparse() {
		return a.RowStart[row] * a.Width(), a.RowStart[row+1] * a.Width()
	}
	length := a.Shape[1] * a.Width()
	return row * length, (row + 1) * length
}

// firstNonFinite returns the column and the value of a row's first NaN or
// infinity, or a column of -1.
func firstNonFinite(a *dataio.Array, row int) (col int, value float64) {
	lo, hi := rowSpan(a, row)
	if a.Data32 != nil {
		col, value = findNonFinite(a.Data32[lo:hi])
	} else {
		col, value = findNonFinite(a.Data[lo:hi])
	}
	switch {
	case col < 0:
		return -1, 0
	case a.IsSparse():
		return a.Index[(lo+col)/a.Width()], value
	}
	return col / a.Width(), value
}

func findNonFinite[T float32 | float64](values []T) (int, float64) {
	at := slices.IndexFunc(values, func(v T) bool { return !isFinite(float64(v)) })
	if at < 0 {
		return -1, 0
	}
	return at, float64(values[at])
}

// keepRows closes the gaps between the kept rows of a matrix, in place.
func keepRows(a *dataio.Array, kept []int) {
	end, rowStart, width := 0, []int{0}, a.Width()
	for _, row := range kept {
		lo, hi := rowSpan(a, row)
		if a.Data32 != nil {
			copy(a.Data32[end:], a.Data32[lo:hi])
		} else {
			copy(a.Data[end:], a.Data[lo:hi])
		}
		if a.IsSparse() {
			copy(a.Index[end/width:], a.Index[lo/width:hi/width])
			rowStart = append(rowStart, (end+hi-lo)/width)
		}
		end += hi - lo
	}
	if a.Data32 != nil {
		a.Data32 = a.Data32[:end]
	} else {
		a.Data = a.Data[:end]
	}
	if a.IsSparse() {
		a.RowStart, a.Index = rowStart, a.Index[:end/width]
	}
	a.Shape[0] = len(kept)
}
