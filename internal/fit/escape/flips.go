package escape

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// flipSigns tries the best estimate with one large entry negated. Where few rows
// involve an entry, its other sign is a rival that no start from afar would find.
func (a *attempt) flipSigns() {
	// An entry below notable times the length of x cannot make a large error. At most a hundred are above it.
	const notable, tries = 0.1, 3
	best := a.best()
	m := best.Sound()
	if m.Oracle == nil && !m.Link.Traits().Radial || m.A.IsComplex() || m.NonNeg || !m.A.HasRows() || a.Stopped() {
		return
	}
	type flip struct {
		x    []float64
		loss float64
	}
	var flips []flip
	least := notable * kernel.Norm(best.X)
	for j, entry := range best.X {
		if math.Abs(entry) > least {
			x := slices.Clone(best.X)
			x[j] = -entry
			flips = append(flips, flip{x, m.Value(x)})
		}
	}
	slices.SortStableFunc(flips, func(p, q flip) int { return cmp.Compare(p.loss, q.loss) })
	for _, f := range flips[:min(tries, len(flips))] {
		a.settle(a.at(f.x), func(i int) float64 { return best.Gross[i] }, true)
	}
}
