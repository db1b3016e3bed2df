package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
)

// inUse fits a table on just the columns that a bound or a sparsity leaves in use. With
// no constraint left, they can be made orthonormal, and a quantile is a linear program.
type inUse struct {
	users   *objective.Model
	options state.Options
	log     *state.Log
}

// refitInUse returns a more accurate answer than c, or nil if c needs none.
func refitInUse(users *objective.Model, o state.Options, f *state.Fit, c *state.Candidate) *answer {
	m := c.Model
	_, sparse := c.Set.(pursuit.Sparse)
	if !f.Regression || !sparse && !m.NonNeg || m.HasCost() || !shape.SpanOf(m).Monotone || f.ConvexOnly || f.Stopped() {
		return nil
	}
	illConditioned := basis.Of(m.A, basis.Options{Fixed: zerosOf(c.X)}) != nil
	rounded := m.NonNeg && m.Loss.Kind == loss.Laplace && m.Ridge.Weight == 0
	// With few rows, other columns might serve as well, which only the evidence on the set weighs.
	contested := sparse && m.Count() < 2*float64(m.Free())
	if contested || !illConditioned && !rounded {
		return nil
	}
	o.Sparsity, o.AutoL1, o.Anchor, o.Start = 0, false, nil, nil
	s := inUse{users, o, f.Log}
	a := s.feasible(c.X, zerosOf(c.X))
	if illConditioned && !sparse {
		a = s.widen(a)
	}
	if a == nil || a.Collinear || f.Stopped() {
		return nil
	}
	a.Model.Fixed, a.Model.NonNeg = users.Fixed, users.NonNeg
	if a.Model.Terms = a.Model.Bounds(); sparse {
		a.Set = c.Set
	}
	a.fit.Stages, a.L1, a.Report.Findings = f.Stages, c.L1, append(a.Report.Findings, c.Findings...)
	return a
}

func zerosOf(x []float64) []bool {
	zeros := make([]bool, len(x))
	for i, v := range x {
		zeros[i] = v == 0
	}
	return zeros
}

// fit returns the answer with some reals held at 0, or nil if there is none.
func (s inUse) fit(held []bool) *answer {
	if !slices.Contains(held, false) || !s.users.Monitor.Alive() {
		return nil
	}
	m := s.users.With(s.users.Loss)
	m.Terms, m.NonNeg, m.Fixed = nil, false, slices.Clone(held)
	m.Monitor.Name += "+" // a checkpoint keeps each fit's stages apart
	a, err := estimate(m, s.options)
	if err != nil {
		return nil
	}
	for _, stage := range a.fit.Stages {
		s.log.Record(stage)
	}
	return a
}

// feasible is the inner loop of Lawson and Hanson. It moves from x, which meets any
// bounds, toward the fit, and holds each entry that reaches its bound on the way.
func (s inUse) feasible(from []float64, held []bool) *answer {
	x := slices.Clone(from)
	for {
		a := s.fit(held)
		blocking, reach := -1, 1.0
		for i := s.users.Exempt(); a != nil && s.users.NonNeg && i < len(x); i++ {
			if a.X[i] < 0 && x[i]/(x[i]-a.X[i]) <= reach {
				blocking, reach = i, x[i]/(x[i]-a.X[i])
			}
		}
		if blocking < 0 {
			return a
		}
		floats.Scale(1-reach, x)
		floats.AddScaled(x, reach, a.X)
		held[blocking] = true
	}
}

// widen frees each entry in turn that is at its bound, for as long as one lowers the
// loss. The gradient, which would pick them out, is lost in rounding here.
func (s inUse) widen(best *answer) *answer {
	const gain = 1e-9
	for i, idle := 0, 0; best != nil && idle < len(best.X); i, idle = (i+1)%len(best.X), idle+1 {
		held := zerosOf(best.X)
		if !held[i] || s.users.IsFixed(i) {
			continue
		}
		held[i] = false
		if a := s.feasible(best.X, held); a != nil && !a.Collinear && a.Model.Value(a.X) < (1-gain)*best.Model.Value(best.X) {
			best, idle = a, 0
		}
	}
	return best
}
