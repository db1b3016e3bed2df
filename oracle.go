package anchored

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/convex/bundle"
	"github.com/anchored/anchored/internal/fit/start/blackbox"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/reg"
)

// Oracle gives any convex functions f_m of a real x by their values and
// subgradients. It takes the place of a Problem's Design and Link.
//
// Such a problem takes regularisers, NonNeg, Missing and Weights. It takes no Support,
// Saturated, Offsets, checkpoint, sparsity or rank. Solve never proves it unbounded, as no
// number of values could: it stalls, and says that x has run off.
type Oracle struct {
	// Dim is the length of x.
	Dim int
	// At returns f_m(x) for equation m, counted from 0, and puts a subgradient in
	// slope, which starts as zeros. Both must be finite for every x. At is never
	// called from two goroutines at once, and must not keep its arguments.
	//
	// An error, a NaN, or values that contradict convexity end the call with an
	// error that names the equation.
	At func(slope []float64, m int, x []float64) (float64, error)
}

// checkOracle is checkShapes for a problem with an oracle.
func (p Problem) checkOracle(o Options) error {
	switch {
	case p.Design != nil || p.Link != nil:
		return fault.Inputf("an oracle takes the place of the design and the link: give one or the other")
	case p.Oracle.At == nil || p.Oracle.Dim < 1 || p.Observed == nil:
		return fault.Inputf("a problem with an oracle needs its function, a positive length of x, and observations")
	case p.Support != nil || p.Saturated != nil:
		return fault.Inputf("an oracle takes no Support or Saturated: leave those entries out of x, and mark those equations as Missing")
	case p.Offsets != nil:
		return fault.Inputf("an oracle takes no Offsets: add them inside its function")
	case o.Checkpoint != "":
		return fault.Inputf("an oracle takes no checkpoint, which could not tell it from another function: leave that out")
	}
	rows, columns := p.Observed.Dims()
	if err := p.checkLengths(rows); err != nil {
		return err
	}
	if kinds := p.kinds(rows); rows < 1 || columns < 1 || kinds != nil && !slices.Contains(kinds, problem.Measured) {
		return fault.Inputf("there are no observations: give one for each equation")
	}
	// The samples, the cuts and the Newton matrices.
	n := float64(p.Oracle.Dim)
	return errors.Join(p.checkObservations(0), limits.Memory(8*n*(16*float64(rows)+4*n), "an oracle of %d equations in %d unknowns", rows, p.Oracle.Dim))
}

// oracleJob is job for an oracle.
type oracleJob struct {
	job
	*oracle.Equations
}

// runOracle gives each column of observations to work, one after another.
func runOracle[Fields any, Result result[Fields]](ctx context.Context, p Problem, o Options, a Anchor, work func(*oracleJob) (Result, error)) ([]Result, error) {
	if err := errors.Join(o.validate(), p.checkOracle(o)); err != nil {
		return nil, err
	}
	b := &batch{Problem: p, options: o, started: time.Now()}
	_, b.columns = p.Observed.Dims()
	terms, err := p.terms(reg.Layout{N: p.Oracle.Dim, Units: 1})
	if err = errors.Join(err, a.validate(p.Oracle.Dim, b.columns)); err != nil {
		return nil, err
	}
	origin := func() Point { return Point{flat: make([]float64, p.Oracle.Dim), units: 1} }
	results := make([]Result, b.columns)
	for column := range results {
		j := &oracleJob{
			job{column: column, monitor: b.newMonitor(ctx, nil, column), started: time.Now()},
			&oracle.Equations{Func: p.Oracle.At, Dim: p.Oracle.Dim, Terms: terms, NonNeg: p.NonNeg, Threads: parallel.Threads(o.Threads)},
		}
		for m, y := range b.observations(column) {
			if j.Rows++; !p.isMissing(m) {
				j.Y, j.Index = append(j.Y, y), append(j.Index, m)
			}
		}
		results[column], err = untilStopped(&j.job, origin, func() (Result, error) {
			if err := j.Survey(); err != nil {
				return nil, err
			}
			return work(j)
		})
		if err != nil {
			return nil, b.inColumn(column, err)
		}
	}
	return results, nil
}

// anchor returns the unit anchor that a names, and a start for the solver or nil.
func (j *oracleJob) anchor(a Anchor) (unit, start []float64, err error) {
	var reference []float64
	if len(a.given) > 0 {
		reference = a.given[0]
	}
	switch a.name {
	case "":
		return blackbox.Auto(j.monitor, j.Equations)
	case "given":
		unit, err = a.build(j.monitor, nil, j.column)
	case "gradient":
		unit, err = blackbox.Gradient(j.Equations, a.loss.orSquaredError(), reference)
	case "hessian":
		unit, err = blackbox.Hessian(j.monitor, j.Equations, a.loss.orSquaredError(), reference)
	default:
		err = fault.Inputf("the anchor %q needs a design: with an oracle use the auto, gradient or hessian anchor, or give one", a.name)
	}
	return unit, nil, err
}

func (o SolveOptions) solveOracle(j *oracleJob, weights []float64) (*Solution, error) {
	unit, start, err := j.anchor(o.Anchor)
	if err != nil {
		return nil, err
	}
	program := &oracle.Program{Equations: j.Equations, Anchor: unit, Budget: o.Budget}
	one := func(int) float64 { return 1 }
	weight := one
	if weights != nil {
		weight = func(m int) float64 { return weights[j.Index[m]] }
	}
	if o.Noise.kind != "" {
		program.Budget = o.Noise.budget(j.Equations, weighted(j.Equations, weight, one))
	}
	shares := slices.Repeat([]float64{1}, j.Rows)
	if weights != nil {
		floats.ScaleTo(shares, j.Count()/j.Sum(func(m int, _ float64) float64 { return weight(m) }), weights)
		if program.Equations, err = j.Scaled(shares); err != nil {
			return nil, err
		}
	}
	r, err := bundle.Prove(j.monitor, program, bundle.Settings{Stage: bundle.Name, Tol: j.monitor.Tol, Start: start})
	if err != nil {
		return nil, err
	}
	s := &Solution{
		Status: Status(r.Status), X: Point{flat: r.X, units: 1}, Objective: r.Objective, Bound: r.Bound,
		DualResidual: r.DualResidual, Excess: r.Excess, Budget: program.Budget,
		Anchor: Point{flat: unit, units: 1}, AnchorRecipe: o.Anchor.name, Advice: oracleAdvice(r, j.monitor.Tol), Method: bundle.Name,
		Iterations: j.monitor.Iterations(), Passes: program.Passes, Elapsed: time.Since(j.started), AnchorConvex: start == nil,
	}
	if o.Anchor.isAuto() {
		s.AnchorRecipe = "mean gradient"
	}
	if r.Conflict != nil {
		s.Conflict = make([]float64, j.Rows)
		for m, weight := range r.Conflict {
			s.Conflict[j.Index[m]] = weight * shares[j.Index[m]]
		}
	}
	return s, nil
}

func oracleAdvice(r *bundle.Result, tol float64) string {
	switch {
	case r.Status == problem.Optimal:
		return ""
	case r.Status == problem.Infeasible:
		return fmt.Sprintf("no point keeps to the budget; the smallest feasible budget is about %.4g. Give a larger budget or a noise model, or use Fit, which needs neither", r.Excess*roundingMargin)
	case r.Escaped:
		return "x ran off with the objective still rising, so the program is most likely unbounded. More equations, a regulariser or a better anchor would bound it"
	}
	return unprovedAdvice(r.Status, r.Error, tol, 0)
}
