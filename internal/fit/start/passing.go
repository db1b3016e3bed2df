package start

import (
	"github.com/anchored/anchored/internal/fit/passing"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
)

// keptForEscape is the passes that the search leaves for what may follow it.
const keptForEscape = 3000

// passed takes its anchors from message passing, which finds x from fewer equations
// than any descent. With many equations to an unknown, few is not what is wrong.
func (r *retrieval) passed() search.Starter {
	const plenty, triesIfPlenty, mostTries = 2.5, 1, 12
	var s *passing.Search
	return func(try int, best *state.Candidate) (*state.Candidate, error) {
		m := r.amplitudes
		if curve, ok := passing.CurveOf(m); try == 0 && ok && len(m.Terms) == 0 && passing.Suits(&m.Equations) {
			s = passing.NewSearch(m.Monitor, &m.Equations, curve)
		}
		ratio := m.Count() / float64(best.Freedom())
		if s == nil || try == mostTries || try == triesIfPlenty && (ratio > plenty || ratio <= 1) || !r.Affords(keptForEscape) {
			return nil, nil
		}
		c := state.NewCandidate(m, nil)
		r.Stage(passing.StageName, false, c.X, func() objective.Outcome {
			found := s.Scarce(try, r.Random(try))
			copy(c.X, found.X)
			return objective.Outcome{Start: 1, Loss: found.Doubt, Iterations: found.Steps}
		})
		return r.follow(c), nil
	}
}
