package blackbox

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	mostStarts = 40
	// No wrong answer comes below a misfit of convincing, so one witness is enough there.
	convincing = 0.1
)

// prober finds starts for an oracle.
type prober struct {
	*objective.Oracle
	fit *state.Fit
	// values holds each candidate's f(x).
	values map[*state.Candidate][]float64
}

func newProber(f *state.Fit) *prober {
	return &prober{f.Model.Oracle, f, map[*state.Candidate][]float64{}}
}

// Plan descends from several starts, and lets the rounds bring in any regulariser.
func Plan(f *state.Fit) (search.Plan, error) {
	d := newProber(f)
	plan := d.plan()
	plan.Conclude = func(best *state.Candidate, confirmed bool) (err error) {
		switch {
		case confirmed:
		case d.needsRounds():
			best.Notef(verdict.DoubtUnlessMet, "rounds_stalled", "the rounds stalled with residuals as large as a failed search leaves: add equations, or give a better anchor")
		default:
			best.Notef(verdict.DoubtUnlessMet, "starts_disagree", "no two starts end at the same close fit: add equations, check the model, or give an anchor")
		}
		if best.Model = best.Model.Near(best.X); best.Model.HasCost() && !d.needsRounds() {
			_, err = search.Reanchor(f, best)
		}
		return err
	}
	return plan, nil
}

func (d *prober) plan() search.Plan {
	if d.needsRounds() {
		return search.Plan{Starters: []search.Starter{search.Once(d.anchored)}}
	}
	return search.Plan{Starters: []search.Starter{d.descended}, Same: d.sameValues}
}

// needsRounds reports whether a descent on the equations alone is ruled out.
func (d *prober) needsRounds() bool { return d.fit.ConvexOnly || d.structured() }

// structured reports whether only a regulariser can single out the answer: a
// descent would meet so few equations at a wrong point.
func (d *prober) structured() bool { return 2*len(d.Y) < 3*d.Dim && d.fit.Model.HasCost() }

// anchored runs the rounds from the user's guess, or from a rough direction.
func (d *prober) anchored() (c *state.Candidate, err error) {
	c = state.NewCandidate(d.fit.Model, slices.Clone(d.fit.Start))
	switch {
	case d.fit.Start != nil:
	case d.fit.Anchor != nil:
		if c.X, err = d.fit.Anchor(); err != nil {
			return nil, err
		}
		kernel.Scale(c.X, d.Length)
	default:
		d.stage(state.AnchorStage, c.X, func() { copy(c.X, d.direction()) })
	}
	d.makeFinite(c.X)
	if _, err = search.Reanchor(d.fit, c); d.misfit(c.X) > convincing {
		c.Witnesses = poll.Never
	}
	return c, err
}

// descended takes a start down a robust loss. It heeds the terms of Omega only as constraints.
func (d *prober) descended(try int, _ *state.Candidate) (c *state.Candidate, err error) {
	switch c = state.NewCandidate(d.fit.Model, slices.Clone(d.fit.Start)); {
	case try == mostStarts:
		return nil, nil
	case try > 0 || !d.fit.HasGuess():
		d.stage(state.AnchorStage, c.X, func() { copy(c.X, d.start(try)) })
	case d.fit.Start == nil:
		if c, err = d.anchored(); err != nil {
			return nil, err
		}
	}
	d.makeFinite(c.X)
	d.stage(state.DescentStage, c.X, func() { c.Exact = d.descend(c.X) })
	if c.Misfit, c.Witnesses = d.misfit(c.X), poll.Many; c.Misfit < convincing {
		c.Witnesses = 1
	}
	// The bundle method's rounds cost as much as many starts, and a convincing fit leaves them nothing to rescue.
	c.Anchored = c.Misfit < convincing || try > 0 || c.Model.HasCost()
	d.values[c] = slices.Clone(d.At(c.X).Values)
	return c, nil
}

func (d *prober) stage(name string, x []float64, work func()) {
	d.fit.Stage(name, false, x, func() objective.Outcome {
		watch := d.fit.Model.Monitor
		out := objective.Outcome{Start: floats.Distance(d.Origin.Values, d.Y, 1), Iterations: -watch.Iterations()}
		work()
		out.Loss, out.Iterations = floats.Distance(d.At(x).Values, d.Y, 1), out.Iterations+watch.Iterations()
		return out
	})
}

// descend lowers Cauchy's loss, whose width follows the residuals so that gross
// errors lose their pull. It reports whether most equations hold.
func (d *prober) descend(x []float64) (fits bool) {
	const mostSteps, idleSteps, widthFactor, rounding = 100, 4, 2.5, 1e-10
	floor := 0.0
	if shape.Describe(&d.fit.Model.Equations).Whole {
		floor = 1 // one count is no gross error, however rare
	}
	least, narrowest, steps, idle := math.Inf(1), math.Inf(1), 0, 0
	descent.Robust(d.fit.Model, x, func() float64 {
		spread, misfit := d.Spread(x), d.misfit(x)
		fits = widthFactor*spread <= rounding*d.Typical
		if idle++; misfit < 0.99*least || max(spread, floor) < 0.8*narrowest {
			idle, least, narrowest = 0, min(least, misfit), min(narrowest, max(spread, floor))
		}
		if steps++; fits || idle == idleSteps || steps > mostSteps || !d.fit.Model.Monitor.Tick(state.DescentStage, misfit) {
			return 0
		}
		return widthFactor * max(spread, floor)
	})
	return fits
}

// sameValues reports whether two fits are as good, with values far nearer to each
// other than to the observations. No symmetry changes those.
func (d *prober) sameValues(a, b *state.Candidate) bool {
	const alike, near = 0.02, 0.3
	of := func(c *state.Candidate) []float64 {
		if d.values[c] == nil {
			d.values[c] = slices.Clone(d.At(c.X).Values)
		}
		return d.values[c]
	}
	return math.Abs(a.Misfit-b.Misfit) <= alike*b.Misfit && floats.Distance(of(a), of(b), 1) <= near*floats.Distance(of(b), d.Y, 1)
}

// misfit is the mean residual over its typical size at 0, with each capped at 1.
func (d *prober) misfit(x []float64) (mean float64) {
	for m, value := range d.At(x).Values {
		mean += min(math.Abs(value-d.Y[m])/d.Typical, 1) / float64(len(d.Y))
	}
	return mean
}
