package reanchor

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/bundle"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

// OracleRounds is Splitting.Rounds for an oracle, whose programs the bundle method
// solves.
func OracleRounds(m *objective.Model, x []float64) objective.Outcome {
	// A round that removes less than trifle of the loss, and does not halve the residuals, is the last.
	const mostRounds, trifle = 60, 1e-3
	o, watch, count := m.Oracle, m.Monitor, float64(len(m.Y))
	// As in Model.PenaltyAt, this makes Omega's weights relative to a unit anchor.
	penalty := cmp.Or(kernel.Norm(o.At(x).Slopes)*math.Sqrt(count/float64(o.Dim)), count*o.YScale()/o.Length)
	absolute := func() float64 { return floats.Distance(o.At(x).Values, m.Y, 1) }
	out := objective.Outcome{Start: absolute() + penalty*m.Omega(x)}
	out.Loss = out.Start
	for ; out.Iterations < mostRounds && !out.Converged && watch.Alive(); out.Iterations++ {
		program := &oracle.Program{Equations: o.Equations, Anchor: o.MeanSlope(o.At(x)), Multiplier: 2 / penalty}
		kernel.Scale(program.Anchor, count/penalty)
		before, misfit := out.Loss, o.Spread(x)/o.Typical
		r, err := bundle.Solve(watch, program, bundle.Settings{Stage: StageName, Tol: max(watch.Tol/10, trifle*min(misfit, 1)), Start: x})
		if err != nil {
			watch.Fail(err)
			break
		}
		copy(x, r.X)
		left := o.Spread(x) / o.Typical
		out.Loss, out.Fits = absolute()+penalty*m.Omega(x), left <= watch.Tol/10
		out.Converged = out.Fits || before-out.Loss <= trifle*absolute() && left > misfit/2
	}
	return out
}
