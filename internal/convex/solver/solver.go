// Package solver solves the convex program. A first-order method starts, a
// second-order one takes over where that is cheaper, and the checker has the last word.
package solver

import (
	"sync"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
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
	// Dependent lists the columns, from 0, that were found to be combinations of the others to rounding.
	Dependent []int
	// Condition is that of the other columns, or 0 if it is harmless.
	Condition float64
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

// run tries the program in one scaling and set of coordinates after another, until
// there is a proof or a limit.
func run(m *monitor.Monitor, program *problem.Program, warm *Iterate, key string) *Result {
	reduced := problem.Reduce(program)
	if saved := load(m, reduced, key); saved != nil {
		warm = saved
	}
	var best *Result
	for _, given := range reduced.Rescalings() {
		if best = better(best, runScaled(m, given, warm, key)); best.Status != problem.Stalled {
			break
		}
	}
	return best
}

func runScaled(m *monitor.Monitor, given *problem.Reduced, warm *Iterate, key string) (best *Result) {
	b := given.FindBasis(false)
	attempts := plan(m, given, b)
	if b == nil {
		attempts[0].findsBasis = sync.OnceValue(func() bool {
			if b = given.FindBasis(true); b == nil {
				return false
			}
			if attempts = plan(m, given, b); attempts[0].judged == given {
				attempts = attempts[1:]
				return false
			}
			return true
		})
	}
	for len(attempts) > 0 && (best == nil || best.Status == problem.Stalled) {
		a := attempts[0]
		attempts = attempts[1:]
		if best = better(best, a.solveUntilStopped(key, warm)); a.findsBasis != nil && best.Status == problem.Stalled {
			a.findsBasis()
		}
	}
	if b != nil {
		best.Dependent, best.Condition = b.Dependent, b.Condition
	}
	return best
}

// better returns the later result, but with the earlier one's point if neither has a proof and that is nearer to one.
func better(earlier, later *Result) *Result {
	proved := later.Status == problem.Optimal || later.Status == problem.Infeasible || later.Status == problem.Unbounded
	if earlier == nil || proved || !(later.Error > earlier.Error) {
		return later
	}
	earlier.Status = later.Status
	return earlier
}

// harmless is the condition number below which a regularised program seldom gains from a basis.
const harmless = 1e3

// plan returns the attempts to make in turn. A regulariser may itself hold the
// directions that the design barely sees, and is then better off in the user's coordinates.
func plan(m *monitor.Monitor, given *problem.Reduced, b *basis.Basis) []*attempt {
	in := func(p, judged *problem.Reduced) *attempt {
		return &attempt{m: m, p: p, judged: judged, checker: cert.New(judged, m.Tol)}
	}
	var screened []*attempt
	if p := given.Screened(); p != nil {
		screened = append(screened, in(p, given))
	}
	if b == nil {
		return append([]*attempt{in(given, given)}, screened...)
	}
	restated := given.Restate(b)
	switch {
	case len(given.Terms) == 0:
		return []*attempt{in(restated, restated)}
	case b.Condition < harmless:
		return append([]*attempt{in(given, given), in(restated, restated)}, screened...)
	}
	return []*attempt{in(restated, restated), in(given, restated)}
}
