package job

import (
	"fmt"
	"strings"

	"github.com/anchored/anchored"
)

// noiseTexts says what each noise model's loss is, and what its level measures.
var noiseTexts = map[anchored.NoiseModel][2]string{
	anchored.NoiseGaussian:  {"least squares", "standard deviation"},
	anchored.NoiseLaplace:   {"least absolute deviations", "scale"},
	anchored.NoisePoisson:   {"Poisson likelihood", "gain or dispersion"},
	anchored.NoiseBinomial:  {"binomial likelihood", "dispersion"},
	anchored.NoiseAmplitude: {"least squares on amplitudes", "standard deviation"},
}

func (t *task) describeEstimate(out *Report, e *anchored.Estimate) {
	out.linef("Verdict", "%s: %s", e.Verdict, e.Reason)
	if isFinite(e.ErrorEstimate) {
		out.linef("Likely error", "%.2g, relative, estimated from the data alone", e.ErrorEstimate)
	}
	if t.data.columns.LogLog {
		out.linef("Residual", "%.5g RMS, in logs", e.RMS)
	} else {
		out.linef("Residual", "%.5g RMS", e.RMS)
	}
	if texts, known := noiseTexts[e.Noise]; known && e.Verdict != anchored.Exact {
		text := fmt.Sprintf("%s (%s)", e.Noise, texts[0])
		if isFinite(e.NoiseLevel) {
			text += fmt.Sprintf(", %s %.4g", texts[1], e.NoiseLevel)
		}
		switch o := t.fitOptions; {
		case o.Quantile > 0:
			text = fmt.Sprintf("any; the fit is of the quantile %g", o.Quantile)
		case o.Noise != "" && o.Noise != anchored.NoiseAuto:
		case o.Ridge > 0 || o.Regression && !o.ConvexOnly && !e.Link.Traits().Radial:
			text += "; the fit estimates the mean, whatever the noise is"
		default:
			text += "; chosen from the data"
		}
		out.linef("Noise", "%s", text)
	}
	if len(e.Outliers) > 0 {
		out.linef("Outliers", "%s left out: %s", counted(len(e.Outliers), "row"), t.places(e.Outliers))
	}
	if e.L1 > 0 {
		out.linef("l1 weight", "%.4g, chosen from the data", e.L1)
	}
	if e.TV > 0 {
		out.linef("TV weight", "%.3g", e.TV)
	}
	describeStages(out, e.Stages)
	out.linef("Work", "%.3g s, %d passes over the design", e.Elapsed.Seconds(), e.Passes)
}

func describeStages(out *Report, stages []anchored.Stage) {
	lines := make([]string, len(stages))
	for i, s := range stages {
		lines[i] = describeStage(s)
	}
	out.linef("Stages", "%s", strings.Join(lines, "\n"))
}

func describeStage(s anchored.Stage) string {
	kind := "not convex"
	if s.Convex {
		kind = "convex"
	}
	switch {
	case !(s.Gain > 1e-6): // less is rounding, or nothing that a reader would miss
		return fmt.Sprintf("%s (%s)", s.Name, kind)
	case s.Gain > 0.999:
		// Rounding would claim that no loss is left.
		return fmt.Sprintf("%s (%s): loss down over 99.9%%", s.Name, kind)
	}
	return fmt.Sprintf("%s (%s): loss down %.3g%%", s.Name, kind, 100*s.Gain)
}
