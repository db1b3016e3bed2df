package fit

import (
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

// Verdict says how far an estimate can be trusted.
type Verdict string

// The verdicts, best first.
const (
	Exact     Verdict = "exact"
	Plausible Verdict = "plausible"
	Doubtful  Verdict = "doubtful"
)

// Stage is one step of the pipeline, with all its repeats.
type Stage struct {
	Name   string
	Convex bool
	// Gain is the largest fraction of its own objective that a run of it removed.
	Gain               float64
	Iterations, Passes int
}

// Result is a judged estimate. A route may change it after Judge.
type Result struct {
	X []float64
	// Link is the one that X goes with.
	Link    link.Link
	Verdict Verdict
	// Reason explains the verdict and, if it is doubtful, says what to try.
	Reason string
	// Stopped names the limit that ended the work, if one did.
	Stopped problem.Status
	// RMS is that of f(x) - y over all measured rows.
	RMS   float64
	Noise loss.Kind
	// Level is the noise's standard deviation, Laplace's scale, or the variance
	// of Poisson or binomial noise over that of counts.
	Level float64
	// Outliers lists rows, from 0, over all ranks.
	Outliers []int
	// StdErr has one value for each real of X, or is nil.
	StdErr []float64
	// Collinear lists the columns of the design that depend on each other.
	Collinear []int
	// L1 is the weight that a route chose.
	L1       float64
	Stages   []Stage
	Warnings []string
}
