// Package fit is the pipeline that takes equations to their best estimate and a verdict on it.
package fit

import (
	"math"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/structure"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
)

// Run fits a model.
func Run(given *objective.Model, o state.Options) (*Result, error) {
	given, findings := codeOutcomes(given)
	a, err := onSoundRows(given, o)
	if err != nil {
		return nil, err
	}
	a.Report.Findings = append(a.Report.Findings, findings...)
	a.NameSeparating(a.Model, a.X, o.Names)
	inference := Inference{ErrorKind: state.NoErrors, Explained: math.NaN()}
	if watch := given.Monitor; !watch.Try(func() { inference = a.inferErrors(o) }) {
		a.Stopped = watch.Stopped()
	}
	return newResult(given, a, inference, verdict.Judge(a.Evidence)), given.Monitor.Err()
}

// answer is a candidate in the user's terms, with the evidence on it.
type answer struct {
	fit *state.Fit
	*state.Candidate
	*evidence.Report
}

// estimate takes all the rows of a model through the pipeline.
func estimate(users *objective.Model, o state.Options) (*answer, error) {
	given, centring, err := centre(users, &o)
	if err != nil {
		return nil, err
	}
	f, err := plan(given, o)
	if err != nil {
		return nil, err
	}
	var c *state.Candidate
	if !users.Monitor.Try(func() { c, err = search.Run(f, starters(f)) }) {
		c = f.Salvage()
	}
	if err != nil {
		return nil, err
	}
	addRidge(f, c)
	var refitted *answer
	users.Monitor.Try(func() {
		noise.Choose(f, c)
		structure.Debias(f, c)
		refitted = refitInUse(users, o, f, c)
	})
	if refitted != nil {
		return refitted, nil
	}
	report := evidence.Gather(f, c)
	if sharpen(f, c, report) {
		report = evidence.Gather(f, c)
	}
	if !users.Monitor.Try(func() { c, report, err = reconsider(f, c, report) }) {
		report.Stopped = users.Monitor.Stopped()
	}
	if err != nil {
		return nil, err
	}
	restore(given, f, c, report)
	centring.undo(users, c)
	return &answer{f, c, report}, nil
}

// addRidge brings in the ridge, which the search has no need of.
func addRidge(f *state.Fit, c *state.Candidate) {
	if f.Ridge == 0 {
		return
	}
	c.Model.Ridge, c.Exact, c.Final, c.Metric = objective.Ridge{Weight: f.RidgeOn(f.Model)}, false, false, nil
	if f.Basis != nil {
		c.Model.Ridge.Basis = f.Basis.With(c.Model.A.Units())
	}
}

// sharpen goes on with a descent that stopped at a small residual, where the
// equations are too ill-conditioned for that to mean a small error. It reports
// whether X has moved.
func sharpen(f *state.Fit, c *state.Candidate, r *evidence.Report) bool {
	// The uncertainty is itself uncertain, so the descent aims well below the tolerance.
	const margin = 30
	m := c.Model
	if !r.Holds() || r.Uncertainty <= r.Tol || c.Enough() == 0 || f.ConvexOnly || m.HasCost() || f.Stopped() {
		return false
	}
	options := descent.Options{Stage: state.LikelihoodStage, Metric: c.Metric, Enough: r.Residual * r.Tol / r.Uncertainty / margin}
	out := f.Stage(options.Stage, m.IsConvexUnder(m.Loss.Kind), c.X, func() objective.Outcome { return c.Minimize(m, c.X, options) })
	return out.Loss < out.Start
}
