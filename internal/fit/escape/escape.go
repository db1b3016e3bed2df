// Package escape searches on from a fit that may be stuck: in a false minimum, or
// among gross errors that pass for noise. Its starts end as mixtures of sound and
// gross rows, and compete by how likely they make the data.
package escape

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/mixture"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
)

// mostRows bounds the rows that are visited by all tries together, at some hundred visits a try.
const mostRows = 1 << 17

// unsuspected is the probability of being gross from which a row starts, if nothing speaks against it.
const unsuspected = 0.02

// Outcome is what the search learnt.
type Outcome struct {
	// Likeliest has yet to be polished. Gain is by how many nats it beats the fit.
	Likeliest *state.Candidate
	Gain      float64
	// Own and Best describe the fit and the likeliest estimate.
	Own, Best verdict.Standing
}

// attempt is the search from one fit.
type attempt struct {
	*state.Fit
	// family is the plan that made the fit, and stuck the fit itself with all its rows.
	family          search.Planner
	stuck           *state.Candidate
	robust, doubted bool
	// cost is the passes that the family took.
	cost int
	data *mixture.Data
	// found lists the mixtures so far. The first is the fit as it stands.
	found []*mixture.Mixture
}

// Run searches on from a fit. Unless robust, it keeps to the fit's loss and rows.
func Run(f *state.Fit, c *state.Candidate, r *evidence.Report, robust bool, family search.Planner) (*Outcome, error) {
	a := &attempt{Fit: f, family: family, robust: robust, doubted: r.IsDoubtful(), cost: f.Passes(), stuck: c.Clone()}
	m := a.stuck.Model
	bounded := m.Oracle != nil || shape.SpanOf(m).Low >= 0 || m.Link.Traits().Radial
	if a.data = mixture.NewData(m, bounded, robust); a.data == nil || m.A.TotalRows() > mostRows {
		return nil, nil
	}
	const listed = 0.9
	own := func(i int) float64 {
		if r.Outlying != nil && r.Outlying[i] {
			return listed
		}
		return unsuspected
	}
	a.found = append(a.found, a.data.Describe(a.stuck, own))
	starters := slices.Concat([]search.Starter{search.Once(func() (*state.Candidate, error) { return a.settle(a.stuck, own, false), nil })}, a.starters())
	if _, err := search.Run(f, func(*state.Fit) (search.Plan, error) { return search.Plan{Starters: starters, Same: a.same}, nil }); err != nil {
		return nil, err
	}
	a.flipSigns()
	best := a.best()
	return &Outcome{Likeliest: a.candidate(best), Gain: a.found[0].Score - best.Score, Own: a.standing(a.found[0]), Best: a.standing(best)}, nil
}

func (a *attempt) best() *mixture.Mixture {
	best := a.found[0]
	for _, m := range a.found {
		if m.Keeps(verdict.LeastInliers) && (m.Score < best.Score || !best.Keeps(verdict.LeastInliers)) {
			best = m
		}
	}
	return best
}

// settle takes a start to the likeliest mixture nearby, and returns its vote.
func (a *attempt) settle(start *state.Candidate, gross func(i int) float64, refit bool) *state.Candidate {
	before, steps := a.Passes(), a.Model.Monitor.Iterations()
	m := a.data.Settle(start, gross, refit)
	a.Record(state.Stage{Name: mixture.StageName, Iterations: a.Model.Monitor.Iterations() - steps, Passes: a.Passes() - before})
	a.found = append(a.found, m)
	c := m.Candidate
	// Per row, the score is the log of a typical residual.
	c.Misfit, c.Exact, c.Follows, c.Anchored = math.Exp((m.Score-a.found[0].Score)/c.Model.Count()), false, false, true
	if c.Witnesses = 4; m.Convincing() {
		// Sound rows that x gets wrong look like gross ones, so a new x needs a witness.
		if _, dropped := m.Dropped(); dropped > 0 && !a.same(a.stuck, c) {
			c.Witnesses = 1
		} else {
			c.Witnesses = 0
		}
	}
	if !m.Keeps(verdict.LeastInliers) {
		c.Misfit, c.Witnesses = math.Inf(1), poll.Never
	}
	return c
}

// same reports whether two estimates are one, but for noise.
func (a *attempt) same(p, q *state.Candidate) bool {
	const near = 0.15
	return a.Distance(p, q.X) < near
}

// standing compares a mixture with chance, and with the others that were found.
func (a *attempt) standing(m *mixture.Mixture) verdict.Standing {
	// The scores are good to a few nats only, so a rival counts for more than its odds.
	const temperature = 2
	s := verdict.Standing{Searched: true, Lead: m.Unrelated() - m.Score}
	for _, other := range a.found {
		if odds := math.Exp((other.Score - m.Score) / temperature); odds < math.Inf(1) && !a.same(m.Candidate, other.Candidate) && other.Keeps(verdict.LeastInliers) {
			s.Rivalry = max(s.Rivalry, a.Distance(m.Candidate, other.X)/math.Sqrt(1+odds))
		}
	}
	return s
}

// candidate states a mixture as the pipeline takes it: without its gross rows, and
// without what was claimed for the fit that it replaces.
func (a *attempt) candidate(m *mixture.Mixture) *state.Candidate {
	c := a.stuck.Clone()
	dropped, count := m.Dropped()
	moved := count > 0 || !a.same(a.stuck, m.Candidate)
	c.X, c.Exact, c.Met, c.Final, c.Identified = m.X, false, false, false, c.Identified && !moved
	c.Findings = slices.DeleteFunc(c.Findings, func(f verdict.Finding) bool {
		return f.Effect == verdict.DoubtUnlessMet || moved && f.Effect != verdict.Warning
	})
	if count > 0 {
		c.Drop(dropped)
	}
	if moved && c.Model.A.Units() > 1 && c.Set == nil && !a.AdaptsLink() && a.Affords(a.cost/2) {
		// Only the search for units can say whether there are too many or too few.
		inner := a.On(c.Model.With(a.Model.Loss))
		inner.Start = c.X
		if again, err := search.Run(inner, a.family); err == nil {
			again.Dropped, again.Guide = c.Dropped, c.Guide
			return again
		}
	}
	return c
}
