// Package reanchor improves a rough estimate by a sequence of anchored programs,
// and searches for a better estimate where they stall.
//
// Both methods alternate between the equations, row by row, and the range of
// the design, through a factor of its Gram matrix. So neither sees how the
// columns are scaled or correlated.
package reanchor

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Splitting is a model with the work that its rounds and searches share.
type Splitting struct {
	// Model has a convex link. Its loss is not used.
	*objective.Model
	Metric *objective.Metric
	// Found, if positive, is the relative gap at which a search ends.
	Found float64

	// prior is nil if the model has no terms. Otherwise x gets a copy that obeys
	// them, tied to x with the weights prior.Scale.
	prior       *objective.Prior
	state       []float64 // one block a row
	force, step []float64
}

// projectionTol is the accuracy of a projection by conjugate gradients. Each
// projection mends the error of the last.
const projectionTol = 0.1

// New factors the model's design, or takes the factor from an earlier call.
func New(m *objective.Model) *Splitting {
	s := &Splitting{Model: m, force: make([]float64, m.A.Len()), step: make([]float64, m.A.Len())}
	if len(m.Terms) == 0 {
		s.Metric = m.Whitening(nil)
		return s
	}
	s.prior = m.NewPrior()
	s.Metric = m.Whitening(s.prior.Scale)
	return s
}

// Absolute returns the model whose loss the rounds lower. The splitting's weights
// multiply squares, so that loss takes their roots.
func (s *Splitting) Absolute() *objective.Model {
	m := s.With(loss.Loss{Kind: loss.Laplace})
	m.Weights = slices.Clone(s.Weights)
	for i, weight := range m.Weights {
		m.Weights[i] = math.Sqrt(weight)
	}
	return m
}

// clearState returns a zero for each component of A x.
func (s *Splitting) clearState() []float64 {
	if s.state == nil {
		s.state = make([]float64, s.A.Rows()*s.A.Width())
	}
	clear(s.state)
	return s.state
}

// yield moves x by G^-1 force.
func (s *Splitting) yield(x []float64) {
	s.Metric.Solve(s.step, s.force, projectionTol)
	kernel.Axpy(x, 1, s.step)
}
