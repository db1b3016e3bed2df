package verdict

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/model/problem"
)

// Judge gives the verdict on the evidence.
func Judge(e Evidence) Assessment {
	reason := e.reason()
	a := Assessment{Verdict: Doubtful, Reason: reason}
	switch reason.Effect {
	case Warning:
		a.Verdict = Exact
	case NotExact:
		a.Verdict = Plausible
	}
	// The estimate is of the error around this answer. Whatever else is in doubt may be larger.
	if a.Error = e.Error; a.Verdict == Doubtful && !(e.Error > largestError) {
		a.Error = math.NaN()
	}
	for _, f := range append(slices.Clip(e.Findings), e.warnings()...) {
		if f.Effect <= NotExact && f != reason && !slices.Contains(a.Warnings, f) {
			a.Warnings = append(a.Warnings, f)
		}
	}
	return a
}

// reason returns the first finding of the tests, which go from the gravest to the mildest.
func (e Evidence) reason() Finding {
	tests := []Finding{e.unfinished(), e.found(Doubt), e.undetermined(), e.Ambiguity}
	if e.Holds() {
		tests = append(tests, e.found(NotExact), e.shortOfExact(),
			Findingf(Warning, "equations_hold", "%.0f equations hold to %.0e, and they single out the answer", e.Inliers, max(e.Residual, 1e-16)))
	} else {
		// What is wrong with the instrument is the cause of the other doubts.
		tests = append(slices.Insert(tests, 1, e.Picture.doubt()), e.found(DoubtUnlessMet), e.failedFit(), e.tooUncertain(), e.found(NotExact),
			Finding{NotExact, "converged", "the fit has converged, and what is left looks like noise or model error"})
	}
	return cmp.Or(tests...)
}

func (e Evidence) found(effect Effect) Finding {
	if i := slices.IndexFunc(e.Findings, func(f Finding) bool { return f.Effect == effect }); i >= 0 {
		return e.Findings[i]
	}
	return Finding{}
}

func (e Evidence) unfinished() Finding {
	switch {
	case e.Stopped == problem.Canceled:
		return Finding{Doubt, "canceled", "the work was canceled, and this is the best point so far: run it again, with a checkpoint if it is long"}
	case e.Stopped != "":
		return Findingf(Doubt, string(e.Stopped), "the work ended at its %s, and this is the best point so far: raise the limit", strings.ReplaceAll(string(e.Stopped), "_", " "))
	case !e.Finite:
		return Finding{Doubt, "not_finite", "the model is not finite at the best point found: check that it suits the observations"}
	}
	return Finding{}
}

// undetermined names what rules out trust whatever the residuals are.
func (e Evidence) undetermined() Finding {
	switch {
	case e.Regularised && !e.Holds():
	case e.Rows < e.Freedom && !e.Regularised:
		return e.tooFew()
	case e.Collinear && e.Opaque:
		return Finding{Doubt, "symmetry", "the answer can move without changing any equation, to first order: remove the functions' continuous symmetry, such as a global phase, or their redundant unknowns"}
	case e.Collinear:
		return Finding{Doubt, "collinear", "some columns of the design depend on each other, so the data determine the fitted values but not the coefficients: drop the redundant columns"}
	case e.Escapes && e.Separating != "":
		return Findingf(Doubt, "no_minimum", "the loss keeps falling as some coefficients grow, because the outcomes, or the zero counts, are separated by %s: drop or merge those columns, or add a ridge", e.Separating)
	case e.Escapes:
		return Finding{Doubt, "no_minimum", "the loss keeps falling as some coefficients grow, as when a column separates the outcomes or a category has only zero counts: drop or merge those columns"}
	case e.Undetermined && !e.Regularised:
		return Finding{Doubt, "undetermined", "the equations that respond to the unknown leave some directions of it undetermined: add equations or a prior, or fit fewer unknowns"}
	}
	return Finding{}
}

func (e Evidence) tooFew() Finding {
	return Findingf(Doubt, "too_few_equations", "%.0f equations are too few to single out %.0f real unknowns: add equations, or a prior such as sparsity", e.Inliers, e.Freedom)
}

// shortOfExact names what keeps equations that hold from an exact verdict.
func (e Evidence) shortOfExact() Finding {
	switch {
	case e.Rivalry > LinearTo:
		return rivalFits
	case e.Undetermined:
		return ByRegulariser
	case e.Amplification*slightNoise > largestError:
		return Findingf(Doubt, "no_spare_equations", "the equations hold, but there are no more of them than unknowns, so noise would go unseen, and it would be magnified %.0e times: add equations", e.Amplification)
	case e.Inliers == e.Freedom:
		return Finding{NotExact, "no_spare_equations", "the equations hold, but there are no more of them than unknowns, so noise would go unseen"}
	case e.Uncertainty > errorSlack*e.Tol:
		return Findingf(NotExact, "ill_conditioned", "the equations hold, but they are so ill-conditioned that the answer is known only to about %.0e", e.Uncertainty)
	}
	return Finding{}
}

// ByRegulariser is the finding that equations which hold would not determine x by themselves.
var ByRegulariser = Finding{NotExact, "regulariser_decides", "the equations hold, but it is the regulariser that singles out the answer"}

// failedFit names what is wrong with a fit that leaves residuals.
func (e Evidence) failedFit() Finding {
	// So many unknowns explain this much by chance, when each row may choose its phase.
	spareShare := 1 - e.Freedom/e.Inliers
	byChance := spareShare * spareShare
	if e.Regularised {
		byChance = 1
	}
	switch {
	case !e.Converged:
		return Finding{Doubt, "not_converged", "the last stage did not converge: check the model, and rescale or drop columns that are nearly collinear"}
	case e.Inliers <= e.Freedom && !e.Regularised:
		return e.tooFew()
	case e.ChoosesPhases && e.Unexplained > byChance:
		return Finding{Doubt, "explains_nothing", "the fit explains the observations no better than a fit to unrelated ones would: check the model, and that the rows of the design and of the observations are in the same order"}
	}
	return Finding{}
}

// hadChoices reports whether the fit could pick signs, a structure or its rows.
func (e Evidence) hadChoices() bool { return e.ChoosesPhases || e.Choices > 0 || e.Inliers < e.Rows }

var rivalFits = Finding{Doubt, "rival_fits", "another answer, far from this one, fits the data about as well: add equations or a prior"}

// tooUncertain names the cause of a large error, and what would lessen it.
func (e Evidence) tooUncertain() Finding {
	switch {
	case e.Regression:
	case e.Searched && e.Lead < leastLead && (e.hadChoices() || !(e.Error > largestError)):
		return Findingf(Doubt, "chance_fit", "the fit is no closer than %.0f free values and the choice of its rows could make it by chance: add equations or a prior, and check the model and the order of the rows", e.Freedom)
	case e.Inliers-e.Silent-e.Freedom < leastSpare && !e.Regularised:
		return Finding{Doubt, "too_few_spare", "the equations do not hold, and too few of them are spare to tell how large the noise is: add equations or a prior"}
	case e.Rivalry > largestError:
		return rivalFits
	case e.Error > largestError:
		return Findingf(Doubt, "large_error", "the noise leaves the answer uncertain by about %.2g times its size: add equations or a prior, or measure with less noise", e.Error)
	}
	return Finding{}
}

func (e Evidence) warnings() (found []Finding) {
	if e.Inliers < e.Rows {
		found = append(found, Findingf(Warning, "outliers", "%.0f of %.0f rows were taken for outliers and left out of the fit", e.Rows-e.Inliers, e.Rows))
	}
	if e.Dispersion > max(notableDispersion, 1+dispersionErrors/math.Sqrt(e.Inliers)) {
		found = append(found, Findingf(Warning, "overdispersed", "the observations vary %.3g times as much as their noise model would, so the standard errors are about %.2g times too small", e.Dispersion, math.Sqrt(e.Dispersion)))
	}
	return found
}
