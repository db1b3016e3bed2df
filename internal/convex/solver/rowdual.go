package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// rowDual is the step on the equations' multipliers that both methods take:
//
//	v = z + u/sigma_m,   u+ = sigma_m (v - P(v)),   sigma_m = sigma/RowStep_m,
//
// where P projects on the set that the budget allows. P is the prox of
// mu (g - y)+ row by row, for the one mu that spends the budget exactly.
type rowDual struct {
	p     *problem.Reduced
	v     []float64
	sigma float64
	mu    float64
	// reach is each equation's prox step for mu = sigma.
	reach []float64

	// slope is that of the excess in mu/sigma, kept from the last search.
	slope    float64
	trial    float64
	total    [1]float64
	sumRows  design.RowFunc
	overdraw func(mu float64) float64
}

func newRowDual(p *problem.Reduced, mu float64) *rowDual {
	d := &rowDual{p: p, v: make([]float64, p.A.Rows()*p.A.Width()), mu: mu, reach: slices.Clone(p.RowStep)}
	for m, share := range p.Share {
		if share > 0 {
			d.reach[m] *= share
		}
	}
	switch {
	case p.Hard():
		d.mu = math.Inf(1)
	case p.Multiplier > 0:
		d.mu = p.Multiplier
	}
	d.sumRows = func(lo, hi int, z, sums []float64) {
		sums[0] += p.Rows.ExcessAfterProx(lo, z, d.blocks(d.v, lo, hi), d.trial/d.sigma, d.reach[lo:hi], p.Share[lo:hi])
	}
	d.overdraw = func(mu float64) float64 {
		d.trial = mu
		p.A.Pass(nil, d.total[:], nil, d.sumRows)
		return d.total[0] - p.Spare
	}
	return d
}

func (d *rowDual) blocks(all []float64, lo, hi int) []float64 {
	w := d.p.Rows.Width
	return all[lo*w : hi*w]
}

// coupled reports whether mu depends on all of v, so that it must be searched for.
func (d *rowDual) coupled() bool { return !d.p.Hard() && d.p.Multiplier == 0 }

// shift sets v from the blocks z of equations lo to hi, and from all of u.
func (d *rowDual) shift(lo, hi int, z, u []float64) {
	v, u := d.blocks(d.v, lo, hi), d.blocks(u, lo, hi)
	if !d.p.Balanced {
		copy(v, z)
		kernel.Axpy(v, 1/d.sigma, u)
		return
	}
	w := d.p.Rows.Width
	for i := range v {
		v[i] = z[i] + u[i]*d.p.RowStep[lo+i/w]/d.sigma
	}
}

// spendBudget finds mu for the present v, to a relative tolerance.
func (d *rowDual) spendBudget(tolerance float64) {
	if !d.coupled() {
		return
	}
	root := hinge.Root{High: math.Inf(1), AtLow: math.NaN(), Slope: d.slope / d.sigma, Tolerance: tolerance}
	if d.mu == 0 {
		if root.AtLow = d.overdraw(0); root.AtLow <= 0 {
			return
		}
		// At this mu a typical row moves by the share of y that is overdrawn.
		ySum := d.p.Count * d.p.YScale
		d.mu = d.sigma * (d.p.XScale / ySum) * d.p.XScale * min(root.AtLow/ySum, 1)
	}
	root.Find(d.mu, d.overdraw)
	d.mu, d.slope = root.Best, root.Slope*d.sigma
}

// multipliers sets u to u+ for equations lo to hi.
func (d *rowDual) multipliers(lo, hi int, u []float64) {
	v := d.blocks(d.v, lo, hi)
	d.p.Rows.ProxRange(lo, u, v, d.mu/d.sigma, d.reach[lo:hi])
	if !d.p.Balanced {
		for i, c := range v {
			u[i] = d.sigma * (c - u[i])
		}
		return
	}
	w := d.p.Rows.Width
	for i, c := range v {
		u[i] = d.sigma / d.p.RowStep[lo+i/w] * (c - u[i])
	}
}

// store sets all of u to u+.
func (d *rowDual) store(u []float64) {
	d.p.A.Pass(nil, nil, nil, func(lo, hi int, _, _ []float64) { d.multipliers(lo, hi, d.blocks(u, lo, hi)) })
}

// scaledSquares is the squared distance, in the scaled coordinates, between two
// sets of multipliers for the equations from lo on.
func (d *rowDual) scaledSquares(lo int, a, b []float64) float64 {
	sum := 0.0
	if !d.p.Balanced {
		for i, c := range a {
			sum += (c - b[i]) * (c - b[i])
		}
		return sum
	}
	w := d.p.Rows.Width
	for i, c := range a {
		sum += (c - b[i]) * (c - b[i]) * d.p.RowStep[lo+i/w]
	}
	return sum
}

// heaviestStep stands for the infinite step that pins a block to the link's minimum.
const heaviestStep = 1e80

// certify splits u+ into the weights and slopes that the checker takes.
func (d *rowDual) certify(c *cert.Certificate) {
	p, w := d.p, d.p.Rows.Width
	p.A.Pass(nil, nil, nil, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			v, point, slope := d.blocks(d.v, m, m+1), z[(m-lo)*w:(m-lo+1)*w], d.blocks(c.Slopes, m, m+1)
			s := min(p.Rows.Prox(m, point, v, d.mu/d.sigma*d.reach[m]), heaviestStep)
			if c.Weights[m] = s * d.sigma / p.RowStep[m]; s == 0 {
				continue
			}
			for i := range slope {
				slope[i] = (v[i] - point[i]) / s
			}
			if math.IsInf(p.Link.Conjugate(slope), 1) {
				d.mendSlope(m, slope, point)
			}
		}
	})
}

// mendSlope repairs a slope that a very short step has left with so much
// rounding that the link has none like it, by taking a long step instead.
func (d *rowDual) mendSlope(m int, slope, point []float64) {
	typical := d.p.XScale * math.Sqrt(d.p.RowStep[m]/d.p.Count)
	t := (kernel.Norm(point) + typical) / kernel.Norm(slope)
	if math.IsInf(t, 1) {
		d.p.Link.Subgradient(slope, point)
		return
	}
	for i, z := range point {
		slope[i] = z + t*slope[i]
	}
	d.p.Link.Prox(point, slope, t)
	for i, z := range point {
		slope[i] = (slope[i] - z) / t
	}
}
