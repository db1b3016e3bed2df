package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Iterate is a primal-dual point, from which any method can go on. Checkpoints store it.
type Iterate struct {
	X []float64 `checkpoint:"X"`
	// U holds the multipliers of the local equations, and W those of each term.
	U []float64   `checkpoint:"U"`
	W [][]float64 `checkpoint:"W"`
	// Mu is the multiplier of the budget.
	Mu float64 `checkpoint:"Mu"`
}

// StartAt returns the start for a program whose anchor is the mean gradient at x,
// or nil if x is. Equal multipliers explain that anchor, so where x meets the
// equations it is the answer.
func StartAt(p *problem.Program, x []float64) *Iterate {
	if x == nil {
		return nil
	}
	w, sum := p.A.Width(), make([]float64, len(x))
	start := &Iterate{X: x, U: make([]float64, p.A.Rows()*w)}
	p.A.Pass(sum, nil, x, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			if p.Kind(m) == problem.Measured {
				p.Link.Subgradient(start.U[m*w:(m+1)*w], z[(m-lo)*w:(m-lo+1)*w])
				kernel.Scale(start.U[m*w:(m+1)*w], p.Weight(m))
			}
		}
		copy(z, start.U[lo*w:hi*w])
	})
	p.ZeroFixed(sum)
	if length := kernel.Norm(sum); length > 0 {
		kernel.Scale(start.U, 1/length)
	}
	return start
}

// startFrom fills in what warm lacks, or has in the wrong size.
func startFrom(p *problem.Reduced, warm *Iterate) *Iterate {
	if warm == nil {
		warm = &Iterate{}
	}
	sized := func(v []float64, n int) []float64 {
		if len(v) == n && !math.IsNaN(kernel.MaxAbs(v)) {
			return slices.Clone(v)
		}
		return make([]float64, n)
	}
	start := &Iterate{X: sized(warm.X, p.A.Len()), U: sized(warm.U, p.A.Rows()*p.A.Width())}
	p.ZeroFixed(start.X)
	for j, term := range p.Terms {
		var w []float64
		if j < len(warm.W) {
			w = warm.W[j]
		}
		start.W = append(start.W, sized(w, term.Len(p.A.Len())))
	}
	if warm.Mu > 0 && !math.IsInf(warm.Mu, 1) {
		start.Mu = warm.Mu
	}
	return start
}

// scaledDistance is the distance from a to b in the scaled coordinates.
func scaledDistance(p *problem.Reduced, a, b []float64) float64 {
	sum := 0.0
	for i, unit := range p.Column {
		c := (a[i] - b[i]) / unit
		sum += c * c
	}
	return math.Sqrt(sum)
}

// leadsWithProx reports whether the prox of the first term can serve as the
// answer, which then has that term's exact zeros and signs.
func leadsWithProx(p *problem.Reduced) bool {
	return len(p.Terms) > 0 && p.Terms[0].SeesX() && (p.Fixed == nil || problem.KeepsZeros(p.Terms[0].Reg))
}

// answer sets x to the point v in the user's coordinates or, where that serves, to
// the first term's prox. A prox with one step for columns of very different
// lengths can stray further than its exact zeros are worth.
func answer(p *problem.Reduced, x, v []float64, terms []*termDual) {
	const strayed = 1e-7
	copy(x, v)
	if p.ToGiven(x); !leadsWithProx(p) {
		return
	}
	lead := terms[0]
	if lead.separable == nil && (p.Balanced || p.Basis != nil) && !math.IsInf(lead.Reg.Value(x), 1) &&
		scaledDistance(p, v, p.FromGiven(slices.Clone(lead.point))) > strayed*p.ScaledLength(v) {
		return
	}
	copy(x, lead.point)
	p.ZeroFixed(x)
}

// iterateOf returns the primal-dual point of a certificate.
func iterateOf(p *problem.Reduced, c *cert.Certificate) *Iterate {
	w, heaviest := p.A.Width(), []float64{0}
	it := &Iterate{X: p.FromGiven(slices.Clone(c.X)), U: make([]float64, len(c.Slopes)), W: c.Terms}
	for m, weight := range c.Weights {
		if weight > 0 {
			kernel.ScaleTo(it.U[m*w:], weight, c.Slopes[m*w:][:w])
			heaviest[0] = max(heaviest[0], weight/p.Share[m])
		}
	}
	p.A.Max(heaviest)
	it.Mu = heaviest[0]
	return startFrom(p, it)
}

// scaledAs returns p with the scales of an iterate, where it shows the likely ones
// to be off by more than a factor.
func scaledAs(p *problem.Reduced, it *Iterate, factor float64) *problem.Reduced {
	w, scaled := p.A.Width(), *p
	dual := math.Sqrt(p.Total(func(m int) float64 { return p.RowStep[m] * dot(it.U[m*w:][:w], it.U[m*w:]) }))
	if dual > 0 && factor*dual < p.DualScale {
		scaled.DualScale = dual
	}
	if length := p.ScaledLength(it.X); length > factor*p.XScale && length < math.Inf(1) {
		scaled.XScale = length
	}
	return &scaled
}

// snapshot copies out x and the multipliers that the last dual steps gave.
func snapshot(x []float64, rows *rowDual, terms []*termDual) *Iterate {
	it := &Iterate{X: slices.Clone(x), U: make([]float64, len(rows.v)), Mu: rows.mu}
	rows.store(it.U)
	for _, d := range terms {
		it.W = append(it.W, slices.Clone(d.next))
	}
	return it
}
