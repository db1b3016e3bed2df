package job

import (
	"fmt"
	"math"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/diagnose"
	"github.com/anchored/anchored/theory"
)

// findingFields gives the JSON of one problem's diagnosis.
func findingFields(f *diagnose.Findings) object {
	var fields object
	if truth := f.Truth; truth != nil {
		var inCone any
		if truth.Decided {
			inCone = truth.Inside
		}
		fields = object{
			{"delta", truth.Delta}, {"anchor_in_cone", inCone}, {"cone_evidence", truth.Evidence}, {"cone_distance", truth.Distance},
			{"error", truth.Error}, {"error_bound", truth.Bound}, {"bound_equations", math.Ceil(truth.Guarantee.Equations)},
			{"mean_noise", truth.Noise}, {"epsilon", truth.Epsilon},
			{"tau", sampledFields(truth.Tau)}, {"varsigma", sampledFields(truth.Varsigma)}, {"rademacher", sampledFields(truth.Complexity)},
		}
	}
	fields = append(fields, object{
		{"status", f.Solution.Status}, {"budget", f.Solution.Budget}, {"anchor", f.Solution.AnchorRecipe}, {"spectral_gap", f.SpectralGap},
		{"conditioning", f.Conditioning}, {"activity", f.Activity}, {"residuals", f.Shape}, {"held_out", f.HeldOut},
	}...)
	if f.Fit != nil {
		fields.set("verdict", f.Fit.Verdict)
	}
	return fields
}

func sampledFields(e theory.Estimate) object {
	return object{{"estimate", e.Value}, {"standard_error", e.StdErr}, {"searched", e.Searched}}
}

func (d *diagnosis) describeFindings(out *Report, f *diagnose.Findings) {
	s := f.Solution
	out.linef("Program", "%s, with the %s anchor and a budget of %.4g", s.Status, s.AnchorRecipe, s.Budget)
	method := "the same program"
	switch {
	case f.Fit != nil:
		method = "fit"
		out.linef("Estimate", "that of fit, which is %s: %s", f.Fit.Verdict, f.Fit.Reason)
	case d.estimateFile != "":
		out.linef("Estimate", "that of %s", d.estimateFile)
	case f.X == nil:
		out.linef("Advice", "%s", s.Advice)
		out.linef("Estimate", "none to explain; add --fit to explain that of 'anchored fit'")
	case s.Advice != "":
		out.linef("Advice", "%s", s.Advice)
	}
	if isFinite(f.SpectralGap) {
		out.linef("Spectral gap", "%.3g, relative, in the mean of y a a^H; near 0, an anchor from that matrix is unreliable", f.SpectralGap)
	}
	if f.X != nil {
		out.linef("Gradients", "%s", conditioningText(*f.Conditioning))
		out.linef("Equations", "%d active, %d slack (f below y), %d exceeded (f above y)", f.Activity.Active, f.Activity.Slack, f.Activity.Exceeded)
		out.linef("Residuals", "%s", shapeText(*f.Shape))
	}
	if h := f.HeldOut; isFinite(h.RMS) {
		out.linef("Held out", "RMS %.3g on %s hidden from %s, and %.3g on the others", h.RMS, counted(h.Rows, "equation"), method, h.FittedRMS)
	} else if h.Rows > 0 {
		out.linef("Held out", "with %s hidden, %s has no answer", counted(h.Rows, "equation"), method)
	}
	if f.Truth != nil {
		describeTruth(out, f.Truth, s)
	}
}

func conditioningText(c diagnose.Conditioning) string {
	switch {
	case c.Unknowns == 0:
		return "none to measure: no entry of the estimate is free"
	case math.IsInf(c.Number, 1):
		return fmt.Sprintf("singular over %s: some direction changes no equation", counted(c.Unknowns, "real unknown"))
	case c.AtLeast:
		return fmt.Sprintf("condition number at least %.3g over %s", c.Number, counted(c.Unknowns, "real unknown"))
	}
	return fmt.Sprintf("condition number %.3g over %s", c.Number, counted(c.Unknowns, "real unknown"))
}

func shapeText(s diagnose.Shape) string {
	if s.Reading == diagnose.AllZero || !isFinite(s.Kurtosis) {
		return fmt.Sprintf("RMS %.3g: %s", s.RMS, s.Reading)
	}
	return fmt.Sprintf("RMS %.3g: %s\nmean %.3g, skewness %.3g, excess kurtosis %.3g, %s", s.RMS, s.Reading, s.Mean, s.Skewness, s.Kurtosis, counted(s.Outliers, "outlier"))
}

func describeTruth(out *Report, truth *diagnose.Truth, s *anchored.Solution) {
	out.linef("Delta", "%.4f, the anchor's correlation with the truth", truth.Delta)
	out.linef("Cone test", "%s", coneText(truth.Geometry))
	if !truth.Inside {
		out.linef("Bound", "none: it holds only for an anchor inside the cone")
		return
	}
	if !isFinite(truth.Tau.Value) {
		out.linef("Bound", "not estimated: the gradients are too many to hold, or the regulariser leaves no ascent direction to search")
		return
	}
	out.linef("Constants", "tau %.3g ± %.1g, varsigma %.3g ± %.1g, Rademacher complexity %.3g ± %.1g\nestimated by search and sampling over this anchor's ascent set; no guarantee",
		truth.Tau.Value, truth.Tau.StdErr, truth.Varsigma.Value, truth.Varsigma.StdErr, truth.Complexity.Value, truth.Complexity.StdErr)
	switch {
	case truth.Epsilon < 0:
		out.linef("Bound", "none: the budget shuts out the truth, which needs %.4g", s.Budget-truth.Epsilon)
	case truth.Noise+truth.Epsilon == 0:
		out.linef("Bound", "0, to the solver's tolerance: there is no noise, and the budget is 0")
	default:
		out.linef("Bound", "%.3g on one program's relative error, by (2.9) with mean |noise| %.3g and epsilon %.3g\nan estimate; the paper proves it only for %.2g equations or more",
			truth.Bound, truth.Noise, truth.Epsilon, truth.Guarantee.Equations)
	}
}

func coneText(g diagnose.Geometry) string {
	const (
		inside  = "inside: without noise, one program with this anchor recovers the truth\n"
		outside = "outside: even without noise, one program with this anchor misses the truth\n"
		remedy  = "; add equations, improve the anchor, or use 'anchored fit'"
	)
	switch {
	case !g.Decided:
		return "undecided: the noiseless program stopped short; raise --max-iter or --time-limit"
	case g.Evidence == diagnose.ByConstraint:
		return outside + "the truth breaks a constraint, such as --real or --nonneg"
	case g.Evidence == diagnose.ByMultipliers:
		return inside + fmt.Sprintf("proved by non-negative weights on %s", counted(g.Multipliers, "gradient"))
	case g.Evidence == diagnose.ByDirection:
		return outside + "proved by a separating direction" + remedy
	case g.Inside:
		return inside + "found by solving that program"
	}
	return outside + "found by solving that program" + remedy
}
