package search

import (
	"cmp"

	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
)

// rescue lets the anchored rounds follow a descent that has left residuals which
// no noise explains. Gross errors pull a descent far off, and the rounds resist them.
func rescue(f *state.Fit, c *state.Candidate) (*state.Candidate, error) {
	if c.Exact || c.Anchored || !f.IsRobust() || f.Stopped() {
		return c, nil
	}
	residuals := noise.Sample(c)
	if noise.Explains(f, c, residuals) {
		return c, nil
	}
	next, err := Challenge(f, c, residuals, nil)
	return cmp.Or(next, c), err
}

// Challenge runs the rounds on the equations of c, which has those residuals, from a fresh start
// or else from c. It returns their answer if the typical row fits far better there, and otherwise nil.
func Challenge(f *state.Fit, c *state.Candidate, residuals *loss.Sample, fresh []float64) (*state.Candidate, error) {
	// The rounds lower the typical residual of any fit a little, by meeting some equations exactly.
	// No failed search comes near a fit that is decisively better than a minimum.
	const worthwhile, decisive = 0.7, 0.25
	next := c.Clone()
	if next.Model.Terms = problem.Constraints(c.Model.Terms, len(c.X)); fresh != nil {
		next.X, next.Far = fresh, true
	}
	out, err := Reanchor(f, next)
	if err != nil {
		return nil, err
	}
	shrunk := noise.Sample(next).Spread(noise.Squares) / residuals.Spread(noise.Squares)
	if !(shrunk < worthwhile) {
		return nil, nil
	}
	if next.Model, next.Misfit = c.Model, shrunk*c.Misfit; next.Witnesses != poll.Never && (out.Fits || shrunk < decisive) {
		next.Witnesses = 0
	}
	return next, nil
}
