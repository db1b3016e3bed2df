package escape

import (
	"slices"

	"github.com/anchored/anchored/internal/fit/passing"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/num/kernel"
)

// starters lists those that suit the fit, the likeliest to help first.
func (a *attempt) starters() []search.Starter {
	starters := []search.Starter{a.withoutSuspects()}
	curve, ok := passing.CurveOf(a.stuck.Model)
	sparse, isSparse := a.stuck.Set.(pursuit.Sparse)
	switch {
	case ok && isSparse && sparse.Span == 1:
		starters = []search.Starter{a.exchanged(sparse), starters[0], a.sparsePassing(curve, sparse), a.exchanged(sparse), a.withoutGross}
	case ok && a.stuck.Set == nil && passing.Suits(&a.stuck.Model.Equations):
		starters = append([]search.Starter{a.robustPassing(curve, 0, 3)}, starters[0], a.robustPassing(curve, 3, 12))
	default:
		starters = append(starters, a.withoutGross, a.shaken)
	}
	for i, start := range starters {
		starters[i] = func(try int, best *state.Candidate) (*state.Candidate, error) {
			if !a.Affords(0) || a.isFruitless() || len(a.found)*a.Model.A.TotalRows() > 3*mostRows {
				return nil, nil
			}
			return start(try, best)
		}
	}
	return starters
}

// isFruitless reports whether a fit that is not in doubt has had about as much work again, to no gain.
func (a *attempt) isFruitless() bool {
	const leastPasses = 1000
	return !a.doubted && a.Passes() > 2*a.cost+leastPasses && a.best().Score > a.found[0].Score-verdict.Decisive
}

// at returns the fit moved to x.
func (a *attempt) at(x []float64) *state.Candidate {
	c := a.stuck.Clone()
	if c.X = x; c.Set != nil {
		c.Set.Project(x, c.Model.A.ColumnSquares())
	}
	return c
}

// suspects lists the kinds of row that gross errors often are: a value that many
// share, the largest observations, and both.
func (a *attempt) suspects() (kinds []func(i int) bool) {
	const common = 0.02
	if !a.robust {
		return nil
	}
	y := a.stuck.Model.Y
	filler, share := a.data.Filler()
	if share > common {
		kinds = append(kinds, func(i int) bool { return y[i] == filler })
	}
	for _, sound := range []float64{0.8, 0.65, 0.5} {
		cut := a.data.Quantile(sound)
		kinds = append(kinds, func(i int) bool { return y[i] > cut })
	}
	return kinds
}

// withoutSuspects lets the family's own search fit the other rows.
func (a *attempt) withoutSuspects() search.Starter {
	kinds := a.suspects()
	return func(try int, best *state.Candidate) (*state.Candidate, error) {
		if try == len(kinds) {
			return nil, nil
		}
		return a.refit(best, kinds[try]), nil
	}
}

// withoutGross does the same for the gross rows of the best mixture, among which are
// the sound ones that its x gets wrong.
func (a *attempt) withoutGross(try int, best *state.Candidate) (*state.Candidate, error) {
	const tries = 2
	if dropped, count := a.best().Dropped(); try < tries && count > 0 {
		return a.refit(best, func(i int) bool { return dropped[i] }), nil
	}
	return nil, nil
}

// refitCost is about the passes of a hasty search. That for units is as long as ever, and needs to run once more.
func (a *attempt) refitCost() int {
	if a.Model.A.Units() > 1 {
		return 2 * a.cost
	}
	return 0
}

// refit runs the family's search without some rows or, where it cannot, descends from a candidate.
func (a *attempt) refit(from *state.Candidate, leave func(i int) bool) *state.Candidate {
	gross := func(i int) float64 {
		if leave(i) {
			return 1
		}
		return unsuspected
	}
	m := a.stuck.Model.With(a.Model.Loss)
	if m.Oracle == nil && !a.AdaptsLink() && (a.Set == nil || a.Sparsity+a.Rank > 0) && m.A == a.Model.A && a.Affords(a.refitCost()) {
		m.Kinds = state.Without(&m.Equations, leave)
		inner := a.On(m)
		inner.Set, inner.Hasty = a.Set, true
		// An error says that what is left does not suit the link, which is no fault of the user's.
		if c, err := search.Run(inner, a.family); err == nil {
			return a.settle(a.at(c.X), gross, false)
		}
	}
	return a.settle(a.at(slices.Clone(from.X)), gross, true)
}

// exchanged tries other entries in the best support: for its sound rows, and then for
// all, since the rows that it drops may be those of an entry that it lacks.
func (a *attempt) exchanged(set pursuit.Sparse) search.Starter {
	const guests = 3
	return func(try int, _ *state.Candidate) (*state.Candidate, error) {
		best := a.best()
		x, m, gross := slices.Clone(best.X), best.Sound(), func(i int) float64 { return best.Gross[i] }
		if _, dropped := best.Dropped(); try > int(min(dropped, 1)) {
			return nil, nil
		} else if try == 1 {
			m, gross = best.Model, func(int) float64 { return unsuspected }
		}
		if !set.Exchange(m, x, guests) {
			return nil, nil
		}
		c := a.settle(a.at(x), gross, true)
		c.Follows = true
		return c, nil
	}
}

// shaken starts from the best point plus a random one of its size.
func (a *attempt) shaken(try int, best *state.Candidate) (*state.Candidate, error) {
	const tries, suspected = 6, 0.2
	if try == tries {
		return nil, nil
	}
	x := a.Direction(best.Model, try)
	kernel.Scale(x, 0.7*kernel.Norm(best.X)/kernel.Norm(x))
	kernel.Axpy(x, 1, best.X)
	return a.settle(a.at(x), func(int) float64 { return suspected }, true), nil
}

// passed settles where message passing ended.
func (a *attempt) passed(try func() passing.Found) *state.Candidate {
	before := a.Passes()
	found := try()
	a.Record(state.Stage{Name: passing.StageName, Gain: 1 - found.Doubt, Iterations: found.Steps, Passes: a.Passes() - before})
	return a.settle(a.at(found.X), func(i int) float64 {
		if found.Gross == nil {
			return unsuspected
		}
		return found.Gross[i]
	}, true)
}

// robustPassing makes the tries from first up to last.
func (a *attempt) robustPassing(curve passing.Curve, first, last int) search.Starter {
	var s *passing.Search
	return func(try int, _ *state.Candidate) (*state.Candidate, error) {
		if try == 0 {
			s = passing.NewSearch(a.Model.Monitor, &a.stuck.Model.Equations, curve)
		}
		if try += first; try == last || s == nil {
			return nil, nil
		}
		return a.passed(func() passing.Found {
			if !a.robust {
				return s.Scarce(try, a.Random(try))
			}
			return s.Robust(try, a.Random(try))
		}), nil
	}
}

// sparsePassing takes the entries in turn as the lead, with and without gross errors.
func (a *attempt) sparsePassing(curve passing.Curve, set pursuit.Sparse) search.Starter {
	const mostTries = 12
	var s *passing.Sparse
	return func(try int, _ *state.Candidate) (*state.Candidate, error) {
		if try == 0 {
			s = passing.NewSparse(a.Model.Monitor, &a.stuck.Model.Equations, curve, set.Count)
		}
		if s == nil || try == min(2*s.Tries(), mostTries) {
			return nil, nil
		}
		return a.passed(func() passing.Found { return s.Try(try/2, a.robust && try%2 == 0) }), nil
	}
}
