package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// interior is a primal-dual interior-point method, with Mehrotra's predictor and
// corrector and Gondzio's further correctors. A step costs one N x N normal
// matrix, and the number of steps depends little on noise or conditioning.
type interior struct {
	p      *problem.Reduced
	rows   *rowBarrier
	box    *boxBarrier
	budget pairs // what is left of the budget, and mu; empty if mu is fixed
	system *normalMatrix
	// shared are the pairs that every rank holds, and count the number of all.
	shared []*pairs
	count  float64

	x, move, gradient, zMove []float64
	muNext, stiffness        float64
	// outputs are the slices that a Newton step sets, and kept a copy of them.
	outputs, kept [][]float64
	// infeasibility is the share of the start's residuals that remains.
	infeasibility steps
	taken         int
	crawling      int
	residual      float64
	// firstCondition is that of the first normal matrix, whose weights are still even.
	firstCondition float64

	sums    [3]float64
	share   float64
	scratch []float64

	weigh, pull, follow, tried, expand design.RowFunc
}

const (
	maxInteriorSteps = 60
	maxCorrectors    = 2
	// boundaryShare is how much of the way to the boundary a step goes.
	boundaryShare = 0.995
	// startMargin is the first slack of an equation that holds, over the mean misfit.
	startMargin = 0.5
	// A misfit counts as at most wildMisfit times the typical observation.
	wildMisfit = 100
	// correctorReach is the share of a step that a corrector tries to add.
	correctorReach = 0.3
	// Conjugate gradients may leave residualPace of the method's residual, which is
	// between finestForcing and interiorForcing of a step's gradient.
	residualPace, finestForcing, interiorForcing = 0.3, 1e-9, 1e-2
	// Up to fewUnknowns they never go without a factor.
	fewUnknowns = 600
	// A normal matrix in float32 serves above roughResidual, if the first was better
	// than roughCondition. It saves nothing up to roughUnknowns.
	roughResidual, roughCondition, roughUnknowns = 1e-3, 1e3, 64
	// interiorRidge, relative to the natural curvature, lets redundant columns through.
	interiorRidge = 1e-13
)

// suitsInterior reports whether the link and the regulariser have the forms that the method needs.
func suitsInterior(p *problem.Reduced) bool {
	_, _, boxed := boxOf(p)
	return (p.Rows.Pieces != nil || p.Rows.Smooth != nil) && (len(p.Terms) == 0 || boxed)
}

func newInterior(p *problem.Reduced, start *Iterate, stop func() bool) *interior {
	n := p.A.Len()
	s := &interior{
		p: p, rows: newRowBarrier(p), system: newNormalMatrix(p), infeasibility: steps{1, 1}, residual: 1,
		x: start.X, move: make([]float64, n), gradient: make([]float64, n),
		zMove: make([]float64, len(start.U)), scratch: make([]float64, len(start.U)),
	}
	s.begin(start.Mu)
	s.system.terms, s.system.thinned, s.system.stop = s.box, thinningPays(p.A), stop
	s.shared = []*pairs{&s.box.pairs, &s.budget}
	s.count = s.sum((*pairs).used)
	s.outputs = [][]float64{s.move, s.zMove}
	s.each(func(q *pairs) { s.outputs = append(s.outputs, q.slackNext, q.multNext) })
	for _, output := range s.outputs {
		s.kept = append(s.kept, make([]float64, len(output)))
	}
	s.bindRowFuncs()
	return s
}

// begin sets the pairs near the central path, as far from the boundary as x is from fitting.
func (s *interior) begin(mu float64) {
	p, rows := s.p, s.rows
	p.A.Apply(rows.z, s.x)
	misfit := p.Total(func(m int) float64 { return min(p.Price[m]*math.Abs(rows.expand(m)), wildMisfit*p.YScale) }) / p.Count
	margin := startMargin * max(misfit, 1e-4*p.YScale)
	switch {
	case p.Multiplier > 0:
		mu = p.Multiplier
	case mu == 0:
		mu = p.DualScale * p.XScale / (p.Count * p.YScale)
	}
	for m := range p.A.Rows() {
		if !s.p.Absent(m) {
			rows.begin(m, mu*p.Price[m], margin/p.Price[m])
		}
	}
	if s.muNext = mu; rows.soft && p.Multiplier == 0 {
		s.budget = newPairs(1)
		s.budget.slack[0], s.budget.mult[0] = margin, mu
	}
	s.box = newBoxBarrier(p, s.x, mu*margin, margin/p.YScale)
}

func (s *interior) bindRowFuncs() {
	rows, w := s.rows, s.rows.width
	s.expand = rows.expandAll
	s.weigh = func(lo, hi int, pull, sums []float64) {
		clear(pull)
		for m := lo; m < hi; m++ {
			if !s.p.Absent(m) {
				sums[0] += rows.weigh(m, s.system.weights[m*w*w:(m+1)*w*w], pull[(m-lo)*w:(m-lo+1)*w], s.scratch[m*w:(m+1)*w])
			}
		}
	}
	respond := func(lo, hi int, dz, sums []float64) {
		for m := lo; m < hi; m++ {
			if !s.p.Absent(m) {
				sums[0] += rows.respond(m, dz[(m-lo)*w:(m-lo+1)*w], s.muNext)
			}
		}
	}
	s.pull = func(lo, hi int, u, sums []float64) {
		clear(u)
		respond(lo, hi, u, sums)
	}
	s.follow = func(lo, hi int, dz, sums []float64) {
		copy(s.zMove[lo*w:], dz)
		respond(lo, hi, dz, sums)
	}
	s.tried = func(lo, hi int, z, sums []float64) {
		copy(z, rows.z[lo*w:hi*w])
		kernel.Axpy(z, s.share, s.zMove[lo*w:hi*w])
		for m := lo; m < hi; m++ {
			if !s.p.Absent(m) {
				linear := rows.values[m] + s.share*dot(rows.slope(m, 0), s.zMove[m*w:])
				sums[0] += s.p.Price[m] * (s.p.Link.Value(z[(m-lo)*w:(m-lo+1)*w]) - linear)
				sums[1] += s.p.Price[m] * (rows.slack[m*rows.stride] + math.Abs(rows.values[m]-s.p.Rows.Y[m]))
			}
		}
	}
}

func (s *interior) each(f func(*pairs)) {
	f(&s.rows.pairs)
	for _, q := range s.shared {
		f(q)
	}
}

// sum adds f over the pairs of all ranks.
func (s *interior) sum(f func(*pairs) float64) float64 {
	s.sums[0] = f(&s.rows.pairs)
	s.p.A.Sum(s.sums[:1])
	for _, q := range s.shared {
		s.sums[0] += f(q)
	}
	return s.sums[0]
}

func (s *interior) gapAt(at steps) float64 {
	return s.sum(func(q *pairs) float64 { return q.gapAt(at) })
}

func (s *interior) mu() float64 {
	if len(s.budget.mult) > 0 {
		return s.budget.mult[0]
	}
	return s.p.Multiplier
}

func (*interior) Name() string { return "interior-point" }

func (s *interior) Step() (residual float64, milestone bool) {
	s.taken++
	s.weighAll()
	s.each(func(q *pairs) { clear(q.target) })
	at, gap := s.newtonStep(), s.gapAt(steps{})
	if s.crawling == maxInteriorSteps {
		return s.residual, true
	}
	if s.taken == 1 && s.system.held != noFactor {
		s.firstCondition = s.system.condition()
	}
	fall := s.gapAt(at) / gap
	tau := min(max(fall*fall*fall, 1e-4), 1) * gap / s.count
	// The second-order term of a step that is cut very short would mislead.
	trust := min(100*min(at.primal, at.dual), 1)
	s.each(func(q *pairs) { q.aim(tau, trust) })
	at = s.recentre(tau, s.newtonStep())
	s.advance(at)
	size := max(math.Abs(kernel.Dot(s.p.Anchor, s.x)), s.p.Multiplier*s.p.Count*s.p.YScale, 1e-4*s.p.DualScale*s.p.XScale)
	s.residual = max(s.gapAt(steps{})/size, 0.1*s.infeasibility.primal, 0.1*s.infeasibility.dual)
	// Near the end every step is worth a check, which costs far less.
	return s.residual, s.residual < 1e-3 || s.Spent()
}

// Spent reports that the method gets no further, as when there is no optimum.
func (s *interior) Spent() bool {
	return s.taken >= maxInteriorSteps || s.crawling >= 5 || !(s.residual > 1e-13*max(s.p.Detail, 1e-2)) || s.p.ScaledLength(s.x) > 1e9*s.p.XScale
}

// weighAll sets the normal matrix.
func (s *interior) weighAll() {
	p, coupling := s.p, s.system.coupling
	if len(s.budget.mult) == 0 {
		coupling = nil
	}
	p.A.Pass(coupling, s.sums[:1], nil, s.weigh)
	if s.stiffness = 0; coupling != nil {
		s.stiffness = s.sums[0] + s.budget.slack[0]/s.budget.mult[0]
	}
	s.box.weigh()
	s.system.renew(s.stiffness, interiorRidge*p.DualScale/p.XScale)
	s.system.rough = p.A.Len() > roughUnknowns && s.residual > roughResidual && s.taken > 1 && s.firstCondition < roughCondition
	// The weights only spread further, and each step takes about twice the products of the last.
	if s.system.matrix == nil && p.A.Len() > fewUnknowns {
		allowance := productsPerFactor(p.A)
		if s.taken > 1 && s.system.products < allowance/2 {
			allowance = 0
		}
		s.system.products = allowance
	}
}

// newtonStep sets the step toward the pairs' targets, and returns how much of it may be taken.
func (s *interior) newtonStep() steps {
	p := s.p
	p.A.CheckStop()
	s.muNext = s.mu()
	p.A.Pass(s.gradient, s.sums[:1], nil, s.pull)
	clear(s.move)
	s.box.respond(s.gradient, s.x, s.move)
	overdraft := 0.0
	if s.stiffness > 0 {
		s.budget.setNext(0, s.muNext)
		overdraft = s.sums[0] + s.budget.slackNext[0] - p.Spare
		kernel.Axpy(s.gradient, overdraft/s.stiffness, s.system.coupling)
	}
	kernel.Axpy(s.gradient, -1, p.Anchor)
	p.ZeroFixed(s.gradient)
	// What a solve leaves of the gradient is the next dual residual, which must keep pace with the gap.
	forcing := min(max(residualPace*s.residual*p.DualScale/p.ScaledNorm(s.gradient), finestForcing), interiorForcing)
	if !s.system.solve(s.move, s.gradient, forcing) {
		s.crawling = maxInteriorSteps
	}
	if s.stiffness > 0 {
		s.muNext += (overdraft + kernel.Dot(s.system.coupling, s.move)) / s.stiffness
		s.budget.setNext(0, s.muNext)
	}
	p.A.Pass(nil, s.sums[:1], s.move, s.follow)
	s.box.respond(s.gradient, s.x, s.move)

	falls := s.sums[:2]
	clear(falls)
	s.each(func(q *pairs) {
		falls[0] = max(falls[0], steepestFall(q.slack, q.slackNext))
		falls[1] = max(falls[1], steepestFall(q.mult, q.multNext))
	})
	p.A.Max(falls)
	return steps{min(boundaryShare/falls[0], 1), min(boundaryShare/falls[1], 1)}
}

// recentre corrects the step for as long as that lets more of it be taken.
func (s *interior) recentre(tau float64, at steps) steps {
	for range maxCorrectors {
		// Without a factor a corrector costs as much as a step.
		if at.primal+at.dual > 1.8 || s.system.held == noFactor {
			break
		}
		for i, output := range s.outputs {
			copy(s.kept[i], output)
		}
		wanted := steps{min(at.primal+correctorReach, 1), min(at.dual+correctorReach, 1)}
		s.each(func(q *pairs) { q.recentre(tau, wanted) })
		further := s.newtonStep()
		if !(further.primal+further.dual > at.primal+at.dual+0.02) {
			for i, output := range s.outputs {
				copy(output, s.kept[i])
			}
			break
		}
		at = further
	}
	return at
}

func (s *interior) advance(at steps) {
	if s.rows.smooth != nil {
		share := s.trusted(min(at.primal, at.dual))
		at = steps{share, share}
	}
	if s.crawling++; min(at.primal, at.dual) > 0.03 {
		s.crawling = 0
	}
	kernel.Axpy(s.x, at.primal, s.move)
	kernel.Axpy(s.rows.z, at.primal, s.zMove)
	s.each(func(q *pairs) { q.advance(at) })
	s.p.A.Pass(nil, nil, nil, s.expand)
	s.infeasibility = steps{s.infeasibility.primal * (1 - at.primal), s.infeasibility.dual * (1 - at.dual)}
}

// trusted shortens a step until the link's curvature adds little to the residuals.
func (s *interior) trusted(share float64) float64 {
	for range 60 {
		s.share = share
		if s.p.A.Pass(nil, s.sums[:2], nil, s.tried); s.sums[0] <= s.sums[1] {
			break
		}
		share /= 2
	}
	return share
}

func (s *interior) Certify(c *cert.Certificate) {
	copy(c.X, s.x)
	s.box.sharpen(c.X)
	s.p.ToGiven(c.X)
	s.rows.certify(c, s.mu())
	for _, w := range c.Terms {
		s.box.multiplier(w)
	}
}

func (s *interior) Iterate() *Iterate {
	w := s.rows.width
	it := &Iterate{X: slices.Clone(s.x), U: make([]float64, len(s.zMove)), Mu: s.mu()}
	for m := range s.p.A.Rows() {
		s.rows.multiplier(m, it.U[m*w:(m+1)*w])
	}
	for range s.p.Terms {
		it.W = append(it.W, make([]float64, len(s.x)))
		s.box.multiplier(it.W[0])
	}
	return it
}
