package refine

import (
	"cmp"

	"github.com/anchored/anchored/internal/model/loss"
)

// Options steer a descent. The zero value runs it to convergence.
type Options struct {
	// Stage names the work in reports of progress.
	Stage string
	// MaxIter caps the iterations. Zero means the method's own cap.
	MaxIter int
	// Tol ends the descent at a step of that many standard errors. Zero means 1e-3.
	Tol float64
	// Enough ends it at that residual, relative to y. Zero means rounding error.
	Enough float64
	// Damping is the first of Levenberg and Marquardt, relative to the diagonal.
	// Zero means next to none for one unit, and 0.01 for several.
	Damping float64
	// Metric preconditions L-BFGS. Nil means the columns' lengths.
	Metric *Metric
	// FirstOrder forbids Gram matrices.
	FirstOrder bool
}

// Outcome says how a descent ended.
type Outcome struct {
	// Start and Loss are the model's objective before and after.
	Start, Loss float64
	// Fits is set when the residual came down to Options.Enough.
	Fits       bool
	Iterations int
	// Converged is false if a limit ended the descent.
	Converged bool
}

// Then joins the outcomes of two descents on one objective.
func (o Outcome) Then(next Outcome) Outcome {
	next.Start, next.Iterations = o.Start, o.Iterations+next.Iterations
	return next
}

func (o Options) withDefaults(maxIter int) Options {
	o.Stage = cmp.Or(o.Stage, "likelihood")
	o.MaxIter = cmp.Or(o.MaxIter, maxIter)
	o.Tol = cmp.Or(o.Tol, 1e-3)
	o.Enough = cmp.Or(o.Enough, 3e-16)
	return o
}

// fits reports whether the residual is as small as was asked.
func (o Options) fits(t Totals) bool {
	return t.Loss <= o.Enough*o.Enough*t.Energy && (t.Energy > 0 || t.Capped == 0)
}

// negligible returns the decrease of the loss that a step of Tol standard
// errors brings.
func (o Options) negligible(m *Model, t Totals) float64 {
	return o.Tol * o.Tol * t.Loss / float64(m.A.TotalRows())
}

// Minimize moves x to a local minimum of the model's objective, and never
// raises it. It chooses the method.
func Minimize(m *Model, x []float64, o Options) Outcome {
	const fewReals = 64
	newton := CanFactor(m.A) && !o.FirstOrder
	switch {
	case m.Loss.Kind == loss.Laplace && m.Loss.Rounding == 0:
		return leastAbsolute(m, x, o)
	case len(m.Terms) > 0 && (!newton || !m.onlyNonNegative()):
		return Proximal(m, x, o)
	case !newton:
		return LBFGS(m, x, o)
	case len(m.Terms) > 0 || len(x) <= fewReals || m.A.Units() > 1:
		return Newton(m, x, o)
	}
	// L-BFGS gets about the time of a few Gram matrices, which is all that a
	// well-conditioned problem needs.
	brief := o
	brief.MaxIter = min(cmp.Or(o.MaxIter, 1<<30), 80+len(x)/8)
	first := LBFGS(m, x, brief)
	if first.Converged || brief.MaxIter == o.MaxIter || !m.Monitor.Alive() {
		return first
	}
	return first.Then(Newton(m, x, o))
}

func (m *Model) onlyNonNegative() bool {
	return m.NonNeg && (m.Penalty == 0 || !m.HasCost()) && len(m.Terms) == 1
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
