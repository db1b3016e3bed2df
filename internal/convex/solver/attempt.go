package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// Mending may fail mostFailures times, each at an error retryShare of the last.
	mostFailures, retryShare = 5, 0.25
	// The columns come under suspicion at a first normal matrix of uneasyCondition,
	// or after uneasySteps of Newton's method.
	uneasyCondition, uneasySteps = 1e6, 30
)

// attempt is the work on a program in one set of coordinates, which may come to
// include its LeastExcess.
type attempt struct {
	m *monitor.Monitor
	// p is the program in the methods' coordinates, and judged in the checker's.
	p, judged *problem.Reduced
	checker   *cert.Checker
	main      *driver
	// findsBasis takes a thorough look at the columns. It reports whether that
	// gives better coordinates, and may be nil.
	findsBasis func() bool
	// abandoned is set when the attempt can gain no more.
	abandoned bool
	// feasible is a point known to be so, or nil. Once searched is set, no more
	// are looked for.
	feasible []float64
	searched bool
	// ray is a direction that the checker has accepted, or nil.
	ray         []float64
	raySearched bool
	doubts      int
	// ripeAt is the step at which the error first came within mendBelow, or 0.
	ripeAt    int
	mendBelow float64
}

func (a *attempt) solve(key string, warm *Iterate) *Result {
	if status, row, found := a.checker.UnmetRow(); found {
		result := a.leastBudget(nil)
		result.Status, result.UnmetRow = status, row
		return result
	}
	if result := a.solveDirectly(); result != nil {
		return result
	}
	a.ray = a.dependentRay()
	if recentred := a.p.Recentred(); recentred != nil {
		a.p = recentred
	}
	a.main, a.mendBelow = newDriver(a.m, a.p, a.judged, a.m.Tol, key, warm), a.m.Tol
	for {
		var limit problem.Status
		if a.ray == nil {
			limit = a.main.run(a.decided)
		}
		if limit == problem.Stalled && a.main.best.Status == "" && a.main.report.Error < 1 {
			a.prove()
		}
		switch {
		case a.main.best.Status == problem.Optimal:
			return a.best(problem.Optimal)
		case limit != "" && limit != problem.Stalled:
			return a.best(limit)
		case a.abandoned && a.main.failures < mostFailures:
			return a.best(problem.Stalled)
		}
		if result := a.searchFeasible(); result != nil {
			return result
		}
		stalled := limit != "" || a.abandoned
		if a.ray == nil && stalled {
			a.ray = a.searchRay()
		}
		if a.ray != nil && a.feasible != nil {
			if report, proved := a.checker.Unbounded(a.feasible, a.ray); proved {
				return &Result{Report: report, X: a.feasible, Method: a.main.method.Name(), Ray: a.ray, UnmetRow: -1}
			}
		}
		if stalled || a.ray != nil {
			return a.best(problem.Stalled)
		}
	}
}

// best returns the best point, with figures from the user's own design.
func (a *attempt) best(status problem.Status) *Result {
	d := a.main
	if d.bestX == nil {
		d.end(status)
	}
	result := &Result{Report: d.best, X: d.bestX, Method: d.bestMethod, UnmetRow: -1}
	if status != problem.Optimal && a.judged.Basis != nil {
		result.Excess = a.checker.Describe(d.bestX).Excess
	}
	if result.Status = status; status == problem.Stalled && a.m.Stopped() != "" {
		result.Status = a.m.Stopped()
	}
	if d.key == "" && d.steps > 0 {
		result.Warm = d.method.Iterate()
		a.p.ToGiven(result.Warm.X)
	}
	return result
}

// decided interrupts the main driver at a proof, or at signs that there is none.
func (a *attempt) decided() bool {
	d := a.main
	if a.findsBasis != nil && d.uneasy() && a.findsBasis() {
		a.abandoned, d.best.Status = true, ""
		return true
	}
	if d.report.Error <= a.mendBelow {
		if a.ripeAt == 0 {
			a.ripeAt = d.steps
		}
		return (a.settled() || d.steps > a.ripeAt*3/2+10 || d.spent()) && a.prove()
	}
	if d.best.Status == problem.Optimal {
		return d.steps > a.ripeAt*3/2+10
	}
	if a.ray = a.findRay(); a.ray != nil {
		return true
	}
	// A bound far below the objective means that the multipliers are running away.
	runaway := d.report.Estimate < d.report.Objective-0.3*a.checker.Detail()*math.Abs(d.report.Objective) && !a.checker.Feasible(d.report)
	if a.doubts++; !runaway {
		a.doubts = 0
	}
	return a.doubts >= 2 && !a.searched && a.p.Multiplier == 0
}

// prove mends the latest multipliers, and reports whether that ends the driver's work.
func (a *attempt) prove() bool {
	d := a.main
	c, report := d.mend()
	if d.record(c, report); report.Status == problem.Optimal {
		return true
	}
	if !math.IsInf(report.Bound, 1) {
		d.best.Bound = min(d.best.Bound, report.Bound)
	} else if a.ray = a.searchRay(); a.ray != nil {
		// What no multipliers can explain is often a ray of very small gain.
		return true
	}
	d.failures++
	a.mendBelow, a.abandoned = retryShare*d.report.Error, d.failures == mostFailures
	return a.abandoned
}

// settled reports whether a point within the tolerance is also as near to the truth as
// that promises. A point whose equations all but hold has found noiseless
// data, where the objective says less about x than the last move does.
func (a *attempt) settled() bool {
	d, tol := a.main, a.m.Tol*a.checker.Detail()
	if d.report.Misfit > 1e3*tol*a.judged.YScale {
		return true
	}
	move := slices.Clone(d.latest.X)
	kernel.Axpy(move, -1, d.previous)
	remaining := kernel.Norm(move)
	if _, fast := d.method.(*interior); fast && d.previousMisfit < 1e-2*a.judged.YScale {
		// Its error falls with the misfit, by orders of magnitude a step.
		remaining *= min(10*d.report.Misfit/d.previousMisfit, 1)
	}
	return remaining <= tol*kernel.Norm(d.latest.X) && d.report.Misfit <= tol/2*a.judged.YScale
}

// uneasy reports signs that the columns are ill-conditioned.
func (d *driver) uneasy() bool {
	switch method := d.method.(type) {
	case *interior:
		return method.firstCondition > uneasyCondition
	case *newton:
		return d.steps > d.began+uneasySteps
	}
	return d.failures > 0
}

// spent reports that the present method is about to give way.
func (d *driver) spent() bool {
	method, ok := d.method.(*interior)
	return ok && method.Spent()
}
