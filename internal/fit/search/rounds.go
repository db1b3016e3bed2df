package search

import (
	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// Reanchor runs the anchored rounds from a candidate, on its own equations.
func Reanchor(f *state.Fit, c *state.Candidate) (out objective.Outcome, err error) {
	if c.Model.Oracle != nil {
		out = f.Stage(reanchor.StageName, true, c.X, func() objective.Outcome { return reanchor.OracleRounds(c.Model, c.X) })
		c.Model, c.Converged, c.Anchored = c.Model.Near(c.X), out.Converged, true
		return out, nil
	}
	m, err := Convex(f, c.Model)
	if err != nil || f.Stopped() { // the splitting alone takes many passes
		return out, err
	}
	return Rounds(f, reanchor.New(m), c), nil
}

// Rounds is Reanchor on a splitting that several candidates share. Where a descent
// will follow, the rounds need only come close.
func Rounds(f *state.Fit, s *reanchor.Splitting, c *state.Candidate) objective.Outcome {
	options := reanchor.Options{Enough: 1e-3, MaxRounds: 100}
	if c.Far {
		options.Patience = 15 // far from the answer the rounds gain little for long, and then much
	}
	if f.ConvexOnly || s.HasCost() {
		options = reanchor.Options{Enough: f.Tol() / 100, Patience: 30, MaxRounds: 2000}
	}
	if s.HasCost() {
		s.Penalty = s.Absolute().PenaltyAt(c.X)
	}
	out := f.Stage(reanchor.StageName, true, c.X, func() objective.Outcome { return s.Rounds(c.X, options) })
	c.Converged, c.Anchored = out.Converged, true
	return out
}

// Convex states equations as the rounds take them: a radial link in amplitudes,
// and a generalised linear model through its transform.
func Convex(f *state.Fit, given *objective.Model) (*objective.Model, error) {
	m := given.With(noise.Squares)
	if f.ConvexOnly && m.Weights != nil {
		// The rounds take the root of a weight, and here they give the answer.
		m.Weights = floats.MulTo(make([]float64, len(m.Y)), m.Weights, m.Weights)
	}
	if m.Link.Traits().Radial {
		m.Y, m.Link = anchor.Amplitudes(&m.Equations), link.Abs()
		return m, nil
	}
	convex, err := m.Convex()
	if err != nil {
		return nil, err
	}
	m.Equations, m.Wall = *convex, 0
	return m, nil
}
