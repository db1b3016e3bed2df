package units

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// Suits reports whether the model has several units, or could have.
func Suits(m *objective.Model) bool {
	g := describe(m.Link)
	return m.A.Group() == 1 && (g.units > 1 || g.isResizable())
}

// Check refuses to fit what the link does not have.
func Check(f *state.Fit) error {
	e, m := &f.Model.Equations, describe(f.Model.Link)
	switch name := m.link.Traits().Name; {
	case f.FitSharpness && m.temperature == 0:
		return fault.Inputf("only logsumexp has a sharpness to fit, and the model is %s", name)
	case f.AutoUnits && !m.isResizable():
		return fault.Inputf("the number of units can be chosen only for network, max and logsumexp, and the model is %s", name)
	case f.AutoUnits && slices.Min(m.weights) != slices.Max(m.weights):
		return fault.Inputf("the output weights differ, which fixes the number of units: give equal weights, or do not ask for that number to be chosen")
	case f.AdaptsLink() && f.Sparsity == 0 && !f.AutoL1 && sampleSize(e) == 0:
		return fault.Inputf("a design of %d columns is too wide to choose the units or the sharpness for: give them, or a sparsity", e.A.Len()/m.units)
	}
	return nil
}

// Plan has one starter, whose own trials stand in for witnesses.
func Plan(f *state.Fit) (search.Plan, error) {
	return search.Plan{Starters: []search.Starter{search.Once(func() (*state.Candidate, error) {
		c, err := Search(f)
		if err == nil && f.ConvexOnly {
			_, err = search.Reanchor(f, c)
		}
		return c, err
	})}}, nil
}

// Search returns a rough fit, whose link is another if the options ask for that.
func Search(f *state.Fit) (c *state.Candidate, err error) {
	r := request{key: f.Key(findingKey), robust: f.IsRobust(), fitSharpness: f.FitSharpness, chooseUnits: f.AutoUnits, diagnose: true}
	if r.start, r.toScale = f.Start, true; f.Start == nil && f.Anchor != nil {
		if r.start, err = f.Anchor(); err != nil {
			return nil, err
		}
		r.toScale = false
	}
	before := f.Model.A.Passes()
	found := find(f.Model.Monitor, &f.Model.Equations, r)
	f.Record(state.Stage{Name: SearchName, Gain: 1 - found.Loss/found.FirstLoss, Iterations: found.Trials, Passes: f.Model.A.Passes() - before})
	m, err := Under(f, found.link(f.Model.Link))
	if err != nil {
		return nil, err
	}
	c = state.NewCandidate(m, found.X)
	if c.Exact, c.Symmetry = found.Diagnosis.Holds, Symmetry(m.Link); f.FitSharpness && found.Units > 1 {
		c.Extra = 1
	}
	if f.AutoUnits && found.Units == f.Model.A.Units() {
		c.Notef(verdict.Warning, "most_units", "the held-out error was still falling at %d units, the most that were tried: ask for more if you need a closer fit", found.Units)
	}
	found.Diagnosis.note(c, f.Regression)
	return c, nil
}

// Under returns the fit's model with a relative of its link, which has no more units.
func Under(f *state.Fit, g link.Link) (m *objective.Model, err error) {
	m = f.Model.With(f.Model.Loss)
	m.Link = g
	before, units := m.A.Units(), describe(g).units
	if units == before {
		return m, nil
	}
	m.A, m.Fixed = m.A.With(units, 1), nil
	for column := range slices.Chunk(f.Model.Fixed, before) {
		m.Fixed = append(m.Fixed, column[:units]...)
	}
	m.Terms, err = f.Terms(units)
	return m, err
}

// Resized returns the relative of g that has at most so many units.
func Resized(g link.Link, units int) link.Link {
	m := describe(g)
	m, _ = m.resized(min(units, m.units))
	return m.link
}

// Symmetry is the dimension of the rotations of the units that a link cannot see.
func Symmetry(g link.Link) int { return describe(g).symmetry() }
