package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// A method that is within the tolerance leaves about that share of the anchor
// unexplained, and the checker allows only rounding. Mending moves the multipliers,
// and not the point, until they explain all of it. The cheapest way goes first.

const (
	mendingStage = "proof"
	// mendedShare is the share of the multipliers' length that mending aims to leave.
	mendedShare = 16 * exact.Epsilon
	// A refinement on a factor is repeated at most mostRefinements times.
	mostRefinements = 8
	// Newton's method takes at most mostMendingSteps, and mendingPatience without a gain.
	mostMendingSteps, mendingPatience = 60, 12
	// Its ridge starts at firstMendingRidge of the natural curvature.
	firstMendingRidge = 1e-7
	// Conjugate gradients leave mendingForcing of the residual in a step.
	mendingForcing = 1e-5
)

// Mend returns c with its multipliers moved as little as explains all of p's anchor,
// or as nearly as can be done.
func Mend(m *monitor.Monitor, p *problem.Reduced, c *cert.Certificate) *cert.Certificate {
	d := &driver{m: m, p: p, judged: p, tol: m.Tol, checker: cert.New(p, m.Tol), latest: c, residual: math.NaN()}
	d.report = d.checker.Optimal(c)
	mended, _ := d.mend()
	return mended
}

// mend returns the latest certificate with its multipliers mended, and its
// report, whose Bound is +Inf if that failed.
func (d *driver) mend() (*cert.Certificate, cert.Report) {
	if d.report.Unexplained <= 1 {
		return d.latest, d.report
	}
	d.excused = nil
	var ways []func(*cert.Certificate) cert.Report
	if method, ok := d.method.(*interior); ok && method.crawling < maxInteriorSteps {
		ways = append(ways, func(c *cert.Certificate) cert.Report {
			method.mend(c)
			return d.checker.Optimal(c)
		})
	} else if _, first := d.method.(*pdhg); first && d.p.Rows.Round() && d.failures == 0 && d.p.Count*float64(d.p.A.Width()) > 2*float64(d.p.A.Len()) {
		ways = append(ways, d.mendRound)
	}
	views := []*problem.Reduced{d.p}
	if d.p.Basis != d.judged.Basis {
		views = append(views, d.judged)
	} else if d.p.Given != nil && len(d.p.Terms) > 0 {
		views = append(views, d.p.Given)
	}
	// So slight a stiffness lets a multiplier move that the point, within the tolerance, would hold in place.
	for _, stiffness := range []float64{1, min(d.report.DualResidual, d.tol)} {
		for _, p := range views {
			ways = append(ways, func(c *cert.Certificate) cert.Report { return d.mendByNewton(p, c, stiffness) })
		}
	}
	for _, way := range ways {
		if !d.m.Tick(d.label+mendingStage, d.residual) {
			break
		}
		c := d.latest.Clone()
		if report := way(c); !math.IsInf(report.Bound, 1) {
			return c, report
		}
	}
	if d.excuse(d.latest); d.excused != nil && d.m.Stopped() == "" {
		return d.excused, d.checker.Excused(d.excused)
	}
	return d.latest, d.report
}

// unexplained sets r to what the terms' multipliers leave of the anchor, less the A^T u that r holds.
func unexplained(p *problem.Reduced, r []float64, c *cert.Certificate) {
	pulled := make([]float64, len(r))
	for j, term := range p.Terms {
		term.Adjoint(pulled, c.Terms[j])
		kernel.Axpy(r, 1, pulled)
	}
	for i, a := range p.Anchor {
		r[i] = a - r[i]
	}
	p.ZeroFixed(r)
}

// mend moves the multipliers as the last normal matrix says that they follow x
// and mu. The smaller one is, the less it moves, so all stay admissible.
func (s *interior) mend(c *cert.Certificate) {
	p, w, rows := s.p, s.p.A.Width(), s.rows
	r, move, muMove := s.gradient, make([]float64, len(s.x)), 0.0
	follow := func(lo, hi int, dz, sums []float64) {
		for m := lo; m < hi; m++ {
			block, follows, u := dz[(m-lo)*w:][:w], rows.follows[m*(w+1):], s.scratch[m*w:][:w]
			if p.Absent(m) {
				clear(block)
				continue
			}
			weight := c.Weights[m] + dot(block, follows) + follows[w]*muMove
			for i := range u {
				u[i] = c.Weights[m]*c.Slopes[m*w+i] + dot(block, s.system.weights[(m*w+i)*w:]) + follows[i]*rows.gives[m]*muMove
			}
			c.Weights[m] = weight
			for i, pull := range u {
				block[i], c.Slopes[m*w+i] = pull, pull/weight
				sums[0] += pull * pull * p.RowStep[m]
			}
		}
	}
	for last, step := math.Inf(1), 0; ; step++ {
		p.A.Pass(r, s.sums[:1], move, follow)
		unexplained(p, r, c)
		left := p.ScaledNorm(r)
		if left <= mendedShare*math.Sqrt(s.sums[0]) || !(left < last/2) || step == mostRefinements {
			return
		}
		last = left
		kernel.Scale(r, -1)
		if s.system.solve(move, r, mendingForcing); s.stiffness > 0 {
			muMove = kernel.Dot(s.system.coupling, move) / s.stiffness
		}
		for i, curvature := range s.box.curvature {
			c.Terms[0][i] += curvature * move[i]
		}
	}
}

// mendRound serves links that bound the length of a block, and so admit any
// multiplier. The least change that explains r is one least-squares problem on
// the design itself, which a diagonal A^T A solves at once.
func (d *driver) mendRound(c *cert.Certificate) cert.Report {
	p, w := d.p, d.p.A.Width()
	u := iterateOf(p, c).U
	vector := func() []float64 { return make([]float64, p.A.Len()) }
	r, scaled, move := vector(), vector(), vector()
	weigh := func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi && (p.Balanced || int(p.Count) < p.A.TotalRows()); m++ {
			if kernel.Scale(z[(m-lo)*w:][:w], 1/p.RowStep[m]); p.Absent(m) {
				clear(z[(m-lo)*w:][:w])
			}
		}
	}
	coarse := p.A.Coarse()
	cg := linalg.CG{MaxIter: 100, Stop: d.m.Stop, Apply: func(dst, v []float64) {
		coarse.Pass(dst, nil, unscale(p, move, v), weigh)
		unscale(p, dst, dst)
	}}
	squares := []float64{0}
	for round := 0; round < mostRefinements; round++ {
		p.A.Pass(r, squares, unscale(p, move, scaled), func(lo, hi int, z, sums []float64) {
			weigh(lo, hi, z, nil)
			kernel.Axpy(z, 1, u[lo*w:hi*w])
			copy(u[lo*w:], z)
			for i, pull := range z {
				sums[0] += pull * pull * p.RowStep[lo+i/w]
			}
		})
		unexplained(p, r, c)
		if cg.Tol = mendedShare * math.Sqrt(squares[0]) / p.ScaledNorm(r); !(cg.Tol < 0.5) {
			break
		}
		if clear(scaled); coarse != p.A {
			cg.Tol = max(cg.Tol, coarseForcing)
		}
		if _, converged := cg.Solve(scaled, unscale(p, r, r)); !converged {
			return d.report
		}
	}
	splitRound(p, c, u)
	return d.checker.Optimal(c)
}

// unscale sets dst to v times the columns' units, with the fixed entries at zero.
func unscale(p *problem.Reduced, dst, v []float64) []float64 {
	for i, unit := range p.Column {
		dst[i] = unit * v[i]
	}
	p.ZeroFixed(dst)
	return dst
}

// splitRound gives each multiplier the weight that prices it lowest: that of the
// link's slope at the equation's edge or, under a budget, no more than the heaviest so far.
func splitRound(p *problem.Reduced, c *cert.Certificate, u []float64) {
	w, mu := p.A.Width(), math.Inf(1)
	if !p.Hard() && p.Link.Traits().Degree != 1 {
		mu = iterateOf(p, c).Mu
	}
	for m := range c.Weights {
		block := u[m*w:][:w]
		length := math.Sqrt(dot(block, block))
		if c.Weights[m] = 0; length > 0 {
			_, slope := p.Rows.Edge(m)
			c.Weights[m] = min(length/max(slope, 1/heaviestStep), mu*p.Share[m])
			for i, pull := range block {
				c.Slopes[m*w+i] = pull / c.Weights[m]
			}
		}
	}
}

// mendByNewton minimises the augmented Lagrangian at c's multipliers, whose
// gradient is minus r. Every multiplier that it gives comes from a prox, and so
// is admissible. Its stiffness is mild, which keeps rounding in z out of them.
func (d *driver) mendByNewton(view *problem.Reduced, c *cert.Certificate, stiffness float64) cert.Report {
	start, point := iterateOf(view, c), slices.Clone(c.X)
	p := scaledAs(view, start, 1)
	s := prepareNewton(p, start, d.tol)
	s.muTolerance, s.system.stop = 1e-11, d.m.Stop
	if _, first := d.method.(*pdhg); first {
		s.system.products = productsPerFactor(p.A)
	}
	s.setStiffness(stiffness)
	s.rho = firstMendingRidge * s.rows.sigma
	s.beginRound()
	least, idle := math.Inf(1), 0
	for step := 0; step < mostMendingSteps && idle < mendingPatience; step++ {
		copy(s.centre, s.x)
		gradient, _ := s.measure()
		// The checker may allow more than is aimed at, so it is asked too when progress ends.
		if gradient < 8*mendedShare || !(gradient < least/2) {
			s.Certify(c)
			copy(c.X, point)
			if report := d.checker.Optimal(c); report.Unexplained <= 1 {
				return report
			}
			d.excuse(c)
		}
		if idle++; gradient < least/2 {
			least, idle = gradient, 0
		} else {
			s.rho = max(s.rho/30, exact.Epsilon*s.rows.sigma)
		}
		if !d.m.Tick(d.label+mendingStage, d.residual) {
			break
		}
		s.forcing = min(max(mendedShare/gradient, mendingForcing), 0.1)
		s.findDirection()
		s.lineSearch()
	}
	return d.report
}

// excuse keeps the first certificate that lacks only the last digits of the anchor.
func (d *driver) excuse(c *cert.Certificate) {
	if d.judged.Basis != nil && d.excused == nil && d.checker.Excused(c).Unexplained <= 1 {
		d.excused = c.Clone()
	}
}
