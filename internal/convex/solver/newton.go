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

// newton is the proximal method of multipliers. Each round minimises the
// augmented Lagrangian, whose gradient is
//
//	-a + A^T u+(x) + sum L^T w+(x) + rho (x - centre),
//
// by semismooth Newton steps on the N x N normal matrix, and then accepts u+ and
// w+. Its cost depends little on noise or conditioning.
type newton struct {
	p      *problem.Reduced
	rows   *rowDual
	terms  termDuals
	system *normalMatrix

	x, centre, gradient, direction []float64
	z, zDirection, u, scratch      []float64
	images, imageDirections        [][]float64

	// stiffness is sigma, and the inverse of rho, over their natural sizes.
	stiffness, stiffest float64
	rho, tol            float64
	innerSteps          int
	lastGradient        float64
	roundDone           bool
	// pinned keeps the centre and rho as they start, which adds rho |x|^2 / 2 to the program.
	pinned bool
	// forcing is the share of the gradient that conjugate gradients may leave, and
	// muTolerance that of the secant step before the last, so mu ends near rounding.
	forcing, muTolerance float64

	alpha                  float64
	sums                   [1]float64
	shiftRows, pull, slope design.RowFunc
	weighRows              design.RowFunc
	descent                func(alpha float64) float64
}

const (
	maxInnerSteps  = 40
	firstStiffness = 10
	// slopeLeft is the share of its first slope at which a line search ends.
	slopeLeft = 0.2
	// A line search that takes more than lineSteps is lost in rounding.
	lineSteps = 40
)

func newNewton(p *problem.Reduced, start *Iterate, tol float64) *newton {
	s := prepareNewton(p, start, tol)
	s.setStiffness(firstStiffness)
	s.beginRound()
	return s
}

// prepareNewton leaves the stiffness to be set, and the first round to be begun.
func prepareNewton(p *problem.Reduced, start *Iterate, tol float64) *newton {
	n := p.A.Len()
	s := &newton{
		p: p, rows: newRowDual(p, start.Mu), system: newNormalMatrix(p), tol: tol, forcing: 0.03, muTolerance: 1e-7,
		x: start.X, centre: slices.Clone(start.X), gradient: make([]float64, n), direction: make([]float64, n),
		u: start.U, z: make([]float64, len(start.U)), zDirection: make([]float64, len(start.U)),
		scratch: make([]float64, 3*len(start.U)),
		// Rounding in z reaches the multipliers magnified by the stiffness.
		stiffest: min(max(tol*1e14, 1e4), 1e9),
	}
	for j, term := range p.Terms {
		d := newTermDual(p, term, start.W[j])
		s.terms = append(s.terms, d)
		s.images = append(s.images, make([]float64, len(d.v)))
		s.imageDirections = append(s.imageDirections, make([]float64, len(d.v)))
	}
	if s.system.terms = s.terms; !canFactor(p.A) {
		s.system.products = math.MaxInt
	}
	s.bindRowFuncs()
	return s
}

func (s *newton) bindRowFuncs() {
	s.shiftRows = func(lo, hi int, z, _ []float64) {
		copy(z, s.rows.blocks(s.z, lo, hi))
		kernel.Axpy(z, s.alpha, s.rows.blocks(s.zDirection, lo, hi))
		s.rows.shift(lo, hi, z, s.u)
	}
	s.pull = func(lo, hi int, next, sums []float64) {
		s.rows.multipliers(lo, hi, next)
		sums[0] += s.rows.scaledSquares(lo, next, s.rows.blocks(s.u, lo, hi))
	}
	s.slope = func(lo, hi int, next, sums []float64) {
		s.rows.multipliers(lo, hi, next)
		sums[0] += kernel.Dot(next, s.rows.blocks(s.zDirection, lo, hi))
	}
	s.descent, s.weighRows = s.descentAt, s.weigh
}

func (*newton) Name() string { return "newton" }

func (s *newton) Step() (residual float64, milestone bool) {
	if s.roundDone {
		s.nextRound()
	} else {
		s.findDirection()
		s.lineSearch()
		s.innerSteps++
	}
	gradient, movement := s.measure()
	stuck := s.innerSteps > 2 && gradient < s.tol && gradient > 0.9*s.lastGradient
	s.roundDone = gradient <= max(movement/2, 1e-3*s.tol) && s.innerSteps > 0 || stuck || s.innerSteps >= maxInnerSteps
	s.lastGradient = gradient
	return gradient + movement, s.roundDone
}

// measure sets the gradient. It returns its relative length, and the relative
// residual that would remain if the round ended with the gradient at zero.
func (s *newton) measure() (gradient, movement float64) {
	p := s.p
	p.A.Pass(s.gradient, s.sums[:], nil, s.pull)
	dualMove := s.sums[0]
	for _, d := range s.terms {
		d.addPull(s.gradient, d.next)
		dualMove += d.scaledSquares(d.w)
	}
	for i, unit := range p.Column {
		s.gradient[i] += s.rho*(s.x[i]-s.centre[i])/(unit*unit) - p.Anchor[i]
	}
	p.ZeroFixed(s.gradient)
	if movement = math.Sqrt(dualMove) / (s.rows.sigma * p.XScale); !s.pinned {
		movement += s.rho * scaledDistance(p, s.x, s.centre) / p.DualScale
	}
	return p.ScaledNorm(s.gradient) / p.DualScale, movement
}

// weigh sets each equation's derivative of u+ in z, and leaves in pull its
// derivative in mu. Only equations on or beyond their kink have any.
func (s *newton) weigh(lo, hi int, pull, sums []float64) {
	p, d, w := s.p, s.rows, s.p.Rows.Width
	point, scratch := s.scratch[lo*3*w:][:w], s.scratch[(lo*3+1)*w:][:2*w]
	for m := lo; m < hi; m++ {
		v, weight := d.blocks(d.v, m, m+1), s.system.weights[m*w*w:(m+1)*w*w]
		sigma := d.sigma / p.RowStep[m]
		t := d.mu / d.sigma * d.reach[m]
		step := p.Rows.Prox(m, point, v, t)
		rise, share := pull[(m-lo)*w:(m-lo+1)*w], p.Share[m]
		sums[0] += p.Rows.Curvature(weight, rise, point, v, step, t, scratch) * share * share / sigma
		for i := range rise {
			rise[i] *= share
		}
		for i := range weight {
			weight[i] *= sigma
		}
	}
}

func (s *newton) findDirection() {
	coupling, stiffness := s.system.coupling, 0.0
	if !s.rows.coupled() {
		coupling = nil
	}
	if s.p.A.Pass(coupling, s.sums[:], nil, s.weighRows); coupling != nil {
		stiffness = s.sums[0]
	}
	s.system.renew(stiffness, s.rho)
	s.system.solve(s.direction, s.gradient, s.forcing)
}

// moveDuals takes the dual steps at x + alpha direction.
func (s *newton) moveDuals(alpha float64) {
	s.alpha = alpha
	s.p.A.Pass(nil, nil, nil, s.shiftRows)
	s.rows.spendBudget(s.muTolerance)
	for j, d := range s.terms {
		copy(d.v, s.images[j])
		kernel.Axpy(d.v, alpha, s.imageDirections[j])
		d.update()
	}
}

// descentAt is minus the slope of the augmented Lagrangian along the direction.
// It needs no pass, since A times the direction is at hand.
func (s *newton) descentAt(alpha float64) float64 {
	s.moveDuals(alpha)
	s.p.A.Pass(nil, s.sums[:], nil, s.slope)
	slope := s.sums[0]
	for j, d := range s.terms {
		slope += kernel.Dot(d.next, s.imageDirections[j])
	}
	for i, c := range s.direction {
		unit := s.p.Column[i]
		slope += c * (s.rho*(s.x[i]+alpha*c-s.centre[i])/(unit*unit) - s.p.Anchor[i])
	}
	return -slope
}

func (s *newton) lineSearch() {
	descent := -kernel.Dot(s.gradient, s.direction)
	if !(descent > 0) {
		return
	}
	s.p.A.Apply(s.zDirection, s.direction)
	for j, d := range s.terms {
		d.Apply(s.imageDirections[j], s.direction)
	}
	root := hinge.Root{High: 1e3, AtLow: descent, Enough: slopeLeft * descent, Tolerance: 1e-4, Steps: lineSteps}
	alpha := root.Find(1, s.descent)
	kernel.Axpy(s.x, alpha, s.direction)
	kernel.Axpy(s.z, alpha, s.zDirection)
	for j := range s.terms {
		kernel.Axpy(s.images[j], alpha, s.imageDirections[j])
	}
}

// nextRound accepts the multipliers, and stiffens the more the easier the round was.
func (s *newton) nextRound() {
	s.rows.store(s.u)
	for _, d := range s.terms {
		copy(d.w, d.next)
	}
	if !s.pinned {
		copy(s.centre, s.x)
	}
	switch {
	case s.innerSteps >= maxInnerSteps:
		s.setStiffness(s.stiffness / 2)
	case s.innerSteps <= 2:
		s.setStiffness(s.stiffness * 10)
	case s.innerSteps <= 10:
		s.setStiffness(s.stiffness * 5)
	default:
		s.setStiffness(s.stiffness * 2)
	}
	s.beginRound()
}

func (s *newton) setStiffness(stiffness float64) {
	s.stiffness = min(stiffness, s.stiffest*1e6)
	natural := s.p.DualScale / s.p.XScale
	s.rows.sigma, s.rho = natural*min(s.stiffness, s.stiffest), natural/(10*s.stiffness)
	if s.pinned {
		s.rho = natural
	}
	for _, d := range s.terms {
		d.setSigma(s.rows.sigma)
	}
}

func (s *newton) beginRound() {
	s.p.A.Apply(s.z, s.x)
	for j, d := range s.terms {
		d.Apply(s.images[j], s.x)
	}
	s.innerSteps = 0
	s.moveDuals(0)
}

func (s *newton) Certify(c *cert.Certificate) {
	answer(s.p, c.X, s.x, s.terms)
	s.rows.certify(c)
	for j, d := range s.terms {
		copy(c.Terms[j], d.next)
	}
}

func (s *newton) Iterate() *Iterate { return snapshot(s.x, s.rows, s.terms) }
