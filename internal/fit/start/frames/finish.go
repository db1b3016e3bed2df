package frames

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

const priorStage = "likelihood and prior"

// inBouts descends until a bout of steps gains next to nothing. What follows
// would only move the pixels that have least light, and would take very long.
func inBouts(m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	const bout, gain, most = 10, 0.99, 2000
	o.MaxIter = bout
	out := descent.Minimize(m, x, o)
	for last := out; !out.Converged && out.Iterations < most && m.Monitor.Alive(); {
		if out.Converged = !(last.Loss < gain*last.Start); !out.Converged {
			o.MaxIter = min(bout+out.Iterations/2, 10*bout)
			last = descent.Minimize(m, x, o)
			out = out.Then(last)
		}
	}
	return out
}

// chooseLoss moves X to a minimum of the likelihood that suits the residuals.
// It leaves the regularisers out, since their bias would pass for noise.
func (r *recovery) chooseLoss(c *state.Candidate) {
	c.Model.Terms, c.Final = problem.Terms(nil, c.Model.NonNeg), false
	noise.Choose(r.fit, c)
	c.Model.Terms = r.given.Terms
}

// regularise adds the regularisers to the loss. Their penalty follows the
// residuals, so from a blank start it is strong at first, and leads the way.
func regularise(f *state.Fit, c *state.Candidate) {
	const bout, most, settled, gain = 20, 150, 0.02, 0.998
	m := c.Model
	options := descent.Options{Stage: priorStage, MaxIter: bout, Enough: m.Monitor.Tol / 50}
	c.Converged, c.Final = false, true
	for round := 0; round < most && !c.Converged && m.Monitor.Alive(); round++ {
		before := m.Penalty
		m.Penalty = m.PenaltyAt(c.X)
		out := f.Stage(priorStage, false, c.X, func() objective.Outcome { return descent.Minimize(m, c.X, options) })
		c.Converged = out.Fits || (math.Abs(m.Penalty-before) <= settled*before && out.Loss >= gain*out.Start)
	}
}

// finishWithPrior ends a fit that has regularisers. If the frames alone leave the
// object open, their best fit is no guide to it or to the noise, and the prior
// starts from a blank.
func (r *recovery) finishWithPrior(c, found *state.Candidate, open, mismatched bool) {
	switch {
	case open:
		c.X = r.toUnknown(r.flat())
		regularise(r.fit, c)
		kind := r.fit.Noise
		if kind == loss.Auto && c.Model.IsIntensity() && r.countsPhotons() {
			kind = loss.Poisson
		}
		if kind == loss.Auto || kind == c.Model.Loss.Kind {
			return
		}
		// Negative intensities show that there is read noise, and about how much.
		deepest := []float64{max(-slices.Min(c.Model.Y), 0)}
		r.A.Max(deepest)
		c.Model.Loss = loss.Loss{Kind: kind, Shift: 2 * deepest[0]}
	case !found.Exact && c.Model.IsIntensity() && (r.fit.Noise == loss.Auto || r.fit.Noise == loss.Poisson) && found.Misfit < r.photonNoise():
		// Photons explain the residual, so there are no outliers to look for.
		c.Model.Loss = loss.Loss{Kind: loss.Poisson}
	case !mismatched && (!found.Exact || r.fit.Noise != loss.Auto):
		r.chooseLoss(c)
		// A fit without the prior follows the noise, so its cap is too tight for this one.
		c.Model.Loss.Cap *= 9
	}
	regularise(r.fit, c)
}
