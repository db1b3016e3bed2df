package fit

import (
	"github.com/anchored/anchored/internal/fit/escape"
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
)

// reconsider searches on where the evidence says that a fit may be stuck, and
// returns the estimate that is to be judged.
func reconsider(f *state.Fit, c *state.Candidate, report *evidence.Report) (*state.Candidate, *evidence.Report, error) {
	// Held-out frames have tested a calibrated candidate, and its equations may not be the starters'.
	if f.ConvexOnly || c.Calibration != nil || c.Final && !report.Holds() || !report.MayBeStuck() {
		return c, report, nil
	}
	robust := f.IsRobust() && !report.Regression
	if !robust && (c.Set == nil || report.Regression) && c.Model.IsConvexUnder(c.Model.Loss.Kind) {
		return c, report, nil
	}
	found, err := escape.Run(f, c, report, robust, starters(f))
	if found == nil || f.Stopped() {
		report.Stopped = f.Model.Monitor.Stopped()
		return c, report, err
	}
	better := found.Likeliest
	if doubtful := report.IsDoubtful(); doubtful || found.Gain > verdict.Decisive || better.Dropped != nil {
		noise.Choose(f, better)
		next := evidence.Gather(f, better)
		// A likelier account of the same x is no reason to change the noise model, or to leave rows out.
		moved := found.Gain > verdict.Decisive && !(f.Distance(better, c.X) < next.Error)
		if doubtful || moved || next.Error < report.Error/2 {
			next.Weigh(found.Best)
			return better, next, nil
		}
		found.Own = found.Best
	}
	report.Weigh(found.Own)
	return c, report, nil
}
