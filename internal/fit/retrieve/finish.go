package retrieve

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

const priorStage = "likelihood and prior"

// inBouts descends until a bout of steps gains next to nothing. What follows
// would only move the pixels that have least light, and would take very long.
func inBouts(m *refine.Model, x []float64, o refine.Options) refine.Outcome {
	const bout, gain, most = 10, 0.99, 2000
	o.MaxIter = bout
	out := refine.Minimize(m, x, o)
	for last := out; !out.Converged && out.Iterations < most && m.Monitor.Alive(); {
		if out.Converged = !(last.Loss < gain*last.Start); !out.Converged {
			o.MaxIter = min(bout+out.Iterations/2, 10*bout)
			last = refine.Minimize(m, x, o)
			out = out.Then(last)
		}
	}
	return out
}

// chooseLoss moves j.X to a minimum of the likelihood that suits the residuals.
// It leaves the regularisers out, since their bias would pass for noise.
func chooseLoss(j *fit.Job) {
	terms := j.Model.Terms
	j.Model.Terms, j.Minimize = problem.Terms(nil, j.Model.NonNeg), inBouts
	j.Finish()
	j.Model.Terms = terms
}

// regularise adds the regularisers to the loss. Their penalty follows the
// residuals, so from a blank start it is strong at first, and leads the way.
func regularise(j *fit.Job) {
	const bout, most, settled, gain = 20, 150, 0.02, 0.998
	m := j.Model
	options := refine.Options{Stage: priorStage, MaxIter: bout, Enough: m.Monitor.Tol / 50}
	j.Converged = false
	for round := 0; round < most && !j.Converged && m.Monitor.Alive(); round++ {
		before := m.Penalty
		m.Penalty = m.PenaltyAt(j.X)
		out := j.Stage(priorStage, false, j.X, func() refine.Outcome { return refine.Minimize(m, j.X, options) })
		j.Converged = out.Fits || (math.Abs(m.Penalty-before) <= settled*before && out.Loss >= gain*out.Start)
	}
}

// finishWithPrior ends a fit that has regularisers. If the frames alone leave the
// object open, their best fit is no guide to it or to the noise, and the prior
// starts from a blank.
func (r *recovery) finishWithPrior(j *fit.Job, found estimate, open bool) {
	switch {
	case open:
		j.X = r.toUnknown(r.flat())
		regularise(j)
		kind := j.Noise
		if kind == loss.Auto && j.Model.Link == link.Square() && r.countsPhotons() {
			kind = loss.Poisson
		}
		if kind == loss.Auto || kind == j.Model.Loss.Kind {
			return
		}
		// Negative intensities show that there is read noise, and about how much.
		deepest := []float64{max(-slices.Min(j.Model.Y), 0)}
		r.A.Max(deepest)
		j.Model.Loss = loss.Loss{Kind: kind, Shift: 2 * deepest[0]}
	case !found.exact && j.Model.Link == link.Square() && (j.Noise == loss.Auto || j.Noise == loss.Poisson) && found.residual < r.photonNoise():
		// Photons explain the residual, so there are no outliers to look for.
		j.Model.Loss = loss.Loss{Kind: loss.Poisson}
	case !found.exact && !found.mismatched:
		chooseLoss(j)
		// A fit without the prior follows the noise, so its cap is too tight for this one.
		j.Model.Loss.Cap *= 9
	}
	regularise(j)
}
