package solver

import (
	"math"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/convex/cert"
)

// solveUntilStopped is solve, with the best point so far if a stop comes within a long kernel.
func (a *attempt) solveUntilStopped(key string, warm *Iterate) (result *Result) {
	if a.m.Try(func() { result = a.solve(key, warm) }) {
		return result
	}
	d, limit := a.main, a.m.Stopped()
	if d == nil {
		halt.Abandon()
	}
	if a.m.Try(func() { result = a.best(d.end(limit)) }) {
		return result
	}
	// Even the point's objective takes a long kernel, as a large nuclear norm does.
	unknown, none := math.NaN(), math.Inf(1)
	report := cert.Report{Status: limit, Objective: unknown, Bound: none, Estimate: none, DualResidual: unknown, Excess: unknown, Error: none}
	return &Result{Report: report, X: d.latest.X, Method: d.method.Name(), UnmetRow: -1}
}
