package frames

import (
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/operator/optics"
)

// anchored runs the rounds from a fresh anchor, if the sweeps have found nothing. Gross
// errors can pull them so far off that their residuals no longer show which rows those are.
func (r *recovery) anchored(try int, best *state.Candidate) (*state.Candidate, error) {
	if try > 0 || best.Misfit < lost || !r.fit.IsRobust() {
		return nil, nil
	}
	residuals := noise.Sample(best)
	if c, err := search.Challenge(r.fit, best, residuals, r.flat()); c != nil || err != nil || r.stack.Kind != optics.CodedDiffraction {
		return c, err
	}
	return search.Challenge(r.fit, best, residuals, r.spectral(best))
}
