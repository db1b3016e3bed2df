package matrix

import "github.com/anchored/anchored/internal/kernel"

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
	scratch := make([]float64, len(columns))
	for r := range rows {
		rows[r] = kernel.AddSquares(columns, a.View(first+r, scratch))
	}
}
