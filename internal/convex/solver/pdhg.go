package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// pdhg is the restarted, reflected Halpern primal-dual hybrid gradient method.
// With g = A^T u + sum L^T w, one application of its operator T is
//
//	x+ = prox of tau Omega at x + tau (a - g),   then the dual steps at 2 x+ - x,
//
// and iteration k moves to ((k+1) (2 T - I) + start)/(k+2). It needs only
// products with A, one pass an iteration unless a budget couples the rows.
type pdhg struct {
	p *problem.Reduced
	// a is p.A or, for the first iterations, a rounded copy with faster passes.
	a     *design.Design
	rows  *rowDual
	lead  *termDual // the term whose prox is the primal step, or nil
	terms []*termDual

	x, xNext, xStart, reflected []float64
	g, gNext, gStart            []float64
	u, uStart                   []float64
	wStart                      [][]float64
	tau                         []float64

	// The steps are tau = step/weight and sigma = step*weight, in scaled coordinates.
	step, weight float64
	schedule     restartSchedule
	restartDue   bool
	residual     float64
	dualMove     float64 // squared, since the restart

	sums              [2]float64
	shiftRows, update design.RowFunc
	fused, storeNext  design.RowFunc
}

// A rounded design serves down to this residual, or for this many iterations.
const (
	coarseResidual   = 1e-5
	coarseIterations = 300
)

func newPDHG(p *problem.Reduced, a *design.Design, start *Iterate) *pdhg {
	n := p.A.Len()
	vector := func() []float64 { return make([]float64, n) }
	s := &pdhg{
		p: p, a: a, rows: newRowDual(p, start.Mu), residual: 1,
		x: start.X, xNext: vector(), xStart: vector(), reflected: vector(),
		g: vector(), gNext: vector(), gStart: vector(), tau: vector(),
		u: start.U, uStart: make([]float64, len(start.U)),
		weight: p.DualScale / p.XScale,
	}
	if kernel.MaxAbs(s.u) > 0 || p.A.Ranks().Size() > 1 {
		a.Adjoint(s.g, s.u)
	}
	for j, term := range p.Terms {
		d := newTermDual(p, term, start.W[j])
		// Without a step for each entry the prox would undo the column scaling.
		if j == 0 && leadsWithProx(p) && term.Map == nil && (d.separable != nil || !p.Balanced) {
			s.lead = d
			continue
		}
		d.addPull(s.g, d.w)
		s.terms, s.wStart = append(s.terms, d), append(s.wStart, slices.Clone(d.w))
	}
	squares := squaredNorm(p, a)
	for _, d := range s.terms {
		// Rows of unit length need not be orthogonal.
		if squares++; d.separable != nil && d.Map != nil {
			squares += float64(n)
		}
	}
	s.step = 1 / math.Sqrt(squares)
	s.bindRowFuncs()
	s.beginCycle()
	return s
}

func (s *pdhg) bindRowFuncs() {
	s.shiftRows = func(lo, hi int, z, _ []float64) { s.rows.shift(lo, hi, z, s.u) }
	s.update = func(lo, hi int, next, sums []float64) {
		u, start := s.rows.blocks(s.u, lo, hi), s.rows.blocks(s.uStart, lo, hi)
		s.rows.multipliers(lo, hi, next)
		sums[0] += s.rows.scaledSquares(lo, next, u)
		sums[1] += s.rows.scaledSquares(lo, next, start)
		s.schedule.halpern(u, next, start)
	}
	s.fused = func(lo, hi int, z, sums []float64) {
		s.shiftRows(lo, hi, z, sums)
		s.update(lo, hi, z, sums)
	}
	s.storeNext = func(lo, hi int, _, _ []float64) { s.rows.multipliers(lo, hi, s.rows.blocks(s.u, lo, hi)) }
}

func (*pdhg) Name() string { return "first-order" }

func (s *pdhg) Step() (residual float64, milestone bool) {
	if s.restartDue {
		s.restart()
	}
	s.primalStep()
	if s.rows.coupled() {
		s.a.Pass(nil, nil, s.reflected, s.shiftRows)
		s.rows.spendBudget(min(s.residual, 0.05))
		s.a.Pass(s.gNext, s.sums[:], nil, s.update)
	} else {
		s.a.Pass(s.gNext, s.sums[:], s.reflected, s.fused)
	}
	dualStep := s.sums[0]
	s.dualMove = s.sums[1]
	for j, d := range s.terms {
		d.Apply(d.v, s.reflected)
		d.update()
		d.addPull(s.gNext, d.next)
		dualStep += d.scaledSquares(d.w)
		s.dualMove += d.scaledSquares(s.wStart[j])
		s.schedule.halpern(d.w, d.next, s.wStart[j])
	}
	fixedPoint := s.fixedPointResidual(dualStep)
	s.schedule.halpern(s.x, s.xNext, s.xStart)
	s.schedule.halpern(s.g, s.gNext, s.gStart)
	s.restartDue = s.schedule.advance(fixedPoint)
	return s.residual, s.restartDue
}

func (s *pdhg) primalStep() {
	for i, x := range s.x {
		s.xNext[i] = x + s.tau[i]*(s.p.Anchor[i]-s.g[i])
	}
	s.p.ZeroFixed(s.xNext)
	if s.lead != nil {
		copy(s.lead.v, s.xNext)
		s.lead.split()
		copy(s.xNext, s.lead.point)
	}
	for i, x := range s.x {
		s.reflected[i] = 2*s.xNext[i] - x
	}
}

// fixedPointResidual is the length of T - I in the norm in which T is firmly
// non-expansive. It also sets the relative residual.
func (s *pdhg) fixedPointResidual(dualSquares float64) float64 {
	primal, cross := 0.0, 0.0
	for i, x := range s.x {
		move := s.xNext[i] - x
		primal += move * move / s.tau[i]
		cross += move * (s.gNext[i] - s.g[i])
	}
	dual := dualSquares / s.rows.sigma
	squared := primal + dual - 2*cross
	if squared < -1e-3*(primal+dual) {
		// That norm exists only for steps short enough, so the norm of A was underestimated.
		s.step *= 0.8
		s.schedule.force()
	}
	s.residual = math.Sqrt(primal*s.weight/s.step)/s.p.DualScale + math.Sqrt(dual/s.rows.sigma)/s.p.XScale
	return math.Sqrt(math.Abs(squared))
}

// restart goes on from the last value of T, and moves the weight halfway, in
// logs, to the ratio of the distances that the dual and the primal have covered.
func (s *pdhg) restart() {
	s.a.Pass(nil, nil, nil, s.storeNext)
	for _, d := range s.terms {
		copy(d.w, d.next)
	}
	copy(s.x, s.xNext)
	copy(s.g, s.gNext)
	if s.a != s.p.A && (s.residual < coarseResidual || s.schedule.total > coarseIterations) {
		s.a = s.p.A
		s.a.Adjoint(s.g, s.u)
		for _, d := range s.terms {
			d.addPull(s.g, d.w)
		}
	}
	primalMove, dualMove := scaledDistance(s.p, s.x, s.xStart), math.Sqrt(s.dualMove)
	natural := s.p.DualScale / s.p.XScale
	switch {
	case primalMove > 0 && dualMove > 0:
		s.weight *= math.Sqrt(min(max(dualMove/primalMove/s.weight, 1e-2), 1e2))
	case primalMove > 0:
		s.weight /= 2
	case dualMove > 0:
		s.weight *= 2
	}
	s.weight = min(max(s.weight, 1e-12*natural), 1e12*natural)
	s.beginCycle()
}

func (s *pdhg) beginCycle() {
	copy(s.xStart, s.x)
	copy(s.gStart, s.g)
	copy(s.uStart, s.u)
	s.rows.sigma = s.step * s.weight
	for j, d := range s.terms {
		copy(s.wStart[j], d.w)
		d.setSigma(s.rows.sigma)
	}
	narrowest := slices.Min(s.p.Column)
	for i, unit := range s.p.Column {
		if s.lead != nil && s.lead.separable == nil {
			unit = narrowest
		}
		s.tau[i] = unit * unit * s.step / s.weight
	}
	if s.lead != nil {
		copy(s.lead.t, s.tau)
	}
	s.schedule.begin()
	s.restartDue = false
}

func (s *pdhg) Certify(c *cert.Certificate) {
	answer(s.p, c.X, s.xNext, s.allTerms())
	s.rows.certify(c)
	for j, d := range s.allTerms() {
		copy(c.Terms[j], d.next)
	}
}

func (s *pdhg) allTerms() []*termDual {
	if s.lead == nil {
		return s.terms
	}
	return append([]*termDual{s.lead}, s.terms...)
}

func (s *pdhg) Iterate() *Iterate { return snapshot(s.xNext, s.rows, s.allTerms()) }

type normKey struct{ scaling *problem.Scaling }

// squaredNorm bounds that of the scaled design. Lanczos approaches it from below.
func squaredNorm(p *problem.Reduced, a *design.Design) float64 {
	if p.A.Diagonal() && !p.Balanced {
		return 1
	}
	return p.A.Shared(normKey{p.Scaling}, func() any {
		x, w := make([]float64, p.A.Len()), p.A.Width()
		top := linalg.TopEigen(func(dst, v []float64) {
			for i, unit := range p.Column {
				x[i] = unit * v[i]
			}
			a.Pass(dst, nil, x, func(lo, _ int, z, _ []float64) {
				for i := range z {
					z[i] /= p.RowStep[lo+i/w]
				}
			})
			for i, unit := range p.Column {
				dst[i] *= unit
			}
		}, len(x), 1, linalg.EigenOptions{Tol: 1e-2, MaxIter: 6})
		return max(1.08*top.Values[0], 1)
	}).(float64)
}
