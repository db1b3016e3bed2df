package anchored

import (
	"context"
	"math"
	"time"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/convex/solver"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/optics"
)

// SolveOptions complete a Problem to one convex program. The zero value asks for
// the automatic anchor and a budget of 0, which suits noiseless data.
type SolveOptions struct {
	Options
	Anchor Anchor
	// Budget bounds the mean of (f_m(x) - y_m)+, which the Problem's Weights weight.
	Budget float64
	// Noise, if set, derives the budget. Budget must then be 0.
	Noise Noise
}

// Status says how Solve ended. It is about the convex program, and says nothing
// of whether the program's answer is the true signal.
type Status string

// The first three are proved by a checker that shares no code with the solvers'
// iterations. The others come with the best point so far.
const (
	Optimal        Status = "optimal"
	Infeasible     Status = "infeasible"
	Unbounded      Status = "unbounded"
	IterationLimit Status = "iteration_limit"
	TimeLimit      Status = "time_limit"
	Stalled        Status = "stalled"
	Canceled       Status = "canceled"
)

// Solution is the outcome of one program.
type Solution struct {
	Status Status
	// X is the maximiser, in the anchor's phase. For an unbounded program it is
	// a feasible point, and for an infeasible one a point of least excess.
	X Point
	// Objective is <anchor, X> - Omega(X): +Inf if unbounded, NaN if infeasible.
	Objective float64
	// Bound is at least the objective of every feasible point. It is +Inf where
	// none has been proved, as at most limits.
	Bound float64
	// DualResidual is the share of the anchor that the multipliers leave
	// unexplained. A proof leaves only rounding. It is NaN where there are none.
	DualResidual float64
	// Excess is the mean of (f_m(X) - y_m)+, with the rows' weights. For an infeasible program that is
	// the smallest feasible budget.
	Excess float64
	// Budget is the one that was given or derived.
	Budget float64
	// Anchor is the unit anchor that was used, and AnchorRecipe names its source.
	Anchor       Point
	AnchorRecipe string
	// AnchorConvex is false if the anchor came from a search that is not convex.
	AnchorConvex bool
	// Dependent lists the columns of the design, counted from 0, that were found to
	// be combinations of the others but for rounding. X is then one answer of many.
	Dependent []int
	// Ray proves a program unbounded: along it the objective rises without end,
	// and no excess grows. It is empty otherwise.
	Ray Point
	// Conflict proves a program infeasible. It has a weight for each equation,
	// and no point meets the weighted sum of the equations within the budget. It
	// is nil otherwise, and where Advice names a row that is itself the proof.
	Conflict []float64
	// Advice says what to do about any status but Optimal.
	Advice string
	// Method names the solver that gave X.
	Method string
	// Passes counts products with the design, a fused pair as one.
	Iterations, Passes int
	Elapsed            time.Duration
}

// Solve solves the anchored program for one column of observations, exactly as
// it is stated, and proves the outcome.
func Solve(ctx context.Context, p Problem, o SolveOptions) (*Solution, error) {
	if err := checkOneColumn(p, "SolveColumns"); err != nil {
		return nil, err
	}
	solutions, err := SolveColumns(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return solutions[0], nil
}

// SolveColumns is Solve for each column of observations. The columns share the
// work that depends on the design alone.
func SolveColumns(ctx context.Context, p Problem, o SolveOptions) (_ []*Solution, err error) {
	defer recoverInput(&err)
	if err := o.validate(); err != nil {
		return nil, err
	}
	if stack, imaging := p.Design.(*optics.Stack); imaging && stack.IsBlind() {
		return nil, fault.Inputf("only fit can find the probe: give the probe, or use fit")
	}
	if p.Offsets != nil {
		return nil, fault.Inputf("the convex program takes no offsets: leave them out, or use fit")
	}
	if p.Oracle != nil {
		return runOracle(ctx, p, o.Options, o.Anchor, func(j *oracleJob) (*Solution, error) { return o.solveOracle(j, p.Weights) })
	}
	b, err := newBatch(p, o.Options, "solve", o.Anchor.name, o.Anchor.given, o.Budget, o.Noise.kind, o.Noise.level)
	if err != nil {
		return nil, err
	}
	if err := o.Anchor.validate(b.shared.A.Len(), b.columns); err != nil {
		return nil, err
	}
	return runBatch(ctx, b, o.solve)
}

func (o SolveOptions) validate() error {
	switch {
	case !(o.Budget >= 0) || math.IsInf(o.Budget, 1):
		return fault.Inputf("the budget is %g: give a finite one, 0 or more", o.Budget)
	case o.Budget > 0 && o.Noise.kind != "":
		return fault.Inputf("both a budget and a noise model are given, and the noise would set the budget: give one of them")
	}
	return o.Noise.validate()
}

func (o SolveOptions) solve(j *job) (*Solution, error) {
	e, err := j.equations.Convex()
	if err != nil {
		return nil, err
	}
	if e.Slack = o.Budget; o.Noise.kind != "" {
		e.Slack = o.Noise.budget(j.equations, weighted(j.equations, j.equations.Weight, noiseStretch(j.equations, e)))
	}
	made, err := o.Anchor.makeFor(j, e)
	if err != nil {
		return nil, err
	}
	program := &problem.Program{Equations: e, Anchor: made.Direction, Budget: e.Slack}
	r := solver.RunResumable(j.monitor, program, solver.StartAt(program, made.At))
	s := &Solution{
		Status: Status(r.Status), X: newPoint(e.A, r.X), Ray: newPoint(e.A, r.Ray),
		Objective: r.Objective, Bound: r.Bound, DualResidual: r.DualResidual, Excess: r.Excess,
		Budget: program.Budget, Anchor: newPoint(e.A, made.Direction), AnchorRecipe: made.Name,
		AnchorConvex: !made.Searched, Advice: advice(program, r, j.monitor.Tol), Method: r.Method,
		Iterations: j.monitor.Iterations(), Passes: e.A.Passes(),
	}
	// With fewer rows than columns some must be dependent, and which is arbitrary.
	if e.A.TotalRows()*e.A.Width() >= e.A.Len() {
		s.Dependent = r.Dependent
	}
	if r.Conflict != nil {
		s.Conflict = e.A.Gather(r.Conflict)
	}
	s.Elapsed = time.Since(j.started)
	return s, nil
}
