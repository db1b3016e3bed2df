package anchored

import (
	"cmp"
	"math"
	"time"

	"github.com/anchored/anchored/internal/fit/verdict"
)

// result is a *Solution or an *Estimate.
type result[Fields any] interface {
	*Fields
	// stopShort makes it the outcome of a job that was stopped before it had a point.
	stopShort(j *job, origin Point)
}

// untilStopped runs a job. Once the call has been stopped, only its first column is
// begun: even a few passes for each of thousands would take long.
func untilStopped[Fields any, Result result[Fields]](j *job, origin func() Point, work func() (Result, error)) (r Result, err error) {
	if j.column > 0 && j.monitor.Ended() || !j.monitor.Try(func() { r, err = work() }) {
		r = new(Fields)
		r.stopShort(j, origin())
	}
	return r, cmp.Or(err, j.monitor.Err())
}

func (s *Solution) stopShort(j *job, origin Point) {
	status, unknown := j.monitor.Stopped(), math.NaN()
	*s = Solution{
		Status: Status(status), X: origin, Method: "none", Advice: unprovedAdvice(status, math.Inf(1), 0, 0),
		Objective: unknown, Bound: math.Inf(1), DualResidual: unknown, Excess: unknown, Budget: unknown,
		Iterations: j.monitor.Iterations(), Elapsed: time.Since(j.started),
	}
}

func (e *Estimate) stopShort(j *job, origin Point) {
	status, unknown := j.monitor.Stopped(), math.NaN()
	reason := verdict.Judge(verdict.Evidence{Stopped: status}).Reason
	none := Finding{"no_estimate", "the work ended before there was an estimate, so the one that is given is 0"}
	*e = Estimate{
		X: origin, Verdict: Doubtful, Stopped: Status(status), Noise: NoiseAuto,
		Reason: reason.Text, Findings: []Finding{{reason.Code, reason.Text}, none}, Warnings: []string{none.Text},
		RMS: unknown, NoiseLevel: unknown, ErrorEstimate: unknown, RSquared: unknown, Errors: ErrorsNone,
		Iterations: j.monitor.Iterations(), Elapsed: time.Since(j.started),
	}
	if j.equations != nil {
		e.Link = j.equations.Link
	}
}
