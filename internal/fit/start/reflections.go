package start

import (
	"cmp"
	"math"

	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
)

// searchWork, in entries of the design read, is what the reflections may spend.
const searchWork = 8e9

// relaxations are those of successive tries. Which is best varies with the problem.
var relaxations = []float64{0.97, 0.97, 1, 0.99}

// reflected searches by reflections, which no minimum traps: first from the best
// candidate, and then from random points.
func (r *retrieval) reflected(try int, best *state.Candidate) (*state.Candidate, error) {
	steps, tries := r.budget(best)
	if try >= tries || !r.Affords(keptForEscape) {
		return nil, nil
	}
	c, ceiling := best.Clone(), cmp.Or(r.ceilings[best], math.Inf(1))
	if try%4 > 1 {
		ceiling = math.Inf(1) // the largest amplitudes may be true
	}
	if try > 0 {
		c = randomPoint(r.Fit, r.splitting(), try)
	}
	c = r.reflect(c, steps, relaxations[try%len(relaxations)], ceiling)
	c.Follows = try == 0
	return c, nil
}

func (r *retrieval) reflect(c *state.Candidate, steps int, relaxation, ceiling float64) *state.Candidate {
	r.Stage(reanchor.SearchName, false, c.X, func() objective.Outcome { return r.splitting().Search(c.X, steps, relaxation, ceiling) })
	return r.follow(c)
}

// budget returns the length and the number of the tries. With many equations to an
// unknown the search succeeds soon or never.
func (r *retrieval) budget(c *state.Candidate) (steps, tries int) {
	a := r.Model.A
	cost := float64(a.TotalRows()) * float64(a.Len()+100)
	if !a.HasRows() {
		cost = float64(a.TotalRows()) * 300
	}
	steps, tries = 1000, 4
	switch ratio := r.Model.Count() / float64(c.Freedom()); {
	case ratio > 2.5:
		steps, tries = 200, 12
	case ratio < 1.03:
		tries = 2 // no result could be told from a chance fit
	}
	total := max(searchWork/cost, 600)
	steps = min(steps, int(total/3))
	return steps, min(tries, int(total)/steps)
}
