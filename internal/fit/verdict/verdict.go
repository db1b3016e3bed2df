// Package verdict is the judge: a pure function from the evidence on an estimate
// to a word on whether to trust it.
package verdict

import (
	"fmt"

	"github.com/anchored/anchored/internal/model/problem"
)

// Verdict says how far an estimate can be trusted.
type Verdict string

// The verdicts, best first.
const (
	Exact     Verdict = "exact"
	Plausible Verdict = "plausible"
	Doubtful  Verdict = "doubtful"
)

// Effect is what a finding does to the verdict.
type Effect int

// The effects, mildest first.
const (
	// Warning changes nothing.
	Warning Effect = iota
	// NotExact leaves the estimate plausible at best.
	NotExact
	// DoubtUnlessMet makes it doubtful unless the equations hold.
	DoubtUnlessMet
	// Doubt makes it doubtful.
	Doubt
)

// Finding is something that the user should know of an estimate. Scripts rely on
// its code. Its text says what was found and, if it is a doubt, what to try.
type Finding struct {
	Effect     Effect
	Code, Text string
}

// Findingf returns a finding with a formatted text.
func Findingf(effect Effect, code, format string, args ...any) Finding {
	return Finding{effect, code, fmt.Sprintf(format, args...)}
}

// Evidence is all that the judge knows.
type Evidence struct {
	// Tol is the user's tolerance.
	Tol float64
	// Stopped names the limit that ended the work, if one did.
	Stopped problem.Status
	// Finite is set if the model has a value at every row, and Converged if the estimate is a minimum.
	Finite, Converged bool
	// Regularised is set if Omega settles what the data leave open.
	Regularised bool
	// ChoosesPhases is set if each row's sign or phase is free, and Opaque if the functions are an oracle's.
	ChoosesPhases, Opaque bool

	// Rows counts the measured equations, Inliers those that were fitted, and
	// Freedom the reals that they must determine.
	Rows, Inliers, Freedom float64
	// Residual is the inliers' rms residual over the size of their observations.
	// Unmet is the most by which a mean falls short of a saturated observation, on that scale.
	Residual, Unmet float64
	// Unexplained is the inliers' squared residuals over their squared distances from
	// their mean, or 0 if those are only rounding.
	Unexplained float64
	// Dispersion is the variance of counts or outcomes over what their law gives, or 0.
	Dispersion float64

	// Collinear is set if columns of the design depend on each other, Undetermined if x can
	// move at no cost other than by a symmetry, and Escapes if the loss has no minimum.
	Collinear, Undetermined, Escapes bool
	// Separating names the columns along which it falls, if they are known.
	Separating string
	// Uncertainty is the relative error of x that the residuals and the Jacobian imply.
	Uncertainty float64
	// Ambiguity, unless its text is empty, names a distant point that fits as well.
	Ambiguity Finding

	// Findings come from the steps that made the estimate.
	Findings []Finding
}

// Holds reports whether the equations hold to the tolerance, outliers aside.
func (e Evidence) Holds() bool {
	return e.Inliers > leastInliers*e.Rows && e.Residual <= e.Tol && e.Unmet <= unmetSlack*e.Tol
}

// Assessment is the judge's answer.
type Assessment struct {
	Verdict Verdict
	// Reason explains the verdict, and Warnings are the other things to know.
	Reason   Finding
	Warnings []Finding
}
