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
	// Silent counts the inliers that are 0 where the model is flat at 0, which say nothing
	// of the noise. Choices is the log of the number of structures, such as supports, on offer.
	Silent, Choices float64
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
	// Error is the expected relative error of x, or NaN. Regression is set for a table,
	// counts or outcomes, where a weak effect is a sound result however large that is.
	Error      float64
	Regression bool
	// Amplification, for a nonlinear model with no spare equations, is the relative error of x over that of y.
	Amplification float64
	// PhotonDispersion is the variance of whole intensities over that of photon counts, or 0.
	PhotonDispersion float64
	// HeavyTails is set if the noise was found to be Laplace's, and Fillers if many
	// observations are exactly 0 where the fit expects more.
	HeavyTails, Fillers bool
	Standing
	// Ambiguity, unless its text is empty, names a distant point that fits as well.
	Ambiguity Finding

	// Picture is nil unless frames were held out, or would have been.
	Picture *Picture

	// Findings come from the steps that made the estimate.
	Findings []Finding
}

// Standing is what a search for other answers found.
type Standing struct {
	// Searched is set if there was one.
	Searched bool
	// Lead is the log of how much likelier the estimate makes the data than if they
	// had nothing to do with the design, once every freedom is paid for.
	Lead float64
	// Rivalry is the relative distance to another answer, times the root of that one's probability.
	Rivalry float64
}

// DropsMuch reports whether rows were left out, and so few are spare that the rest may hold by a coincidence of the design.
func (e Evidence) DropsMuch() bool {
	return e.Inliers < e.Rows && e.Inliers-e.Silent-e.Freedom < AmpleSpare
}

// AtPhotonLimit reports whether many spare rows show no more than the noise of counting. No other minimum is lower.
func (e Evidence) AtPhotonLimit() bool {
	return e.PhotonDispersion > 0 && e.PhotonDispersion < photonSlack && e.Inliers-e.Freedom > max(photonRows, e.Freedom/2)
}

// IsDoubtful reports whether that is the verdict.
func (e Evidence) IsDoubtful() bool { return e.reason().Effect > NotExact }

// MayBeStuck reports whether a better estimate may lie elsewhere, or among fewer rows.
func (e Evidence) MayBeStuck() bool {
	switch {
	case e.Stopped != "" || !e.Finite || e.Regularised || e.Collinear || e.Rows <= e.Freedom || e.AtPhotonLimit():
		return false
	case e.Regression:
		return e.Unexplained >= 1
	case e.Holds():
		return e.DropsMuch() || e.Inliers < e.Rows && Judge(e).Verdict != Exact
	case e.IsDoubtful():
		return true
	case e.Error < negligibleError:
		return false
	}
	return e.Error > suspectError || e.Unexplained > suspectUnexplained ||
		e.HeavyTails || e.Fillers || e.Inliers < (1-suspectOutliers)*e.Rows || e.Inliers-e.Silent < fewRows*e.Freedom+e.Choices
}

// Holds reports whether the equations hold to the tolerance, outliers aside.
func (e Evidence) Holds() bool {
	return e.Inliers > LeastInliers*e.Rows && e.Residual <= e.Tol && e.Unmet <= unmetSlack*e.Tol
}

// Assessment is the judge's answer.
type Assessment struct {
	Verdict Verdict
	// Reason explains the verdict, and Warnings are the other things to know.
	Reason   Finding
	Warnings []Finding
	// Error is the expected relative error of x, or NaN if there is none to give.
	Error float64
}
