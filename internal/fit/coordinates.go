package fit

import (
	"slices"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
)

// rebase states an ill-conditioned model in coordinates in which its columns are
// orthonormal, so that no Gram matrix squares their condition number. It returns
// nil, and changes nothing, where the fit needs the user's own coordinates.
func rebase(m *objective.Model, o *state.Options) *basis.Basis {
	// The thorough test forms a Gram matrix, as the fit of so few unknowns will.
	const fewReals = 1024
	radial := m.Link.Traits().Radial
	// An anchor may be a sum of gradients, which the starter of a radial link whitens for itself.
	if m.Oracle != nil || len(m.Terms) > 0 || o.StatesSet() || radial && o.Anchor != nil || m.Count() < float64(m.Free()/m.A.Units()) {
		return nil
	}
	find := basis.Quick
	if !radial && m.A.HasRows() && m.A.Len() <= fewReals*m.A.Units() {
		find = basis.Of
	}
	b := find(m.A, basis.Options{Fixed: m.Fixed})
	if b == nil || !suitsRidge(b, o.RidgeOn(m)) {
		return nil
	}
	if m.A = b.Design; len(b.Dependent) > 0 {
		fixed, size := make([]bool, m.A.Len()), realsPerColumn(m.A)
		for i := range fixed {
			fixed[i] = m.IsFixed(i) || slices.Contains(b.Dependent, i/size)
		}
		m.Fixed = fixed
	}
	moveStarts(o, func(x []float64) {
		b.Coordinates(x, x)
		m.ZeroFixed(x)
	})
	m.Monitor.Name += "/orthonormal" // what a checkpoint holds in the user's coordinates is of no use here
	return b
}

// moveStarts takes copies of the user's anchor and start to other coordinates.
func moveStarts(o *state.Options, move func(x []float64)) {
	moved := func(x []float64) []float64 {
		if x = slices.Clone(x); x != nil {
			move(x)
		}
		return x
	}
	if build := o.Anchor; build != nil {
		o.Anchor = func() ([]float64, error) {
			direction, err := build()
			return moved(direction), err
		}
	}
	o.Start = moved(o.Start)
}

func realsPerColumn(a *design.Design) int {
	_, columns := a.Operator().Dims()
	return a.Len() / columns
}

// restore takes a candidate back to the user's coordinates and link, and measures its residuals there.
func restore(given *objective.Model, f *state.Fit, c *state.Candidate, r *evidence.Report) {
	if units := c.Model.A.Units(); f.Basis != nil {
		b := f.Basis.With(units)
		c.Model.A, c.Model.Fixed = given.A.With(units, given.A.Group()), nil
		for column := range slices.Chunk(given.Fixed, realsPerColumn(given.A)) {
			c.Model.Fixed = append(c.Model.Fixed, column[:realsPerColumn(c.Model.A)]...)
		}
		if b.Point(c.X, c.X); c.Guide != nil {
			c.Guide = slices.Clone(c.Guide)
			b.Point(c.Guide, c.Guide)
		}
		if len(b.Dependent) > 0 {
			r.NameDependent(c, b.NullSpace(c.Model.A))
		}
		c.Model.Ridge.Basis = nil
		c.FixPhase()
	}
	if f.Twinned && !f.AdaptsLink() {
		c.Model.Link = given.Link
	}
	if f.Basis != nil || f.Twinned {
		r.Restate(c)
	}
}
