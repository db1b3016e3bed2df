package pursuit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/objective"
)

// Restrict returns the model on the coordinates of a space, without its regularisers.
func Restrict(m *objective.Model, s *subspace.Space) *objective.Model {
	inner := *m
	inner.A, inner.Fixed, inner.Intercept = s.A, s.Fixed, m.Intercept && s.KeepsFirst
	inner.Terms, inner.Penalty = inner.Bounds(), 0
	return &inner
}

// minimizeIn is descent.Minimize within a space, from the point at which that was made.
func minimizeIn(s *subspace.Space, m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	o.Metric = nil
	out := descent.Minimize(Restrict(m, s), s.Coordinates, o)
	s.Expand(x, s.Coordinates)
	return out
}

func standStill(m *objective.Model, x []float64) objective.Outcome {
	value := m.Value(x)
	return objective.Outcome{Start: value, Loss: value, Converged: true}
}

// Refit lowers the model's loss on the support that x has.
func (p Sparse) Refit(m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	space := p.Space(&subspace.Maker{A: m.A, Fixed: m.Fixed}, x)
	if space == nil {
		return standStill(m, x)
	}
	return minimizeIn(space, m, x, o)
}

// Minimize implements Set. It exchanges groups while that lowers the loss: several
// at a time, and then fewer.
func (p Sparse) Minimize(m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	const mostExchanges = 30
	out := p.Refit(m, x, o)
	maker, squares := &subspace.Maker{A: m.A, Fixed: m.Fixed}, m.A.ColumnSquares()
	gradient, brief := make([]float64, len(x)), o
	brief.MaxIter, brief.Tol = 5, 0.1
	for guests, tries := (p.Count+3)/4, 0; guests > 0 && tries < mostExchanges && m.Monitor.Alive(); tries++ {
		if totals := m.Gradient(gradient, nil, x); totals.Loss <= 1e-16*totals.Energy {
			break
		}
		groups := p.widen(&m.Equations, x, gradient, guests)
		if groups == nil {
			break
		}
		trial := slices.Clone(x)
		minimizeIn(maker.Columns(p.Columns(groups), x), m, trial, brief)
		if p.Project(trial, squares); !slices.Equal(p.Support(trial), p.Support(x)) {
			if next := p.Refit(m, trial, o); next.Loss < out.Loss {
				out = out.Then(next)
				copy(x, trial)
				continue
			}
		}
		guests /= 4
	}
	return out
}

// Refit implements Set. It alternates between a few steps in the tangent space
// and the way back to the rank.
func (p LowRank) Refit(m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	const mostRounds = 200
	maker, out := &subspace.Maker{A: m.A, Fixed: m.Fixed}, standStill(m, x)
	target, trial := make([]float64, len(x)), make([]float64, len(x))
	o.MaxIter = 30
	for range mostRounds {
		if m.Monitor.Stopped() != "" {
			break
		}
		space := p.Space(maker, x)
		if space == nil {
			return out
		}
		flat, before := minimizeIn(space, m, target, o), out.Loss
		out.Iterations += flat.Iterations
		floats.Sub(target, x)
		for length := 1.0; length > 1e-3 && out.Loss == before && (length == 1 || m.Monitor.Stopped() == ""); length /= 2 {
			p.Project(floats.AddScaledTo(trial, x, length, target), nil)
			m.ZeroFixed(trial)
			if value := m.Value(trial); value < before {
				out.Loss = value
				copy(x, trial)
			}
		}
		// The gain that is left is that of a step of a hundredth of a standard error.
		if !(before-out.Loss > 1e-4*out.Loss/float64(m.A.TotalRows())) || !m.Monitor.Alive() {
			out.Fits = flat.Fits
			return out
		}
	}
	out.Converged = false
	return out
}

// Minimize implements Set.
func (p LowRank) Minimize(m *objective.Model, x []float64, o descent.Options) objective.Outcome {
	return p.Refit(m, x, o)
}
