package structure

import (
	"cmp"
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/start"
	"github.com/anchored/anchored/internal/fit/start/units"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// climbStarts is the most attempts at each size, where that is not known.
const climbStarts = 100

// hastyStarts is the most attempts of a fit that is only a start for another.
const hastyStarts = 16

// Plan is a pursuit within the set, and then the anchored rounds.
func Plan(f *state.Fit) (search.Plan, error) {
	return search.Plan{Starters: []search.Starter{search.Once(func() (*state.Candidate, error) {
		c, err := firstPoint(f)
		if err != nil {
			return nil, err
		}
		var trusted bool
		if f.AdaptsLink() {
			trusted, err = pursueWithLink(f, c)
		} else {
			trusted, err = pursue(f, c, 0)
		}
		if err != nil {
			return nil, err
		}
		// The rounds of a monotone link under a regulariser do not depend on their start.
		// A table's features may explain little, and no search has failed if they do.
		if !trusted && (f.StatesSet() && !f.Regression || !anchor.IsMonotone(&c.Model.Equations)) {
			c.Notef(verdict.DoubtUnlessMet, "search_failed", "the search for a structured answer ended with residuals as large as a failed one leaves: add equations, and check the model and the sparsity or rank")
		}
		return c, reanchor(f, c)
	})}}, nil
}

// firstPoint is the user's guess or, where the equations allow one, an estimate
// without structure. It is otherwise 0.
func firstPoint(f *state.Fit) (c *state.Candidate, err error) {
	convex, err := f.Model.Convex()
	if err != nil {
		return nil, err
	}
	c = state.NewCandidate(f.Model, slices.Clone(f.Start))
	c.Set, c.Guide, c.Symmetry = f.Set, f.Start, units.Symmetry(f.Model.Link)
	switch {
	case f.Anchor != nil:
		if c.Guide, err = f.Anchor(); err == nil && f.Start == nil {
			copy(c.X, c.Guide)
			anchor.BestMultiple(convex, c.X)
		}
	case f.Start == nil && !scarce(convex) && convex.A.Units() == 1:
		c.X = anchor.Rough(f.Model.Monitor, convex)
	}
	return c, err
}

// pursue moves X to the best member of the set that so many attempts find, where 0
// is as many as are worthwhile. It chooses the set's order, unless the user has.
func pursue(f *state.Fit, c *state.Candidate, attempts int) (trusted bool, err error) {
	e, err := c.Model.Convex()
	if err != nil {
		return false, err
	}
	var first []float64
	if kernel.MaxAbs(c.X) > 0 {
		first = slices.Clone(c.X)
	}
	if f.Hasty {
		attempts = hastyStarts
	}
	anySize := f.Sparsity+f.Rank == 0
	out := f.Stage(pursuit.StageName, false, c.X, func() objective.Outcome {
		var found pursuit.Found
		if anySize {
			found = pursuit.Climb(c.Model.Monitor, e, c.Set, first, cmp.Or(attempts, climbStarts))
		} else {
			found = pursuit.Search(c.Model.Monitor, e, c.Set, first, attempts, leads(f, c))
		}
		copy(c.X, found.X)
		return objective.Outcome{Start: 1, Loss: min(found.Misfit, 1), Fits: found.Fits, Iterations: found.Starts, Converged: found.Trusted}
	})
	if c.Exact = out.Fits; anySize {
		c.Set = c.Set.Trim(c.X, e.A.ColumnSquares(), pursuit.Negligible)
	}
	return out.Converged, nil
}

// reanchor runs the rounds within the set, unless the equations hold already. A
// regulariser whose weight the user gave then takes over from the set.
func reanchor(f *state.Fit, c *state.Candidate) (err error) {
	c.Converged, c.Anchored = true, true
	inner, space := c.Within()
	_, transformed := c.Model.Link.(link.Transformer)
	if inner != nil && (transformed || !c.Exact && !f.Stopped()) {
		if transformed {
			// That start also learns where a generalised linear model is defined.
			inner, err = search.Run(f.On(inner.Model), start.Inverse)
		} else {
			_, err = search.Reanchor(f, inner)
		}
		if err != nil {
			return err
		}
		space.Expand(c.X, inner.X)
		c.Set.Project(c.X, c.Model.A.ColumnSquares())
		c.Model.Wall, c.Converged = inner.Model.Wall, inner.Converged || c.Exact
	}
	switch {
	case f.StatesSet():
		keepTo(c, c.Set.Minimize)
	case c.Exact:
		keepTo(c, c.Set.Refit)
	default:
		c.Set = nil
		_, err = search.Reanchor(f, c)
	}
	return err
}

// keepTo lets the set take the place of the regularisers.
func keepTo(c *state.Candidate, minimize descent.Method) {
	c.Model.Terms, c.Model.Penalty = c.Model.Bounds(), 0
	c.Descent, c.Final = state.Descent{Minimize: minimize}, kernel.MaxAbs(c.X) == 0
	if c.Final && c.Model.Value(c.X) > 0 {
		c.Notef(verdict.Doubt, "estimate_zero", "the data single out no part of the unknown, so the estimate is 0: check the model, or add equations")
	}
}

// Debias lets an l1 or nuclear weight, the user's or one that is chosen here, pick the
// support or the rank. On that the estimate is then freed of the weight's bias.
func Debias(f *state.Fit, c *state.Candidate) {
	switch {
	case f.AutoL1 && !c.Exact:
		if chooseWeight(f, c); c.Set == nil {
			return // the shrunk fit predicts better than its support refitted
		}
	case f.Set == nil || c.Set != nil || f.ConvexOnly:
		return
	default:
		kind := favored(&c.Model.Equations)
		if _, ranked := kind.(pursuit.LowRank); kind == nil || ranked && f.Ridge > 0 {
			return
		}
		set := kind.Trim(c.X, c.Model.A.ColumnSquares(), pursuit.Negligible)
		if set.Dimension() == 0 && c.Model.Value(c.X) > 0 {
			c.Notef(verdict.Doubt, "estimate_zero", "the regulariser's weight is so large that the estimate is 0: lower it")
		}
		if set.Dimension() == 0 || plenty*float64(set.Dimension()) > c.Model.Count() {
			return
		}
		c.Set = set
	}
	keepTo(c, c.Set.Refit)
	noise.Choose(f, c)
}
