// Package descent lowers the loss of an estimate: by Newton's method, L-BFGS,
// proximal gradients or an interior-point method, whichever suits the model.
package descent

import (
	"cmp"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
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
	// Metric preconditions L-BFGS. Nil means the columns' lengths.
	Metric *objective.Metric
	// FirstOrder forbids Gram matrices.
	FirstOrder bool
}

func (o Options) withDefaults(maxIter int) Options {
	o.Stage = cmp.Or(o.Stage, "likelihood")
	o.MaxIter = cmp.Or(o.MaxIter, maxIter)
	o.Tol = cmp.Or(o.Tol, 1e-3)
	o.Enough = cmp.Or(o.Enough, 3e-16)
	return o
}

// fits reports whether the residual is as small as was asked.
func (o Options) fits(t objective.Totals) bool {
	return t.Loss <= o.Enough*o.Enough*t.Energy && (t.Energy > 0 || t.Capped == 0)
}

// negligible returns the decrease of the loss that a step of Tol standard
// errors brings.
func (o Options) negligible(m *objective.Model, t objective.Totals) float64 {
	return o.Tol * o.Tol * t.Loss / float64(m.A.TotalRows())
}

// Method is a descent, such as Minimize.
type Method func(m *objective.Model, x []float64, o Options) objective.Outcome

// Up to fewReals, Newton's method is the quickest from any start.
const fewReals = 64

// Minimize moves x to a local minimum of the model's objective, and never
// raises it. It chooses the method.
func Minimize(m *objective.Model, x []float64, o Options) objective.Outcome {
	newton := objective.CanFactor(m.A) && !o.FirstOrder
	switch {
	case m.Loss.Kind == loss.Laplace && m.Loss.Rounding == 0:
		return leastAbsolute(m, x, o)
	case len(m.Terms) > 0 && (!newton || !onlyNonNegative(m)):
		return Proximal(m, x, o)
	case !newton:
		return LBFGS(m, x, o)
	case len(m.Terms) > 0 || len(x) <= fewReals || m.A.Units() > 1 || m.Oracle != nil:
		return Newton(m, x, o)
	}
	// L-BFGS gets about the time of a few Gram matrices, which is all that a
	// well-conditioned problem needs.
	brief := o
	brief.MaxIter = min(cmp.Or(o.MaxIter, 1<<30), 80+len(x)/8)
	method := LBFGS
	if o.Metric == nil && CanSketch(m) {
		method = sketched
	}
	first := method(m, x, brief)
	if first.Converged || brief.MaxIter == o.MaxIter || !m.Monitor.Alive() {
		return first
	}
	if m.A.HasRows() {
		return first.Then(Newton(m, x, o))
	}
	// Each Gram matrix takes a pass for each unknown. If a few do not end the descent, more will not.
	const fewGrams = 3
	brief.MaxIter = fewGrams
	if first = first.Then(Newton(m, x, brief)); first.Converged || !m.Monitor.Alive() {
		return first
	}
	brief.MaxIter = min(cmp.Or(o.MaxIter, 1<<30), fewGrams*len(x))
	return first.Then(LBFGS(m, x, brief))
}

func onlyNonNegative(m *objective.Model) bool {
	return m.NonNeg && (m.Penalty == 0 || !m.HasCost()) && len(m.Terms) == 1
}
