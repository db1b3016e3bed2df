// Package start holds the starters for a model of one unit. Its folders hold those
// for stacks of frames, for several units and for oracles.
package start

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Guess returns the user's start as a candidate for the convex equations m, or the
// multiple of their anchor that fits best. That is whitened if it then fits better:
// an anchor may be a guess at x, or a sum of gradients.
func Guess(f *state.Fit, m *objective.Model) (c *state.Candidate, err error) {
	c = state.NewCandidate(m, slices.Clone(f.Start))
	if c.Guide = f.Start; f.Anchor != nil {
		if c.Guide, err = f.Anchor(); err != nil {
			return nil, err
		}
	}
	if m.ZeroFixed(c.X); f.Start == nil {
		f.Stage(state.AnchorStage, false, c.X, func() objective.Outcome { return alongAnchor(m, c.X, c.Guide) })
	}
	faceConstraints(c)
	return c, nil
}

func alongAnchor(m *objective.Model, x, direction []float64) objective.Outcome {
	absolute := m.With(loss.Loss{Kind: loss.Laplace})
	out := objective.Outcome{Start: absolute.Value(x), Loss: math.Inf(1)}
	whitened, white := slices.Clone(direction), anchor.NewWhitener(&m.Equations)
	white.WhitenGradient(whitened)
	white.Unwhiten(whitened)
	for _, point := range [][]float64{slices.Clone(direction), whitened} {
		m.ZeroFixed(point)
		if value := rescale(absolute, point); value < out.Loss {
			out.Loss = value
			copy(x, point)
		}
	}
	return out
}

// faceConstraints picks the sign of X that non-negativity keeps more of.
func faceConstraints(c *state.Candidate) {
	if c.Model.NonNeg && state.Lean(c.X) < 0 {
		kernel.Scale(c.X, -1)
	}
}

// rescale multiplies x so that its blocks are as long as the observations
// suggest, and returns the loss there.
func rescale(m *objective.Model, x []float64) float64 {
	squares := []float64{0}
	m.A.Pass(nil, squares, x, func(_, _ int, z, sums []float64) { sums[0] += kernel.Dot(z, z) })
	if squares[0] > 0 {
		kernel.Scale(x, problem.BlockScale(&m.Equations)*math.Sqrt(float64(m.A.TotalRows())/squares[0]))
	}
	return m.Value(x)
}

// randomPoint draws a point whose blocks are about as long as they should be. Odd
// streams give blocks of random directions, and even ones a plain direction.
func randomPoint(f *state.Fit, s *reanchor.Splitting, stream int) *state.Candidate {
	c := state.NewCandidate(s.Model, nil)
	if stream%2 == 1 {
		s.Metric.Unwhiten(c.X, f.Normals(s.Metric.Dim(), stream))
	} else {
		c.X = f.Direction(s.Model, stream)
	}
	rescale(s.Model, c.X)
	return c
}

// anchorOutcome compares the loss at x with that at 0.
func anchorOutcome(m *objective.Model, x []float64) objective.Outcome {
	atZero := m.Mean()(make([]float64, m.A.Width()), make([]float64, m.A.Width()))
	start := m.Sum(func(i int, y float64) float64 {
		value, _, _ := m.Loss.At(atZero, y)
		return m.Weight(i) * value
	})
	return objective.Outcome{Start: start, Loss: m.Gradient(nil, nil, x).Total()}
}

// settle descends from a candidate to the minimum nearby, and sets its vote.
func settle(f *state.Fit, s *reanchor.Splitting, c *state.Candidate) *loss.Sample {
	if c.Model = s.With(s.Loss); len(s.Terms) == 0 {
		c.Metric = s.Metric
	}
	sample, exact := noise.Settle(f, c)
	c.Vote, c.Metric = vote(sample, exact), nil
	return sample
}

// vote compares candidates by the sum of their absolute residuals.
func vote(s *loss.Sample, exact bool) poll.Vote {
	v := poll.Vote{Exact: exact, Witnesses: 1}
	for i, y := range s.Y {
		v.Misfit += math.Sqrt(s.Weight[i]) * math.Abs(s.Mean[i]-y)
	}
	return v
}
