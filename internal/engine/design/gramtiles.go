package design

import (
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// shortRow is the most reals in a row for which packing costs more than it saves.
const shortRow = 64

// leastDepth rows repay reading and writing the sum once.
const leastDepth = 32

// addTiles multiplies a tile of rows, where it lies, by its weighted transpose.
func (d *Design) addTiles(sum []float64, s *shard, lo, hi int) {
	n, size, strip := d.Len(), d.Width()*d.Width(), kernel.PanelWidth()/3
	tile := max(tileReals/n, leastDepth)
	p := kernel.Product{Alpha: 1, CRow: n, SRow: 1, SDepth: n, BDepth: n, BPanel: kernel.PanelWidth()}
	for ; lo < hi; lo += tile {
		p.Depth = min(tile, hi-lo)
		rows := matrix.ViewRows(s.stored, lo, lo+p.Depth, grow(&s.gram.block, p.Depth*n))
		weighted := rows
		if d.gram.weights != nil {
			weighted = grow(&s.gram.mixed, len(rows))
			kernel.ScaleRows(weighted, rows, n, d.gram.weights[lo*size:], size)
		}
		for i := 0; i < n; i += strip {
			p.Rows, p.Cols = min(strip, n-i), min(i+strip, n)
			p.C, p.S = sum[i*n:], weighted[i:]
			kernel.Update(&p, rows)
		}
	}
}
