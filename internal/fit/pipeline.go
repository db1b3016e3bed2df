// Package fit is the pipeline that takes equations to their best estimate and a verdict on it.
package fit

import (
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
	f, err := plan(given, o)
	if err != nil {
		return nil, err
	}
	c, err := search.Run(f, starters(f))
	if err != nil {
		return nil, err
	}
	noise.Choose(f, c)
	structure.Debias(f, c)
	report := evidence.Gather(f, c)
	if sharpen(f, c, report) {
		report = evidence.Gather(f, c)
	}
	restore(given, f, c, report)
	return newResult(f, c, report, verdict.Judge(report.Evidence)), given.Monitor.Err()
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
