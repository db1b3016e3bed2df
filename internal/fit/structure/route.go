package structure

import (
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

func init() {
	fit.Register(fit.Route{Priority: 31, Run: runStated, Applies: func(j *fit.Job) bool {
		return j.Sparsity > 0 || j.Rank > 0 || j.AutoL1
	}})
	fit.Register(fit.Route{Priority: 30, Run: runWeighted, Applies: func(j *fit.Job) bool {
		e := &j.Model.Equations
		return favored(e) != nil && (scarce(e) || (e.A.Units() == 1 && e.A.HasRows()))
	}})
}

// climbStarts is the most attempts at each size, where that is not known.
const climbStarts = 100

// route is a fit whose X is kept in a set.
type route struct {
	*fit.Job
	set pursuit.Set
	// guide is the user's anchor, or nil.
	guide []float64
}

// runStated fits an unknown of a given sparsity or rank, or chooses an l1 weight.
func runStated(j *fit.Job) (*fit.Result, error) {
	set, err := stated(&j.Model.Equations, j.Options)
	if err != nil {
		return nil, err
	}
	r := &route{Job: j, set: set}
	j.Model.Terms = problem.Terms(nil, j.Model.NonNeg)
	exact, err := r.search(j.AutoL1)
	if err == nil {
		err = r.reanchor(exact)
	}
	if err != nil {
		return nil, err
	}
	weight := 0.0
	if r.finish(r.set.Minimize); j.AutoL1 && !exact {
		weight = r.chooseWeight()
		r.finish(r.set.Refit)
	}
	result := r.judge()
	result.L1 = weight
	return result, nil
}

// runWeighted fits under a regulariser whose weight the user gave. That picks the
// support or the rank, on which the estimate is then freed of the weight's bias.
func runWeighted(j *fit.Job) (*fit.Result, error) {
	e := &j.Model.Equations
	r := &route{Job: j, set: favored(e)}
	exact, err := r.startWeighted()
	if err != nil {
		return nil, err
	}
	if !exact {
		if j.ConvexOnly {
			return j.Judge(), nil
		}
		j.Finish()
		r.set = r.set.Trim(j.X, e.A.ColumnSquares(), negligible)
		switch dimension := r.set.Dimension(); {
		case dimension == 0:
			return r.judgeZero("the regulariser's weight is so large that the estimate is 0: lower it"), nil
		case plenty*float64(dimension) > e.Count():
			return j.Judge(), nil
		}
	}
	j.Model.Terms, j.Model.Penalty = problem.Terms(nil, e.NonNeg), 0
	r.finish(r.set.Refit)
	return r.judge(), nil
}

func (r *route) startWeighted() (exact bool, err error) {
	if !scarce(&r.Model.Equations) {
		return false, r.Start()
	}
	if exact, err = r.search(true); err == nil {
		err = r.reanchor(exact)
	}
	if exact || err != nil {
		return exact, err
	}
	if anchor.IsMonotone(&r.Model.Equations) {
		r.Doubt = "" // the rounds do not depend on their start
	}
	return false, r.Reanchor()
}

// negligible is the share of an estimate below which a part of it counts as zero.
const negligible = 1e-9

// search moves X to the best member of the set that a search finds, and reports
// whether that meets the equations. With anySize it chooses the set's order too.
func (r *route) search(anySize bool) (exact bool, err error) {
	e, err := r.Model.Convex()
	if err != nil {
		return false, err
	}
	first, err := r.firstPoint(e)
	if err != nil {
		return false, err
	}
	out := r.Stage(pursuit.StageName, false, r.X, func() refine.Outcome {
		var found pursuit.Found
		if anySize {
			found = pursuit.Climb(r.Model.Monitor, e, r.set, first, climbStarts)
		} else {
			found = pursuit.Search(r.Model.Monitor, e, r.set, first, 0)
		}
		copy(r.X, found.X)
		return refine.Outcome{Start: 1, Loss: min(found.Misfit, 1), Fits: found.Fits, Iterations: found.Starts, Converged: found.Trusted}
	})
	if anySize {
		r.set = r.set.Trim(r.X, e.A.ColumnSquares(), negligible)
	}
	if !out.Converged {
		r.Doubt = "the search for a structured answer ended with residuals as large as a failed one leaves: add equations, and check the model and the sparsity or rank"
	}
	return out.Fits, nil
}

// firstPoint is the user's anchor or, where the equations allow one, an estimate
// without structure. It is otherwise nil.
func (r *route) firstPoint(convex *problem.Equations) (first []float64, err error) {
	switch {
	case r.Anchor != nil:
		if r.guide, err = r.Anchor(); err == nil {
			first = slices.Clone(r.guide)
			anchor.BestMultiple(convex, first)
		}
	case !scarce(convex) && convex.A.Units() == 1:
		first = anchor.Rough(r.Model.Monitor, convex)
	}
	return first, err
}

// within returns the job on the subspace of the set near X, or nil if X is zero.
func (r *route) within() (*fit.Job, *subspace.Space) {
	space := r.set.Space(&subspace.Maker{A: r.Model.A, Fixed: r.Model.Fixed}, r.X)
	if space == nil {
		return nil, nil
	}
	model := pursuit.Restrict(r.Model, space)
	inner := r.On(&model.Equations, space.Coordinates)
	inner.Model, inner.Anchor = model, nil
	return inner, space
}

// reanchor runs the convex rounds within the set, unless the equations hold already.
func (r *route) reanchor(exact bool) (err error) {
	inner, space := r.within()
	if r.Converged = true; inner == nil {
		return nil
	}
	// Start also learns where a generalised linear model is defined.
	if _, transformed := r.Model.Link.(link.Transformer); transformed {
		clear(inner.X)
		err = inner.Start()
	} else if !exact {
		err = inner.Reanchor()
	} else {
		return nil
	}
	space.Expand(r.X, inner.X)
	r.set.Project(r.X, r.Model.A.ColumnSquares())
	r.Model.Wall, r.Converged = inner.Model.Wall, inner.Converged || exact
	return err
}

// finish is Job.Finish with a descent that keeps to the set.
func (r *route) finish(descent func(*refine.Model, []float64, refine.Options) refine.Outcome) {
	if r.ConvexOnly || kernel.MaxAbs(r.X) == 0 {
		return
	}
	r.Minimize, r.Freedom, r.Metric = descent, r.freedom(), nil
	r.Finish()
}

// freedom is the number of reals that describe a member of the set, less those
// that are fixed, or that only turn its phase.
func (r *route) freedom() int {
	switch m, dimension := r.Model, r.set.Dimension(); {
	case !m.A.IsComplex():
		return dimension
	case r.isReal():
		return dimension / 2
	default:
		return dimension - 1
	}
}

// isReal reports whether the unknown has no imaginary parts to estimate.
func (r *route) isReal() bool {
	for i := 1; r.Model.A.IsComplex() && i < len(r.X); i += 2 {
		if !r.Model.IsFixed(i) {
			return false
		}
	}
	return true
}
