package design

import (
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/matrix"
)

// shortRow is the most reals in a row for which packing costs more than it saves.
const shortRow = 24

// addTiles multiplies a tile of rows, where it lies, by its weighted transpose.
func (d *Design) addTiles(sum []float64, s *shard, lo, hi int) {
	n, size, strip := d.Len(), d.Width()*d.Width(), kernel.PanelWidth()/3
	tile := tileReals / n
	p := kernel.Product{Alpha: 1, CRow: n, SRow: 1, SDepth: n, BDepth: n, BPanel: kernel.PanelWidth()}
	for ; lo < hi; lo += tile {
		p.Depth = min(tile, hi-lo)
		rows := matrix.ViewRows(s.stored, lo, lo+p.Depth, grow(&s.gram.block, p.Depth*n))
		weighted := rows
		if d.gram.weights != nil {
			weighted = grow(&s.gram.mixed, len(rows))
			weighRows(weighted, rows, n, d.gram.weights[lo*size:], size)
		}
		for i := 0; i < n; i += strip {
			p.Rows, p.Cols = min(strip, n-i), min(i+strip, n)
			p.C, p.S = sum[i*n:], weighted[i:]
			kernel.Update(&p, rows)
		}
	}
}

// weighRows scales each row of n reals by its weight. The weights are step apart.
func weighRows(dst, rows []float64, n int, weights []float64, step int) {
	dst = dst[:len(rows)]
	for j, at := 0, 0; j < len(rows); at += step {
		weight, end := weights[at], j+n
		if weight < 0 {
			weight = 0
		}
		for ; j+4 <= end; j += 4 {
			to, from := (*[4]float64)(dst[j:j+4:j+4]), (*[4]float64)(rows[j:j+4:j+4])
			to[0], to[1], to[2], to[3] = weight*from[0], weight*from[1], weight*from[2], weight*from[3]
		}
		for ; j < end; j++ {
			dst[j] = weight * rows[j]
		}
	}
}
