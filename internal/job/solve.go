package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
)

func newSolve(c *call) *Command {
	cmd := &Command{
		Name:  "solve",
		Short: "Solve one anchored program exactly as stated, and prove it",
		Long: `Solve one convex program exactly as stated, and prove the outcome:

    maximise <anchor, x> - regularisers(x)  subject to  mean (f_m(x) - y_m)+ <= budget

'optimal' is about this program. It does not say that x is the true signal. For the
best estimate with nothing to tune, use 'anchored fit'.`,
		Example: `  anchored solve --design A.npy --obs y.npy --model square --out x.npy
  anchored solve --design data.mat:A --obs data.mat:y --model relu --noise gaussian:0.1 --json`,
	}
	t := newTask(c)
	var o anchored.SolveOptions
	t.declareBudget(&o, "0, for exact data")
	t.declareResults(c)
	cmd.run = func() (*Report, error) { return t.run(func() (*result, error) { return t.solve(o) }) }
	return cmd
}

func (t *task) declareBudget(o *anchored.SolveOptions, usual string) {
	options := t.under(groupModel)
	option(options, &o.Budget, "budget", parseLevel, "`bound` on the mean of (f_m(x) - y_m)+ (default "+usual+")")
	option(options, &o.Noise, "noise", parseBudgetNoise, "set the budget from the `noise`: gaussian:SIGMA, laplace:B, uniform:A or poisson")
	t.extensions = append(t.extensions, extension{prepare: func() error {
		if t.given("budget") && t.given("noise") {
			return fault.Inputf("--noise sets the budget, so it cannot go with --budget; give one of them")
		}
		return nil
	}})
}

// statuses runs from the best to the worst.
var statuses = []anchored.Status{
	anchored.Optimal, anchored.IterationLimit, anchored.TimeLimit, anchored.Stalled,
	anchored.Canceled, anchored.Unbounded, anchored.Infeasible,
}

var statusMeanings = map[anchored.Status]string{
	anchored.Optimal:        "the program is solved, and a separate check has proved it",
	anchored.IterationLimit: "stopped at the limit on iterations",
	anchored.TimeLimit:      "stopped at the limit on time",
	anchored.Stalled:        "stopped short of the tolerance",
	anchored.Canceled:       "interrupted",
	anchored.Unbounded:      "the program has no maximum",
	anchored.Infeasible:     "no point keeps to the budget",
}

func (t *task) solve(o anchored.SolveOptions) (*result, error) {
	o.Options, o.Anchor = t.options, t.anchor
	began := time.Now()
	solutions, err := anchored.SolveColumns(t.ctx, t.problem, o)
	if err != nil {
		return nil, err
	}
	elapsed := time.Since(began)
	r := new(result)
	each := make([]object, len(solutions))
	for i, s := range solutions {
		s.Advice = t.placeAdvice(s.Advice)
		r.answers = append(r.answers, answer{x: s.X.Flat(), anchor: s.Anchor.Flat(), link: t.problem.Link, outcome: string(s.Status)})
		each[i] = objectOf(s.Fields())
	}
	worst, column := worstSolution(solutions)
	worst.Elapsed = elapsed
	r.Unproven, r.fields = worst.Status != anchored.Optimal, objectOf(worst.Fields())
	if len(solutions) > 1 {
		r.set("problems", each)
		r.linef("Problems", "%s; the worst, below, is column %d", tally(r.answers, statuses), column+1)
	}
	describeSolution(&r.Report, worst)
	t.describeDependent(r, worst.Dependent)
	t.describeCoefficients(r, nil)
	return r, nil
}

// worstSolution returns a copy of the solution with the worst status and then the
// most excess, with the largest residual and counts of them all.
func worstSolution(solutions []*anchored.Solution) (*anchored.Solution, int) {
	found := slices.MaxFunc(solutions, func(a, b *anchored.Solution) int {
		return cmp.Or(cmp.Compare(slices.Index(statuses, a.Status), slices.Index(statuses, b.Status)), cmp.Compare(a.Excess, b.Excess))
	})
	worst := *found
	for _, s := range solutions {
		worst.AnchorConvex = worst.AnchorConvex && s.AnchorConvex
		worst.DualResidual = max(worst.DualResidual, s.DualResidual)
		worst.Passes, worst.Iterations = max(worst.Passes, s.Passes), max(worst.Iterations, s.Iterations)
	}
	return &worst, slices.Index(solutions, found)
}

// describeDependent names the columns that repeat the others.
func (t *task) describeDependent(r *result, columns []int) {
	const mostNamed = 8
	if len(columns) == 0 {
		return
	}
	var names []string
	for _, j := range columns[:min(len(columns), mostNamed)] {
		if t.table != nil {
			names = append(names, t.table.Names()[j])
		} else {
			names = append(names, fmt.Sprintf("column %d", j+1))
		}
	}
	if len(columns) > mostNamed {
		names = append(names, fmt.Sprintf("%d more", len(columns)-mostNamed))
	}
	r.linef("Dependent", "%s: a combination of the other columns, to rounding, so the equations do not determine x", strings.Join(names, ", "))
}

func describeSolution(out *Report, s *anchored.Solution) {
	out.linef("Status", "%s: %s", s.Status, statusMeanings[s.Status])
	if s.Advice != "" {
		out.linef("Advice", "%s", s.Advice)
	}
	switch {
	case isFinite(s.Objective) && isFinite(s.Bound):
		out.linef("Objective", "%.8g, against an upper bound of %.8g (dual residual %.1e)", s.Objective, s.Bound, s.DualResidual)
	case isFinite(s.Objective):
		out.linef("Objective", "%.8g, with no upper bound proved", s.Objective)
	}
	out.linef("Excess", "%.6g, against a budget of %.6g", s.Excess, s.Budget)
	if s.AnchorConvex {
		out.linef("Anchor", "%s", s.AnchorRecipe)
	} else {
		out.linef("Anchor", "%s, from a search that is not convex", s.AnchorRecipe)
	}
	out.linef("Work", "%.3g s, %d passes over the design, by %s", s.Elapsed.Seconds(), s.Passes, s.Method)
}
