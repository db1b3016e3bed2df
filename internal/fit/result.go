package fit

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// Result is a judged estimate.
type Result struct {
	verdict.Assessment
	*evidence.Report
	Inference
	// X is the estimate, and Link the one that it goes with.
	X     []float64
	Link  link.Link
	Noise loss.Kind
	// L1 is the weight that was chosen.
	L1     float64
	Stages []state.Stage
	Passes int
	// Design is the one that X goes with, and Calibration says how it was found, if it was not given.
	Design      *design.Design
	Calibration *calibrate.Result
}

func newResult(given *objective.Model, a *answer, inference Inference, assessment verdict.Assessment) *Result {
	passes := a.fit.Passes()
	if given.Oracle == nil {
		passes = given.A.Passes()
	}
	return &Result{
		Assessment: assessment, Report: a.Report, Inference: inference,
		X: a.X, Link: a.Model.Link, Noise: a.Model.Loss.Kind, L1: a.L1, Stages: a.fit.Stages, Passes: passes,
		Design: a.Model.A, Calibration: a.Calibration,
	}
}
