// Package objective joins equations with a loss, and gives its value, its
// derivatives and the metric in which to step.
package objective

import (
	"math"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// Model is a system of equations with a loss. Its objective is
//
//	sum_m Weights[m] Loss(mean_m(x), y_m) + Penalty Omega(x).
//
// It holds no buffers, so a copy with some fields changed is another model.
type Model struct {
	problem.Equations
	Loss loss.Loss
	// Penalty multiplies Omega. Constraints hold even if it is 0.
	Penalty float64
	Ridge   Ridge
	// Wall, if positive, is the z below which a mean function of z > 0
	// continues along its tangent.
	Wall float64
	// Centre is the level from which the size of an observation is measured. It is
	// a typical y where adding a constant to all of them would only move an intercept.
	Centre float64
	// Oracle, if not nil, gives the means. A is then its Jacobian at the last point visited.
	Oracle  *Oracle
	Monitor *monitor.Monitor
}

// With returns the model under another loss.
func (m *Model) With(l loss.Loss) *Model {
	other := *m
	other.Loss = l
	return &other
}

// Subset returns the model of some local equations, whose rows it copies.
func (m *Model) Subset(rows []int) *Model {
	few := *m
	few.A, few.Y, few.Kinds, few.Weights = m.A.Subset(rows), kernel.Pick(m.Y, rows), kernel.Pick(m.Kinds, rows), kernel.Pick(m.Weights, rows)
	few.Offset = kernel.Pick(m.Offset, rows)
	return &few
}

// Free returns the number of reals of the unknown that are not fixed.
func (m *Model) Free() int {
	free := m.A.Len()
	for _, fixed := range m.Fixed {
		if fixed {
			free--
		}
	}
	return free
}

// MeanFunc returns the expected observation for the block z, and sets slope to
// its gradient.
type MeanFunc func(slope, z []float64) float64

// Mean returns the model's mean function. It is safe for concurrent use.
func (m *Model) Mean() MeanFunc {
	g, wall := m.Link, m.Wall
	var scalar func(float64) (float64, float64)
	switch g := g.(type) {
	case link.Transformer:
		scalar = g.Mean
	case link.Sloped:
		scalar = g.ValueAndSlope
	default:
		return func(slope, z []float64) float64 {
			g.Subgradient(slope, z)
			return g.Value(z)
		}
	}
	return func(slope, z []float64) (value float64) {
		if wall > 0 && z[0] < wall {
			value, slope[0] = scalar(wall)
			return value + slope[0]*(z[0]-wall)
		}
		value, slope[0] = scalar(z[0])
		return value
	}
}

// Visit is Design.Pass at the point x: the blocks that f sees are those that the link takes.
func (m *Model) Visit(grad, sums, x []float64, f design.RowFunc) {
	if m.Oracle == nil {
		m.A.Pass(grad, sums, x, m.Shifted(f))
		return
	}
	values := m.Oracle.moveTo(x)
	m.A.Pass(grad, sums, nil, func(lo, hi int, z, sums []float64) {
		copy(z, values[lo:hi])
		f(lo, hi, z, sums)
	})
}

// Size is the magnitude of an observation or a mean, against which a residual is measured.
func (m *Model) Size(v float64) float64 { return loss.Size(v, m.Centre) }

// Value returns the objective at x, in one pass.
func (m *Model) Value(x []float64) float64 {
	value := m.NewEvaluator().At(nil, nil, x).Total()
	if m.Penalty > 0 {
		value += m.Penalty * m.Omega(x)
	}
	return value
}

// PenaltyAt returns the Penalty that makes Omega's weights relative to a unit
// anchor, as they are in the convex program, in one pass. It shrinks with the
// residuals at x, so that noiseless data are still fitted exactly.
func (m *Model) PenaltyAt(x []float64) float64 {
	squares := 0.0
	for _, square := range m.A.ColumnSquares() {
		squares += square
	}
	return math.Sqrt(squares / float64(m.A.Len()) * m.Gradient(nil, nil, x).Pull)
}

// Gradient sets grad to the gradient of the loss, without Omega, in one pass.
// If curvature is not nil it gets each row's Gauss-Newton block, for Design.Gram.
func (m *Model) Gradient(grad, curvature, x []float64) Totals {
	return m.NewEvaluator().At(grad, curvature, x)
}

// HasCost reports whether Omega is more than a constraint.
func (m *Model) HasCost() bool {
	if !m.NonNeg || len(m.Terms) != 1 {
		return len(m.Terms) > 0
	}
	ones := make([]float64, m.A.Len())
	for i := range ones {
		ones[i] = 1
	}
	return m.Omega(ones) != 0
}
