// Package solver solves the convex program. A first-order method starts, a
// second-order one takes over where that is cheaper, and the checker has the last word.
package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Result is how the work on a program ended. Its Status is never empty.
type Result struct {
	cert.Report
	// X is the answer, or the best point at a limit. For an unbounded program it
	// is a feasible point, and for an infeasible one a point of least excess.
	X []float64
	// Method names the one that gave X.
	Method string
	// Ray proves a program unbounded.
	Ray []float64
	// Conflict proves one infeasible: these weights, one a local equation, mix
	// the equations into one that no point can meet. It is nil if UnmetRow is
	// the proof.
	Conflict []float64
	// UnmetRow is the equation, from 0, whose observation the link cannot come
	// down to, or -1.
	UnmetRow int
	// Warm gives a start for a similar program. It may be nil.
	Warm *Iterate
}

// Run solves p to the monitor's tolerance, from warm if that is not nil. Any
// field of warm may be left empty.
func Run(m *monitor.Monitor, p *problem.Program, warm *Iterate) *Result {
	return run(m, p, warm, "")
}

// RunResumable is Run for the one program of a job whose state goes in the checkpoint.
func RunResumable(m *monitor.Monitor, p *problem.Program, warm *Iterate) *Result {
	return run(m, p, warm, "solve")
}

// attempt is the work on one program, which may come to include its LeastExcess.
type attempt struct {
	m       *monitor.Monitor
	p       *problem.Reduced
	checker *cert.Checker
	main    *driver
	// feasible is a point known to be so, or nil. Once searched is set, no more
	// are looked for.
	feasible []float64
	searched bool
	// ray is a direction that the checker has accepted, or nil.
	ray         []float64
	raySearched bool
	doubts      int
	// provedAt is the step at which optimality was first proved, or 0.
	provedAt int
}

func run(m *monitor.Monitor, program *problem.Program, warm *Iterate, key string) *Result {
	p := problem.Reduce(program)
	a := &attempt{m: m, p: p, checker: cert.New(p, m.Tol)}
	if status, row, found := a.checker.UnmetRow(); found {
		result := a.searchFeasible(true)
		result.Status, result.UnmetRow, result.Conflict = status, row, nil
		return result
	}
	if result := a.solveDirectly(); result != nil {
		return result
	}
	a.main = newDriver(m, p, m.Tol, key, warm)
	for {
		limit := a.main.run(a.decided)
		if a.main.best.Status == problem.Optimal {
			return a.best(problem.Optimal)
		}
		if limit != "" && limit != problem.Stalled {
			return a.best(limit)
		}
		if result := a.searchFeasible(false); result != nil {
			return result
		}
		if a.ray == nil && limit == problem.Stalled {
			a.ray = a.searchRay()
		}
		if a.ray != nil && a.feasible != nil {
			if report, proved := a.checker.Unbounded(a.feasible, a.ray); proved {
				return &Result{Report: report, X: a.feasible, Method: a.main.method.Name(), Ray: a.ray, UnmetRow: -1}
			}
		}
		if limit != "" || a.ray != nil {
			if limit = m.Stopped(); limit == "" {
				limit = problem.Stalled
			}
			return a.best(limit)
		}
	}
}

func (a *attempt) best(status problem.Status) *Result {
	d := a.main
	result := &Result{Report: d.best, X: d.bestX, Method: d.bestMethod, UnmetRow: -1}
	result.Status = status
	if d.key == "" && d.steps > 0 {
		result.Warm = d.method.Iterate()
	}
	return result
}

// decided interrupts the main driver at a proof, or at signs that there is none.
func (a *attempt) decided() bool {
	d := a.main
	if d.report.Status == problem.Optimal && a.provedAt == 0 {
		a.provedAt = d.steps
	}
	if a.provedAt > 0 {
		return a.settled() || d.steps > a.provedAt*3/2+10
	}
	if a.ray = a.findRay(); a.ray != nil {
		return true
	}
	// A bound far below the objective means that the multipliers are running away.
	runaway := d.report.Bound < d.report.Objective-0.3*math.Abs(d.report.Objective) && !a.checker.Feasible(d.report)
	if a.doubts++; !runaway {
		a.doubts = 0
	}
	return a.doubts >= 2 && !a.searched && a.p.Multiplier == 0
}

// settled reports whether a proved point is also as near to the truth as the
// tolerance promises. A point whose equations all but hold has found noiseless
// data, where the objective says less about x than the last move does.
func (a *attempt) settled() bool {
	d, tol := a.main, a.m.Tol
	if d.report.Status != problem.Optimal {
		return false
	}
	if d.report.Misfit > 1e3*tol*a.p.YScale {
		return true
	}
	move := slices.Clone(d.latest.X)
	kernel.Axpy(move, -1, d.previous)
	remaining := kernel.Norm(move)
	if _, fast := d.method.(*interior); fast && d.previousMisfit < 1e-2*a.p.YScale {
		// Its error falls with the misfit, by orders of magnitude a step.
		remaining *= min(10*d.report.Misfit/d.previousMisfit, 1)
	}
	return remaining <= tol*kernel.Norm(d.latest.X) && d.report.Misfit <= tol/2*a.p.YScale
}

// searchFeasible minimises the excess, once. It returns a result if that proves
// the program infeasible, as it always does when that is known already.
func (a *attempt) searchFeasible(knownInfeasible bool) *Result {
	if a.searched {
		return nil
	}
	a.searched = true
	origin := make([]float64, a.p.A.Len())
	atOrigin := a.checker.Describe(origin)
	if allowed := !math.IsInf(atOrigin.Objective, -1); allowed && knownInfeasible && atOrigin.Excess <= a.p.Floor/a.p.Count {
		return a.infeasible(origin, "none")
	} else if allowed && !knownInfeasible && (a.checker.Feasible(atOrigin) || a.p.Multiplier > 0) {
		a.feasible = origin
		return nil
	}
	// The least excess is wanted to leastExcessTol, but its proof needs far more.
	const leastExcessTol = 1e-5
	d := newDriver(a.m, cert.LeastExcess(a.p), 1e-10, "", nil)
	d.label = "least excess, "
	var status problem.Status
	var conflict []float64
	d.run(func() bool {
		if !knownInfeasible && conflict == nil && a.checker.Feasible(d.report) {
			a.feasible = slices.Clone(d.latest.X)
			return true
		}
		if proof, proved := d.checker.Infeasible(&d.latest, a.p.Budget); proved {
			status, conflict = proof, append(conflict[:0], d.latest.Weights...)
		}
		return d.report.Status != "" || ((knownInfeasible || conflict != nil) && d.best.Error <= leastExcessTol)
	})
	if conflict == nil && !knownInfeasible {
		return nil
	}
	result := a.infeasible(d.bestX, d.bestMethod)
	result.Status, result.Conflict = status, conflict
	return result
}

func (a *attempt) infeasible(x []float64, method string) *Result {
	report := a.checker.Describe(x)
	report.Objective, report.Bound = math.NaN(), math.Inf(-1)
	return &Result{Report: report, X: x, Method: method, UnmetRow: -1}
}
