package start

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
)

// Random is the plan for a link that is neither radial nor monotone: the best of
// the paper's recipes, and then random points.
func Random(f *state.Fit) (search.Plan, error) {
	const mostTries, sameLoss = 30, 0.01
	m, err := search.Convex(f, f.Model)
	if err != nil {
		return search.Plan{}, err
	}
	s := reanchor.New(m)
	start := func(try int, _ *state.Candidate) (c *state.Candidate, err error) {
		switch {
		case try == mostTries || try > 0 && f.ConvexOnly:
			return nil, nil
		case try > 0:
			c = randomPoint(f, s, try)
		case f.HasGuess():
			if c, err = Guess(f, m); err != nil {
				return nil, err
			}
		default:
			c = state.NewCandidate(m, nil)
			f.Stage(state.AnchorStage, false, c.X, func() objective.Outcome {
				copy(c.X, anchor.Rough(m.Monitor, &m.Equations))
				return anchorOutcome(m, c.X)
			})
		}
		if search.Rounds(f, s, c); !f.ConvexOnly {
			settle(f, s, c)
		}
		c.Witnesses = 2
		return c, nil
	}
	return search.Plan{
		Starters: []search.Starter{start},
		Same:     func(a, b *state.Candidate) bool { return math.Abs(a.Misfit-b.Misfit) <= sameLoss*a.Misfit },
		Conclude: func(best *state.Candidate, confirmed bool) error {
			if best.Model = f.Model.With(noise.Squares); f.ConvexOnly {
				best.Notef(verdict.DoubtUnlessMet, "rounds_stalled", "the rounds alone cannot tell noise from a local minimum for this model: allow the steps that are not convex")
			} else if !confirmed {
				best.Notef(verdict.DoubtUnlessMet, "starts_disagree", "the starts do not end at the same least loss: add equations, or give an anchor")
			}
			return nil
		},
	}, nil
}
