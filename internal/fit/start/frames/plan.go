package frames

import (
	"slices"

	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/start"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
)

// asStated sweeps over the frames, from the user's guess or from a blank object.
func asStated(f *state.Fit) (search.Plan, error) {
	r := newRecovery(f)
	first, guide, err := r.firstPoint()
	return r.planFrom(first, guide), err
}

func (r *recovery) firstPoint() (first, guide []float64, err error) {
	f := r.fit
	if !f.HasGuess() {
		return r.flat(), nil, nil
	}
	m, err := search.Convex(f, f.Model)
	if err != nil {
		return nil, nil, err
	}
	guess, err := start.Guess(f, m)
	if err != nil {
		return nil, nil, err
	}
	return r.fromUnknown(guess.X), guess.Guide, nil
}

// search runs planFrom to its end.
func (r *recovery) search(first, guide []float64) (*state.Candidate, error) {
	confine(&r.Equations, first, 0)
	return search.Run(r.fit, func(*state.Fit) (search.Plan, error) { return r.planFrom(first, guide), nil })
}

func (r *recovery) planFrom(first, guide []float64) search.Plan {
	r.steady = !r.hasPrior && r.mixed()
	plan := r.plan(first)
	if r.isPattern() {
		plan = r.patternPlan(first)
	}
	plan.Conclude = func(best *state.Candidate, confirmed bool) error {
		*best = *r.conclude(best, confirmed)
		best.Guide = guide
		return nil
	}
	return plan
}

// conclude returns the best of the sweeps' candidates as one for the user's equations.
func (r *recovery) conclude(best *state.Candidate, confirmed bool) *state.Candidate {
	found, mismatched := r.temper(best)
	c := state.NewCandidate(r.fit.Model, nil)
	c.Vote, c.Converged, c.Identified, c.Minimize = found.Vote, true, true, inBouts
	doubt := r.doubt(c, found, confirmed)
	open := doubt.Text != "" || len(c.Findings) > 0
	if c.X = r.toUnknown(found.X); c.Model.IsIntensity() {
		c.Model.Loss.Kind = loss.Amplitude
	}
	if warning := r.otherPower(found); warning != "" {
		c.Notef(verdict.Warning, otherPowerCode, "%s", warning)
	}
	if mismatched {
		c.Notef(verdict.Warning, "patterned_residuals", "the residuals are patterned, so the instrument is not quite as stated; the sweeps stopped early, since more would fit that error")
	}
	// The sweeps lower one loss, without weights, and those of a spectrum leave out the constraints on its picture.
	asked := r.fit.Noise != loss.Auto && r.fit.Noise != c.Model.Loss.Kind || r.given.Weights != nil
	c.Final = (found.Exact || mismatched || (!confirmed && r.isPattern())) && r.spectra == nil && !asked
	switch {
	case r.hasPrior:
		if r.finishWithPrior(c, found, open, mismatched && !asked); doubt.Text != "" && found.Exact {
			c.Findings = slices.Insert(c.Findings, 0, verdict.ByRegulariser)
		}
	case doubt.Text != "":
		c.Findings = append(c.Findings, doubt)
	}
	return c
}
