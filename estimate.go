package anchored

import (
	"time"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/link"
)

// Verdict says, from the data alone, how far an estimate can be trusted.
type Verdict string

// The verdicts, best first.
const (
	// Exact means that the equations hold to the tolerance, outliers aside, and
	// that enough of them remain to single out the answer up to the model's symmetry.
	Exact Verdict = "exact"
	// Plausible means that the fit has converged, that the data determine it, and
	// that what is left looks like noise or model error, not like a failed search.
	Plausible Verdict = "plausible"
	// Doubtful is anything else.
	Doubtful Verdict = "doubtful"
)

// Stage is one step of Fit's pipeline, with all its repeats.
type Stage struct {
	Name string
	// Convex is set if the step solved only convex programs.
	Convex bool
	// Gain is the largest fraction of its own objective that a run of it removed.
	Gain               float64
	Iterations, Passes int
}

// Finding is a reason or a warning.
type Finding struct {
	// Code names its kind, and stays the same from release to release.
	Code string `json:"code"`
	Text string `json:"text"`
}

// LinkSpec describes a link in plain data.
type LinkSpec struct {
	Name string `json:"name"`
	// Units is K for a network, max or logsumexp, and otherwise 0.
	Units int `json:"units,omitempty"`
	// Activation and Weights are a network's.
	Activation string    `json:"activation,omitempty"`
	Weights    []float64 `json:"weights,omitempty"`
	// Sharpness is that of logsumexp.
	Sharpness float64 `json:"sharpness,omitempty"`
}

// Estimate is the outcome of Fit.
type Estimate struct {
	// X is the estimate. Where the link ignores its sign or phase, it has that of
	// a given anchor, or else the one that makes its large entries most positive.
	X Point
	// Link is the one that X goes with: the problem's, unless Fit has adjusted it.
	Link    link.Link
	Verdict Verdict
	// Reason explains the verdict and, if it is Doubtful, says what to try.
	Reason string
	// Findings holds the reason, and then the warnings.
	Findings []Finding
	// ErrorEstimate is the expected relative error of X, up to the model's symmetry,
	// from the data alone. It is NaN if there is none.
	ErrorEstimate float64
	// Stopped is IterationLimit, TimeLimit or Canceled if that ended the work, and
	// otherwise empty.
	Stopped Status
	// RMS is that of f(X) - y over all measured rows, outliers included.
	RMS float64
	// Noise is the model that was given or chosen.
	Noise NoiseModel
	// NoiseLevel is a standard deviation, Laplace's scale or, for Poisson and
	// binomial noise, the variance over that of plain counts: a camera's gain. It
	// is NaN if no equations are spare.
	NoiseLevel float64
	// Outliers lists the rows, from 0, that were left out of the fit.
	Outliers []int
	// StdErr holds the standard error of each real of X, of the kind Errors, and is empty
	// if that is ErrorsNone. Lower and Upper are the ends of 95% intervals, and PValue
	// tests whether the real is 0.
	StdErr, Lower, Upper, PValue Point
	Errors                       ErrorKind
	// Undefined is nil unless some errors are NaN. It then has the reason for each of those.
	Undefined []string
	// RSquared is the share of the variance, or of the deviance, that a Regression
	// explains. It is otherwise NaN.
	RSquared float64
	// Collinear lists the columns of the design, from 0, that depend on each other.
	Collinear []int
	// L1 is the weight that AutoL1 chose. It is 0 if a sparse x meets the equations, which needs none.
	L1 float64
	// TV is the weight that AutoTV chose.
	TV float64
	// Instrument is nil unless the design is an imaging operator.
	Instrument *Instrument
	// HeldOut is the mean relative misfit of the amplitudes of frames that the fit did
	// not see, and HeldOutBaseline that of a model with no object. Resolution is the
	// finest half period, in pixels, on which two halves of the frames agree. All are
	// NaN for an exact fit, with too few frames, on several ranks and for other designs.
	HeldOut, HeldOutBaseline, Resolution float64
	// Stages lists what ran, in the order in which each first did.
	Stages   []Stage
	Warnings []string
	// Passes counts products with the design, a fused pair as one.
	Iterations, Passes int
	Elapsed            time.Duration
}

// LinkSpec describes the fitted link, with the units and the sharpness that Fit
// chose. It is empty for an oracle.
func (e *Estimate) LinkSpec() LinkSpec {
	if e.Link == nil {
		return LinkSpec{}
	}
	return LinkSpec(catalog.Of(e.Link))
}

func newEstimate(a *design.Design, r *fit.Result) *Estimate {
	estimate := &Estimate{
		X: newPoint(a, r.X), Link: r.Link, Verdict: Verdict(r.Verdict), Reason: r.Reason.Text, Stopped: Status(r.Stopped),
		RMS: r.RMS, Noise: NoiseModel(r.Noise.String()), NoiseLevel: r.Level, Outliers: r.Outliers,
		Collinear: r.Dependent, L1: r.L1, Passes: r.Passes,
		Findings: []Finding{{r.Reason.Code, r.Reason.Text}}, ErrorEstimate: r.Error,
	}
	estimate.setInference(a, r)
	for _, w := range r.Warnings {
		estimate.Findings, estimate.Warnings = append(estimate.Findings, Finding{w.Code, w.Text}), append(estimate.Warnings, w.Text)
	}
	for _, stage := range r.Stages {
		estimate.Stages = append(estimate.Stages, Stage(stage))
	}
	return estimate
}
