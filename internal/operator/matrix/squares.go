package matrix

import (
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// AddSquares sets rows to the squared norms of a's rows from first on, and adds
// the squares of their entries to columns, which has a place for each real of a row.
func AddSquares(a Stored, rows, columns []float64, first int) {
	if sparse, ok := a.(*Sparse); ok {
		for r := range rows {
			places, values := sparse.Entries(first + r)
			rows[r] = 0
			for i, v := range values {
				rows[r] += v * v
				columns[places[i]] += v * v
			}
		}
		return
	}
	if len(columns) <= shortRow {
		addShortSquares(a, rows, columns, first)
		return
	}
	scratch := make([]float64, len(columns))
	for r := range rows {
		rows[r] = kernel.AddSquares(columns, a.View(first+r, scratch))
	}
}

// shortRow is the most reals in a row for which a call for each row costs more than its work.
const shortRow = 24

// addShortSquares sums the columns of many rows at once, as if they were one long row.
func addShortSquares(a Stored, rows, columns []float64, first int) {
	const together = 64
	n := len(columns)
	scratch, sums, ones := make([]float64, together*n), make([]float64, together*n), slices.Repeat([]float64{1}, n)
	for lo := 0; lo < len(rows); lo += together {
		hi := min(lo+together, len(rows))
		tile := ViewRows(a, first+lo, first+hi, scratch[:(hi-lo)*n])
		squares := kernel.Multiply.Each(scratch, tile, tile)
		kernel.Axpy(sums, 1, squares)
		kernel.Project(rows[lo:hi], squares, ones, n, 1)
	}
	for i, sum := range sums {
		columns[i%n] += sum
	}
}
