package frames

import (
	"slices"

	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/start"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
)

// Plan sweeps over the frames, from the user's guess or from a blank object.
func Plan(f *state.Fit) (search.Plan, error) {
	r := newRecovery(f)
	r.steady = !r.hasPrior && r.mixed()
	first, guide := r.flat(), []float64(nil)
	if f.HasGuess() {
		m, err := search.Convex(f, f.Model)
		if err != nil {
			return search.Plan{}, err
		}
		guess, err := start.Guess(f, m)
		if err != nil {
			return search.Plan{}, err
		}
		first, guide = r.fromUnknown(guess.X), guess.Guide
	}
	plan := r.plan(first)
	plan.Conclude = func(best *state.Candidate, confirmed bool) error {
		*best = *r.conclude(best, confirmed)
		best.Guide = guide
		return nil
	}
	return plan, nil
}

// conclude returns the best of the sweeps' candidates as one for the user's equations.
func (r *recovery) conclude(best *state.Candidate, confirmed bool) *state.Candidate {
	found, mismatched := r.temper(best)
	c := state.NewCandidate(r.fit.Model, nil)
	c.Converged, c.Identified, c.Minimize = true, true, inBouts
	doubt := r.doubt(c, found, confirmed)
	open := doubt.Text != "" || len(c.Findings) > 0
	if c.X = r.toUnknown(found.X); c.Model.IsIntensity() {
		c.Model.Loss.Kind = loss.Amplitude
	}
	if warning := r.otherPower(found); warning != "" {
		c.Notef(verdict.Warning, "other_power", "%s", warning)
	}
	if mismatched {
		c.Notef(verdict.Warning, "patterned_residuals", "the residuals are patterned, so the instrument is not quite as stated; the sweeps stopped early, since more would fit that error")
	}
	// The sweeps lower one loss, without weights, and those of a spectrum leave out the constraints on its picture.
	asked := r.fit.Noise != loss.Auto && r.fit.Noise != c.Model.Loss.Kind || r.given.Weights != nil
	c.Final = (found.Exact || mismatched) && r.spectra == nil && !asked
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
