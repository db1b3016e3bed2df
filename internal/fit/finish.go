package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
)

// attempt is an estimate under one loss.
type attempt struct {
	model   *refine.Model
	x       []float64
	outcome refine.Outcome
	// sample holds the residuals at x. It is nil if nothing needed them.
	sample *loss.Sample
}

// Finish chooses the loss, unless the user has, and moves X to a minimum of it.
// X does not move unless that lowers the chosen loss on all rows.
func (j *Job) Finish() {
	y := describe(&j.Model.Equations)
	candidates := j.candidates(y)
	best := attempt{model: j.Model.With(candidates[0]), x: slices.Clone(j.X)}
	if len(candidates) == 1 || j.met {
		j.descend(LikelihoodStage, &best)
	} else {
		j.settle(LikelihoodStage, &best)
		if !j.fitsExactly(&best) {
			best = j.compare(best, candidates[1:], y)
		}
	}
	j.Model, j.Converged = best.model, best.outcome.Converged
	if best.model.Loss.Kind == candidates[0].Kind || !(j.Model.Value(j.X) < best.outcome.Loss) {
		j.X = best.x
	}
}

// compare fits the other losses that could beat the first, and returns the
// attempt under which the data are likeliest.
func (j *Job) compare(best attempt, others []loss.Loss, y observations) attempt {
	lowest := j.score(best.sample, best.model.Loss, y)
	for _, l := range others {
		// A fit of its own gains a loss about a nat for each parameter. Laplace's
		// would gain far more, by fitting that many rows exactly, so it is
		// judged on the residuals of the others.
		s := best.sample
		allowance := 10 + 2*s.Fitted()
		switch {
		case l.Kind == loss.Laplace:
			allowance = 0
		case l.Kind == loss.Poisson && j.intensities():
			l = j.withReadNoise(s, y)
		}
		if j.stopped() || !(j.score(s, l, y) < lowest+allowance) {
			continue
		}
		next := attempt{model: best.model.With(l), x: slices.Clone(best.x), sample: s}
		j.settle(LikelihoodStage, &next)
		if value := j.score(next.sample, l, y); value < lowest || l.Kind == loss.Laplace {
			best, lowest = next, value
		}
	}
	return best
}

// settle descends on a loss whose cap leaves out the outliers. A row of high
// leverage that a poor start has put beyond the cap would never come back, so
// such rows get a second hearing.
func (j *Job) settle(stage string, a *attempt) {
	if a.sample == nil {
		a.sample = j.sample(a.model, a.x)
	}
	j.tighten(stage, a, a.sample.Capped(a.model.Loss, j.tol()))
	if j.rough || j.stopped() || a.model.Loss.Cap == 0 || j.fitsExactly(a) {
		return
	}
	if looser := a.sample.Readmitting(a.model.Loss); looser != a.model.Loss {
		next := attempt{model: a.model, x: slices.Clone(a.x), sample: a.sample}
		if j.tighten(stage, &next, looser); next.sample.Score(next.model.Loss) < a.sample.Score(a.model.Loss) {
			*a = next
		}
	}
}

// tighten descends from the given cap, which then follows the residuals down, so
// that exact data with gross errors end up fitted exactly.
func (j *Job) tighten(stage string, a *attempt, capped loss.Loss) {
	const maxRounds = 8
	for range maxRounds {
		before := a.sample.Outliers(capped)
		if a.model = a.model.With(capped); capped.Kind == loss.Laplace && before == 0 {
			a.model.Loss.Cap = 0 // which admits the exact method
		}
		if j.descend(stage, a); a.outcome.Iterations > 0 || a.model.HasCost() || a.model.NonNeg {
			a.sample = j.sample(a.model, a.x)
		}
		next := a.sample.Capped(capped, j.tol())
		steady := next.Cap > capped.Cap/2 || next.Cap == 0
		if j.stopped() || a.sample.Outliers(next) == before && (steady || len(a.sample.Y) == int(a.sample.Rows) || a.outcome.Fits) {
			if a.model.Loss.Cap > 0 && a.outcome.Fits {
				a.model = a.model.With(next)
			}
			return
		}
		capped = next
	}
}

// descend minimises the attempt's loss. Under a regulariser it repeats, because
// the penalty follows the residuals.
func (j *Job) descend(stage string, a *attempt) {
	const maxRounds = 12
	options := refine.Options{Stage: stage, Metric: j.Metric, Tol: min(1e3*j.tol(), 1e-3), Enough: j.enough()}
	if j.rough {
		options.Tol = 0.03
	}
	follows := a.model.HasCost() && !j.KeepPenalty
	convex := convexLoss(a.model.Link, a.model.Loss.Kind) && (a.sample == nil || a.sample.Outliers(a.model.Loss) == 0)
	for round := range maxRounds {
		if follows {
			penalty := a.model.PenaltyAt(a.x)
			if round > 0 && (math.Abs(penalty-a.model.Penalty) < 0.05*penalty || j.stopped()) {
				return
			}
			a.model.Penalty = penalty
		}
		a.outcome = j.Stage(stage, convex, a.x, func() refine.Outcome { return j.Minimize(a.model, a.x, options) })
		if !follows {
			return
		}
	}
}

// enough is the relative residual at which a descent may stop. Where passes are
// cheap it goes on to rounding error, which makes for a surer verdict.
func (j *Job) enough() float64 {
	switch {
	case refine.CheapToFactor(j.Model.A):
		return 0
	case j.correlated:
		return j.tol() / 1000
	}
	return j.tol() / 4
}

// fitsExactly reports whether the attempt's residuals, outliers aside, are too
// small to say anything about noise.
func (j *Job) fitsExactly(a *attempt) bool {
	return a.outcome.Fits || a.sample.Spread(a.model.Loss) <= j.tol()*a.sample.Signal(a.model.Loss)/4
}
