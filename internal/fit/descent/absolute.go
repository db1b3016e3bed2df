package descent

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// leastAbsolute minimises Laplace's loss, which has a corner.
func leastAbsolute(m *objective.Model, x []float64, o Options) objective.Outcome {
	saturated := m.A.Any(slices.Contains(m.Kinds, problem.Saturated))
	linear := m.IsLinear()
	// Without stored rows each of the many Gram matrices would take a pass for each unknown.
	o.FirstOrder = o.FirstOrder || !m.A.HasRows() && len(x) > fewReals
	affordable := objective.CheapToFactor(m.A) || linear && objective.CanFactor(m.A)
	if o.FirstOrder || len(m.Terms) > 0 || m.Ridge.Weight > 0 || m.Loss.Cap > 0 || saturated || !affordable {
		return roundedAbsolute(m, x, o)
	}
	o = o.withDefaults(30)
	out, trial := objective.Outcome{Loss: m.Value(x)}, slices.Clone(x)
	out.Start = out.Loss
	if linear && suitsBand(m) {
		out.Iterations, out.Converged = medianByBand(m, trial, o.Stage)
		if value := m.Value(trial); value < out.Loss {
			copy(x, trial)
			out.Loss = value
		}
		if out.Converged {
			return out
		}
	}
	program := newMedianProgram(m, medianGap)
	// Each round solves the linear program of the model's tangent at x.
	for round := 0; !out.Converged && round < o.MaxIter && m.Monitor.Alive(); round++ {
		step, iterations, solved := program.solve(x, o.Stage)
		out.Iterations += iterations
		before := out.Loss
		for length := 1.0; length > 0.01 && out.Loss == before; length /= 3 {
			copy(trial, x)
			kernel.Axpy(trial, length, step)
			if value := m.Value(trial); value < before {
				copy(x, trial)
				out.Loss = value
			}
		}
		out.Converged = solved && (linear || before-out.Loss <= o.Tol*before/float64(m.A.TotalRows()))
	}
	return out
}

// roundedAbsolute rounds the corner less and less, for models that the
// interior-point method does not take.
func roundedAbsolute(m *objective.Model, x []float64, o Options) objective.Outcome {
	const stages, sharpening = 4, 10
	out, trial := objective.Outcome{Loss: m.Value(x)}, slices.Clone(x)
	out.Start = out.Loss
	rounding, costly := math.Inf(1), !objective.CheapToFactor(m.A)
	if costly {
		o.Tol = max(o.Tol, 0.03)
	}
	for range stages {
		typical := m.Gradient(nil, nil, trial).Loss / float64(m.A.TotalRows())
		if rounding = min(rounding/sharpening, typical/3); rounding == 0 {
			out.Converged = true
			break
		}
		stage := Minimize(m.With(loss.Loss{Kind: loss.Laplace, Rounding: rounding, Tilt: m.Loss.Tilt, Cap: m.Loss.Cap}), trial, o)
		out.Iterations += stage.Iterations
		// What the sharper stages add is far below the noise.
		if out.Converged = out.Converged || stage.Converged; out.Converged && costly {
			o.FirstOrder, o.MaxIter = true, 30
		}
		if value := m.Value(trial); value < out.Loss {
			copy(x, trial)
			out.Loss = value
		}
	}
	return out
}
