// Package noise chooses the loss that suits the residuals, leaves out the
// outliers, and moves an estimate to a minimum of that loss.
package noise

import (
	"math"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
)

// chooser descends under one loss after another.
type chooser struct {
	*state.Fit
	stage string
	// rough loosens the descents, while a search only compares starts.
	rough bool
}

// attempt is an estimate under one loss.
type attempt struct {
	*state.Candidate
	outcome objective.Outcome
	// sample holds the residuals at X. It is nil if nothing needed them.
	sample *loss.Sample
}

func (a *attempt) under(l loss.Loss) attempt {
	next := attempt{Candidate: a.Clone(), sample: a.sample}
	next.Model.Loss = l
	return next
}

func (a *attempt) fitsExactly() bool { return a.outcome.Fits || IsRounding(a.Model, a.sample) }

// Choose sets the candidate's loss, unless the user has, and moves X to a minimum
// of it. X does not move unless that lowers the chosen loss on all rows.
func Choose(fit *state.Fit, c *state.Candidate) {
	f := chooser{Fit: fit, stage: state.LikelihoodStage}
	switch {
	case f.ConvexOnly:
		// The rounds lower Laplace's loss.
		c.Model.Loss = Sample(c).Capped(loss.Loss{Kind: loss.Laplace}, f.Tol())
		return
	case c.Final:
		return
	}
	y := shape.Describe(&c.Model.Equations)
	losses := candidates(fit, c.Model, y)
	if c.Met && c.Exact && c.Halved && len(losses) > 1 && f.Tol() >= monitor.DefaultTol {
		// The descent's last steps were about an exact pass, and their rounding is a tenth of the tolerance.
		c.Model.Loss, c.Converged = losses[0], true
		return
	}
	best := (&attempt{Candidate: c}).under(losses[0])
	if len(losses) == 1 || c.Met {
		f.descend(&best)
	} else if f.settle(&best); !best.fitsExactly() {
		best = f.compare(best, losses[1:], y)
	}
	c.Model, c.Converged = best.Model, best.outcome.Converged
	if best.Model.Loss.Kind == losses[0].Kind || !(c.Model.Value(c.X) < best.outcome.Loss) {
		c.X = best.X
	}
}

// Settle moves a candidate roughly to the nearest minimum of its own loss, outliers
// aside. It returns the residuals there, and whether they are only rounding.
func Settle(f *state.Fit, c *state.Candidate) (s *loss.Sample, exact bool) {
	a := attempt{Candidate: c}
	chooser{Fit: f, stage: state.DescentStage, rough: true}.settle(&a)
	return a.sample, a.fitsExactly()
}

// compare fits the other losses that could beat the first, and returns the
// attempt under which the data are likeliest.
func (f chooser) compare(best attempt, others []loss.Loss, y shape.Observations) attempt {
	lowest := f.score(best.sample, best.Model.Loss, y)
	for _, l := range others {
		// A fit of its own gains a loss about a nat for each parameter. Laplace's
		// would gain far more, by fitting that many rows exactly, so it is
		// judged on the residuals of the others.
		s := best.sample
		allowance := 10 + 2*s.Fitted()
		switch {
		case l.Kind == loss.Laplace:
			allowance = 0
		case l.Kind == loss.Poisson && best.Model.IsIntensity():
			l = f.withReadNoise(s, y)
		}
		if f.Stopped() || !(f.score(s, l, y) < lowest+allowance) {
			continue
		}
		next := best.under(l)
		f.settle(&next)
		if value := f.score(next.sample, l, y); value < lowest || l.Kind == loss.Laplace {
			best, lowest = next, value
		}
	}
	return best
}

// settle descends on a loss whose cap leaves out the outliers. A row of high
// leverage that a poor start has put beyond the cap would never come back, so
// such rows get a second hearing.
func (f chooser) settle(a *attempt) {
	if a.sample == nil {
		a.sample = Sample(a.Candidate)
	}
	f.tighten(a, a.sample.Capped(a.Model.Loss, f.Tol()))
	if f.rough || f.Stopped() || a.Model.Loss.Cap == 0 || a.fitsExactly() {
		return
	}
	if looser := a.sample.Readmitting(a.Model.Loss); looser != a.Model.Loss {
		next := a.under(looser)
		if f.tighten(&next, looser); next.sample.Score(next.Model.Loss) < a.sample.Score(a.Model.Loss) {
			*a = next
		}
	}
}

// tighten descends from the given cap, which then follows the residuals down, so
// that exact data with gross errors end up fitted exactly.
func (f chooser) tighten(a *attempt, capped loss.Loss) {
	const maxRounds = 8
	for range maxRounds {
		before := a.sample.Outliers(capped)
		if a.Model.Loss = capped; capped.Kind == loss.Laplace && before == 0 {
			a.Model.Loss.Cap = 0 // which admits the exact method
		}
		if f.descend(a); a.outcome.Iterations > 0 || a.Model.HasCost() || a.Model.NonNeg {
			a.sample = Sample(a.Candidate)
		}
		next := a.sample.Capped(capped, f.Tol())
		steady := next.Cap > capped.Cap/2 || next.Cap == 0
		if f.Stopped() || a.sample.Outliers(next) == before && (steady || len(a.sample.Y) == int(a.sample.Rows) || a.outcome.Fits) {
			if a.Model.Loss.Cap > 0 && a.outcome.Fits {
				a.Model.Loss = next
			}
			return
		}
		capped = next
	}
}

// descend minimises the attempt's loss. Under a regulariser it repeats, because
// the penalty follows the residuals.
func (f chooser) descend(a *attempt) {
	const maxRounds, steady, roughly = 12, 0.05, 0.03
	m := a.Model
	options := descent.Options{Stage: f.stage, Metric: a.Metric, Tol: min(1e3*f.Tol(), 1e-3), Enough: a.Enough()}
	if f.rough {
		options.Tol = roughly
	}
	convex := m.IsConvexUnder(m.Loss.Kind) && (a.sample == nil || a.sample.Outliers(m.Loss) == 0)
	for round := range maxRounds {
		if m.HasCost() {
			penalty := m.PenaltyAt(a.X)
			if round > 0 && (math.Abs(penalty-m.Penalty) < steady*penalty || f.Stopped()) {
				return
			}
			m.Penalty = penalty
		}
		a.outcome = f.Stage(f.stage, convex, a.X, func() objective.Outcome { return a.Minimize(m, a.X, options) })
		if !m.HasCost() {
			return
		}
	}
}
