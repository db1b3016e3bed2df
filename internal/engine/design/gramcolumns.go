package design

import "github.com/anchored/anchored/internal/operator/matrix"

// columnIndex lists the entries of a sparse matrix, column by column.
type columnIndex struct {
	start   []int
	entries []placeInRow
}

type placeInRow struct{ row, place int32 }

type columnIndexKey struct{}

func newColumnIndex(a *matrix.Sparse) *columnIndex {
	// Counts lie two places on, so that filling leaves each column's start in its own.
	start := make([]int, a.Cols+2)
	for r := range a.Rows {
		columns, _ := a.Entries(r)
		for _, j := range columns {
			start[j+2]++
		}
	}
	for j := range a.Cols {
		start[j+2] += start[j+1]
	}
	entries := make([]placeInRow, start[a.Cols+1])
	for r := range a.Rows {
		columns, _ := a.Entries(r)
		for place, j := range columns {
			entries[start[j+1]] = placeInRow{int32(r), int32(place)}
			start[j+1]++
		}
	}
	return &columnIndex{start, entries}
}

// addColumns makes every parts-th row of the Gram matrix of a real sparse design.
// A row stays in the first-level cache until it is done, and needs no second copy.
func (d *Design) addColumns(part, parts int) {
	a, n, index := d.stored.(*matrix.Sparse), d.Len(), d.gram.index
	sums := grow(&d.pass.shards[part].gram.row, n)
	for i := part; i < n; i += parts {
		if d.Rows() > d.sliceRows() {
			d.stop.Check()
		}
		clear(sums[:i+1])
		for _, e := range index.entries[index.start[i]:index.start[i+1]] {
			weight := 1.0
			if d.gram.weights != nil {
				weight = d.gram.weights[e.row]
			}
			if weight > 0 {
				a.AddOuterRow(sums, weight, int(e.row), int(e.place))
			}
		}
		copy(d.gram.dst[i*n:], sums[:i+1])
	}
}
