package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// tight serves a monotone link with no budget, when the anchor is a multiple of
// the summed gradients where the equations hold. Equal multipliers then prove any
// feasible point optimal that meets them all exactly, and meeting them is a linear
// system. Conjugate gradients solve it, or soon find that noise leaves it no solution.
type tight struct {
	p *problem.Reduced
	// slopes is 0 for an equation that does not fix its z, and share is the others' multiplier.
	slopes, rowWeights []float64
	share              float64

	x, gradient, direction, product []float64
	// pull is the squared scaled gradient, and misfit the squared residual of the system.
	pull, misfit, firstMisfit float64
	taken                     int
	weigh                     design.RowFunc
}

const (
	maxTightSteps = 50
	// A gradient this small beside the misfit shows noise, or conditioning that other methods handle better.
	tightStall = 1e-3
	// tightCaution covers the ratio of the error in x to the gradient.
	tightCaution = 30
)

// newTight returns nil for a program that the method does not suit.
func newTight(p *problem.Reduced) *tight {
	if !p.Hard() || len(p.Terms) > 0 || !p.Rows.Monotone() {
		return nil
	}
	n, rows := p.A.Len(), p.A.Rows()
	s := &tight{
		p: p, slopes: make([]float64, rows), rowWeights: make([]float64, rows),
		x: make([]float64, n), gradient: make([]float64, n), direction: make([]float64, n), product: make([]float64, n),
	}
	edges := make([]float64, rows)
	for m, y := range p.Rows.Y {
		if y > p.Rows.Infimum && !math.IsInf(y, 1) {
			edges[m], s.slopes[m] = p.Rows.Edge(m)
			s.rowWeights[m] = 1 / p.RowStep[m]
		}
	}
	if !s.explainsAnchor() {
		return nil
	}
	s.misfit = p.Sum(func(m int, _ float64) float64 { return s.rowWeights[m] * edges[m] * edges[m] })
	for m := range edges {
		edges[m] *= s.rowWeights[m]
	}
	p.A.Adjoint(s.gradient, edges)
	s.turn()
	if s.firstMisfit = s.misfit; !(s.pull > 0) {
		return nil
	}
	s.weigh = func(lo, hi int, z, _ []float64) {
		for i, weight := range s.rowWeights[lo:hi] {
			z[i] *= weight
		}
	}
	return s
}

func (s *tight) explainsAnchor() bool {
	p, sum := s.p, s.product
	p.A.Adjoint(sum, s.slopes)
	p.ZeroFixed(sum)
	s.share = p.ScaledNorm(p.Anchor) / p.ScaledNorm(sum)
	kernel.Scale(sum, s.share)
	kernel.Axpy(sum, -1, p.Anchor)
	return p.ScaledNorm(sum) < 1e-10*p.ScaledNorm(p.Anchor)
}

// turn makes the next direction from the gradient.
func (s *tight) turn() {
	s.p.ZeroFixed(s.gradient)
	length, keep := s.p.ScaledNorm(s.gradient), 0.0
	if s.pull > 0 {
		keep = length * length / s.pull
	}
	s.pull = length * length
	for i, unit := range s.p.Column {
		s.direction[i] = unit*(unit*s.gradient[i]) + keep*s.direction[i]
	}
}

func (*tight) Name() string { return "conjugate-gradient" }

func (s *tight) Step() (residual float64, milestone bool) {
	s.taken++
	s.p.A.Pass(s.product, nil, s.direction, s.weigh)
	if curvature := kernel.Dot(s.direction, s.product); curvature > 0 {
		step := s.pull / curvature
		kernel.Axpy(s.x, step, s.direction)
		kernel.Axpy(s.gradient, -step, s.product)
		s.misfit -= step * s.pull
		s.turn()
	}
	return tightCaution * math.Sqrt(s.pull/s.firstMisfit), false
}

// Spent reports that another method must take over. The misfit is updated by
// subtraction, so rounding hides it once it is small.
func (s *tight) Spent() bool {
	stalled := s.misfit > 1e-12*s.firstMisfit && s.pull < tightStall*s.misfit
	return stalled || s.taken >= maxTightSteps
}

func (s *tight) Certify(c *cert.Certificate) {
	answer(s.p, c.X, s.x, nil)
	copy(c.Slopes, s.slopes)
	for m, weight := range s.rowWeights {
		if c.Weights[m] = 0; weight > 0 {
			c.Weights[m] = s.share
		}
	}
}

func (s *tight) Iterate() *Iterate {
	it := &Iterate{X: slices.Clone(s.x), U: slices.Clone(s.slopes)}
	kernel.Scale(it.U, s.share)
	return it
}
