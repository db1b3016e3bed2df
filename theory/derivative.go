package theory

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/reg"
)

// derivative is Omega'(h), the largest <g, h> over the subgradients g of a
// regulariser at x. Close to x a convex function looks like its derivative, so
// a regulariser's own value and prox, taken a short step away, are all that it
// needs. Arguments should be about one unit long. Nil stands for no regulariser.
type derivative struct {
	omega       reg.Regularizer
	x, near     []float64
	value, step float64
}

func newDerivative(s AscentSet) (d *derivative, err error) {
	omega := s.Regularizer
	if omega == nil {
		return nil, nil
	}
	if binder, ok := omega.(reg.Binder); ok {
		layout := reg.Layout{N: len(s.Truth), Units: 1, Complex: s.Complex}
		if s.Complex {
			layout.N /= 2
		}
		if omega, err = binder.Bind(layout); err != nil {
			return nil, err
		}
	}
	value := omega.Value(s.Truth)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, fault.Inputf("the regulariser is %v at the truth, so no program can return the truth", value)
	}
	return &derivative{omega, s.Truth, make([]float64, len(s.Truth)), value, 1e-7 * kernel.Norm(s.Truth)}, nil
}

// slope returns Omega'(h). By convexity it errs upward, rounding aside.
func (d *derivative) slope(h []float64) float64 {
	if d == nil {
		return 0
	}
	return (d.omega.Value(d.toward(h)) - d.value) / d.step
}

// prox sets dst to the prox of t Omega' at v. For t = 1, v - dst is the subgradient nearest to v.
func (d *derivative) prox(dst, v []float64, t float64) {
	if d == nil || t == 0 {
		copy(dst, v)
		return
	}
	d.omega.Prox(dst, d.toward(v), t*d.step)
	for i, x := range d.x {
		dst[i] = (dst[i] - x) / d.step
	}
}

func (d *derivative) toward(h []float64) []float64 {
	copy(d.near, d.x)
	kernel.Axpy(d.near, d.step, h)
	return d.near
}
