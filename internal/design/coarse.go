package design

import (
	"github.com/anchored/anchored/internal/matrix"
	"github.com/anchored/anchored/internal/pages"
	"github.com/anchored/anchored/internal/parallel"
)

// A float32 copy repays its making only for a design that overflows the caches,
// and is affordable only for one that is far from filling the memory.
const smallestCoarse, largestCoarse = 24 << 20, 512 << 20

type coarseKey struct{}

// Coarse returns the design with its entries and its passes in float32, which take
// about half as long and count as d's; or d itself, where that would gain nothing.
// The copy is made once for all forks, and costs about five passes.
func (d *Design) Coarse() *Design {
	if d.stored == nil {
		return d
	}
	columns := d.squares().columns
	rounded := d.With(1, 1).Shared(coarseKey{}, func() any { return d.rounded(columns) }).(*source)
	if rounded == nil {
		return d
	}
	return rounded.newDesign(d.cfg, d.passes)
}

func (d *Design) rounded(columnSquares []float64) *source {
	exact, ok := d.stored.(*matrix.Dense[float64])
	unfit := !ok || 8*len(exact.Data) < smallestCoarse || 8*len(exact.Data) > largestCoarse
	for _, square := range columnSquares {
		unfit = unfit || square != 0 && (square < 1e-20 || square > 1e20)
	}
	if d.Any(unfit) {
		return nil
	}
	copied := &matrix.Dense[float32]{Shape: exact.Shape, Data: pages.Make[float32](len(exact.Data))}
	parallel.For(d.cfg.Threads, d.cfg.Threads, func(i int) {
		lo, hi := parallel.Split(len(exact.Data), d.cfg.Threads, i)
		dst := copied.Data[lo:hi]
		for j, v := range exact.Data[lo:hi] {
			dst[j] = float32(v)
		}
	})
	s := &source{op: copied, shape: d.shape, stored: matrix.Rounded{Dense: copied}, ranks: d.ranks, peers: d.peers, firstRow: d.firstRow, totalRows: d.totalRows}
	s.newDesign(Config{}, nil).Shared(squaresKey{}, func() any { return d.squares() })
	return s
}
