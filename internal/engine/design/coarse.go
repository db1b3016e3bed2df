package design

import (
	"math"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// A rounded copy repays its making only for a design that overflows the caches.
	// One in 16 bits serves dozens of passes, and repays it beyond the second-level cache.
	smallestRounded, smallestHalved = 8 << 20, 2 << 20
	// It is affordable only if it is far from filling the memory.
	largestCopy = 256 << 20
)

type (
	coarseKey struct{}
	roughKey  struct{}
)

// Coarse returns the design with its entries and its passes in float32, which take
// about half as long and count as d's; or d itself, where that would gain nothing.
// The copy is made once for all forks, and costs about three passes.
func (d *Design) Coarse() *Design {
	return d.rounded(coarseKey{}, 4, smallestRounded, func(exact *matrix.Dense[float64], _ squares) matrix.Stored {
		return matrix.InSingles(exact, d.cfg.Threads)
	})
}

// Rough is Coarse with entries of 16 bits, whose products are good to about 2e-4.
// Those bits hold few decades, so the rows and the columns must be about equally long.
func (d *Design) Rough() *Design {
	switch {
	case d.cfg.Units > 1:
		return d
	case d.Any(!kernel.Vectorised()):
		return d.Coarse() // plain Go has no quick way to widen 16 bits
	}
	return d.rounded(roughKey{}, 2, smallestHalved, func(exact *matrix.Dense[float64], s squares) matrix.Stored {
		return matrix.InHalves(exact, math.Sqrt(kernel.MaxAbs(s.rows)), d.cfg.Threads)
	})
}

func (d *Design) rounded(key any, entryBytes, smallest int, round func(*matrix.Dense[float64], squares) matrix.Stored) *Design {
	if d.stored == nil {
		return d
	}
	lengths := d.squares()
	copied := d.With(1, 1).Shared(key, func() any {
		exact, ok := d.stored.(*matrix.Dense[float64])
		unfit := !ok || 8*len(exact.Data) < smallest || entryBytes*len(exact.Data) > largestCopy ||
			!limits.Affords(float64(entryBytes*len(exact.Data)))
		for _, square := range lengths.columns {
			unfit = unfit || square != 0 && (square < 1e-20 || square > 1e20)
		}
		if d.Any(unfit) {
			return (*source)(nil)
		}
		s := &source{op: d.op, shape: d.shape, stored: round(exact, lengths), ranks: d.ranks, peers: d.peers, firstRow: d.firstRow, totalRows: d.totalRows}
		s.newDesign(Config{}, nil, nil).Shared(squaresKey{}, func() any { return lengths })
		return s
	}).(*source)
	if copied == nil {
		return d
	}
	return copied.newDesign(d.cfg, d.passes, d.stop)
}
