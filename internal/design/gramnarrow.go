package design

import (
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/matrix"
)

// narrowGram is the most columns for which packing a row costs more than it saves.
const narrowGram = 32

// isNarrow reports whether addNarrowRows suits the design.
func (d *Design) isNarrow() bool {
	_, dense := d.stored.(*matrix.Dense[float64])
	return dense && d.Width() == 1 && d.Len() <= narrowGram
}

// addNarrowRows multiplies a tile of weighted rows by the rows where they lie.
func (d *Design) addNarrowRows(sum []float64, s *shard, lo, hi int) {
	const tile = 64
	n, weights, data := d.Len(), d.gram.weights, d.stored.(*matrix.Dense[float64]).Data
	weighted := grow(&s.gram.mixed, tile*n)
	product := &s.gram.product
	*product = kernel.Product{Rows: n, Cols: n, Alpha: 1, C: sum, CRow: n, SRow: 1, SDepth: n, BDepth: n, BPanel: kernel.PanelWidth()}
	for ; lo < hi; lo += tile {
		product.Depth = min(tile, hi-lo)
		rows := data[lo*n:][:product.Depth*n]
		if product.S = rows; weights != nil {
			for m, weight := range weights[lo:][:product.Depth] {
				dst := weighted[m*n:][:n]
				for j, v := range rows[m*n:][:n] {
					dst[j] = weight * v
				}
			}
			product.S = weighted
		}
		kernel.Update(product, rows)
	}
}
