package cert

import (
	"math"
)

// rowSums are totals over the equations. Observations are those of the reduced
// program, so the excess leaves out its Floor.
type rowSums struct {
	excess, misfit float64
	// dual is the sum of l (y + g*(s)).
	dual float64
	// cutViolation sums how far each z_m lies beyond its cut <l s, z> <= l (y + g*(s)).
	cutViolation float64
	// dualSquares is the squared length of the scaled multipliers l s.
	dualSquares float64
	// heaviest is the largest weight, or +Inf if any is not admissible.
	heaviest float64
}

// sumRows makes one pass, and leaves a - A^T (l s) in the residual.
func (k *Checker) sumRows(c *Certificate) rowSums {
	p, w := k.p, k.p.A.Width()
	var totals [5]float64
	p.A.Pass(k.residual, totals[:], c.X, func(lo, hi int, z, sums []float64) {
		for m := lo; m < hi; m++ {
			block, y, weight := z[(m-lo)*w:(m-lo+1)*w], p.Rows.Y[m], c.Weights[m]
			if !math.IsInf(y, 1) {
				miss := p.Link.Value(block) - y
				sums[0] += max(miss, 0)
				sums[1] += math.Abs(miss)
			}
			if weight == 0 {
				clear(block)
				continue
			}
			slope := c.Slopes[m*w : (m+1)*w]
			cut, reached := weight*(y+p.Link.Conjugate(slope)), 0.0
			for i, s := range slope {
				u := weight * s
				reached += u * block[i]
				sums[4] += u * u * p.RowStep[m]
				block[i] = u
			}
			sums[2] += cut
			sums[3] += max(reached-cut, 0)
		}
	})
	for i, a := range p.Anchor {
		k.residual[i] = a - k.residual[i]
	}
	heaviest := []float64{0}
	for _, weight := range c.Weights {
		if !(weight >= 0) {
			weight = math.Inf(1)
		}
		heaviest[0] = max(heaviest[0], weight)
	}
	p.A.Max(heaviest)
	if math.IsInf(heaviest[0], 1) {
		totals[2] = math.Inf(1)
	}
	return rowSums{totals[0], totals[1], totals[2], totals[3], totals[4], heaviest[0]}
}
