package fit

import (
	"cmp"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/start"
	"github.com/anchored/anchored/internal/fit/start/blackbox"
	"github.com/anchored/anchored/internal/fit/start/frames"
	"github.com/anchored/anchored/internal/fit/start/units"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/structure"
	"github.com/anchored/anchored/internal/model/objective"
)

// plan picks the model and the set, or refuses what no part takes.
func plan(given *objective.Model, o state.Options) (f *state.Fit, err error) {
	m := given.With(noise.Squares)
	twin := shape.Twin(m.Link, m.A.Width())
	if twin != nil {
		m.Link = twin
	}
	if err = refuse(m, o); err != nil {
		return nil, err
	}
	if o.Start == nil && !o.AutoUnits {
		o.Start = state.SavedStart(m.Monitor, m.A.Len())
	}
	holdUnseen(m)
	m.Centre = shape.Centre(m)
	coordinates := rebase(m, &o)
	f = state.New(m, o)
	f.Basis, f.Twinned = coordinates, twin != nil
	f.Set, err = structure.SetOf(m, o)
	return f, cmp.Or(err, noise.Check(f), units.Check(f), frames.Check(f, structure.Leads(f)))
}

// starters returns those that suit a fit.
func starters(f *state.Fit) search.Planner {
	switch m := f.Model; {
	case m.Oracle != nil:
		return blackbox.Plan
	case structure.Leads(f):
		return structure.Plan
	case units.Suits(m):
		return units.Plan
	case frames.Suits(m) && !f.ConvexOnly:
		return frames.Plan
	case m.Link.Traits().Radial:
		return start.Spectral
	case shape.SpanOf(m).Monotone:
		return start.Inverse
	}
	return start.Random
}

// refuse names a combination of features that nothing supports.
func refuse(m *objective.Model, o state.Options) error {
	isOracle := m.Oracle != nil
	for _, rule := range []struct {
		broken bool
		text   string
	}{
		{o.Anchor != nil && o.Start != nil, "a start takes the place of the first anchor: give one or the other"},
		{o.ConvexOnly && !o.IsRobust(), "the convex rounds alone minimise absolute deviations, so they take no " + o.Noise.String() + " noise: leave out one of the two"},
		{o.ConvexOnly && (o.Ridge > 0 || o.Quantile > 0 && o.Quantile != 0.5), "the convex rounds alone take no ridge and no quantile but the median: leave out one of the two"},
		{o.Ridge > 0 && o.Rank > 0, "a ridge cannot go with a rank: use the nuclear norm, which can"},
		{(o.Ridge > 0 || o.Quantile > 0) && !isOracle && frames.Suits(m), "a ridge or a quantile is for regression, and not for the frames of an instrument: leave it out"},
		{isOracle && o.StatesSet(), "a sparsity, a rank or an automatic l1 weight needs a design: with an oracle give a regulariser"},
		{isOracle && o.AdaptsLink(), "an oracle has no units or sharpness to fit: give a design and a link, or leave that option out"},
		{isOracle && o.ConvexOnly && m.Weights != nil, "the convex rounds of an oracle take no row weights: scale its functions and observations, or allow the steps that are not convex"},
		{o.AutoUnits && o.HasGuess(), "an anchor or a start needs a fixed number of units: give that number"},
		{o.AutoUnits && o.Shape != [2]int{}, "a shape fixes the size of the unknown, and so the number of units: give that number, or leave out the shape"},
	} {
		if rule.broken {
			return fault.Inputf("%s", rule.text)
		}
	}
	return nil
}
