package bundle

import (
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// envelope is the part of the augmented Lagrangian that one term of Omega makes:
// its Moreau envelope at L x + step * center.
type envelope struct {
	problem.Term
	step        float64
	center      []float64 // the multiplier of the last serious step
	point, near []float64 // the argument of the prox, and its result
	weight      []float64 // the multiplier of the trial point
	pull        []float64 // L^T weight, the gradient
}

func newEnvelope(term problem.Term, n int) *envelope {
	vector := func() []float64 { return make([]float64, term.Len(n)) }
	return &envelope{Term: term, center: vector(), point: vector(), near: vector(), weight: vector(), pull: make([]float64, n)}
}

// weigh evaluates the envelope at x, and returns its gradient.
func (e *envelope) weigh(x []float64) []float64 {
	if e.Map == nil {
		copy(e.point, x)
	} else {
		e.Map.Apply(e.point, x)
	}
	kernel.Axpy(e.point, e.step, e.center)
	e.Reg.Prox(e.near, e.point, e.step)
	for i, c := range e.point {
		e.weight[i] = (c - e.near[i]) / e.step
	}
	if e.Map == nil {
		copy(e.pull, e.weight)
	} else {
		e.Map.Adjoint(e.pull, e.weight)
	}
	return e.pull
}

func (e *envelope) movement() float64 {
	sum := 0.0
	for i, w := range e.weight {
		sum += square(w - e.center[i])
	}
	return e.step * sum / 2
}

// addCurvature adds the Hessian at x, where the envelope was last weighed, to a
// lower triangle. A term that cannot give it is differenced. It uses two vectors of room.
func (e *envelope) addCurvature(hessian, x, room, moved []float64) {
	if curved, ok := e.Reg.(interface{ AddCurvature(hessian, v, t []float64) }); ok && e.Map == nil {
		for i := range room {
			room[i] = e.step
		}
		curved.AddCurvature(hessian, e.point, room)
		return
	}
	n, base := len(x), room
	nudge := 1e-12*kernel.MaxAbs(e.point) + 1e-6*e.step*max(kernel.MaxAbs(e.weight), 1e-3)
	copy(base, e.pull)
	copy(moved, x)
	for j := range x {
		moved[j] += nudge
		for i, c := range e.weigh(moved) {
			entry := (c - base[i]) / (moved[j] - x[j])
			if i != j {
				entry /= 2
			}
			hessian[max(i, j)*n+min(i, j)] += entry
		}
		moved[j] = x[j]
	}
	e.weigh(x)
}
