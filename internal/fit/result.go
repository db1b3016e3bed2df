package fit

import (
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/link"
)

// Result is a judged estimate.
type Result struct {
	verdict.Assessment
	*evidence.Report
	// X is the estimate, and Link the one that it goes with.
	X     []float64
	Link  link.Link
	Noise loss.Kind
	// L1 is the weight that was chosen.
	L1     float64
	Stages []state.Stage
	Passes int
}

func newResult(f *state.Fit, c *state.Candidate, report *evidence.Report, a verdict.Assessment) *Result {
	return &Result{Assessment: a, Report: report, X: c.X, Link: c.Model.Link, Noise: c.Model.Loss.Kind, L1: c.L1, Stages: f.Stages, Passes: f.Passes()}
}
