package solver

import (
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// termDual is the step on the multiplier of one term of the regulariser:
//
//	v = L x + t w,   point = prox of t Omega at v,   w+ = (v - point)/t,
//
// with t = base/sigma, which gives the scaled L a norm of at most 1.
type termDual struct {
	problem.Term
	separable         problem.Separable // nil unless each entry has its own step
	base, t           []float64
	v, point, next, w []float64
	pulledBack        []float64
}

func newTermDual(p *problem.Reduced, term problem.Term, w []float64) *termDual {
	n := term.Len(p.A.Len())
	vector := func() []float64 { return make([]float64, n) }
	d := &termDual{
		Term: term, base: vector(), t: vector(), v: vector(), point: vector(), next: vector(),
		w: slices.Clone(w), pulledBack: make([]float64, p.A.Len()),
	}
	if term.Map == nil {
		d.separable, _ = term.Reg.(problem.Separable)
	}
	widest := term.MapNorm * slices.Max(p.Column)
	for i := range d.base {
		d.base[i] = widest * widest
		if d.separable != nil {
			d.base[i] = p.Column[i] * p.Column[i]
		}
	}
	return d
}

func (d *termDual) setSigma(sigma float64) {
	for i, base := range d.base {
		d.t[i] = base / sigma
	}
}

// update finds w+, given L x in v.
func (d *termDual) update() {
	for i, w := range d.w {
		d.v[i] += d.t[i] * w
	}
	d.split()
}

// split finds the point and w+ for the present v.
func (d *termDual) split() {
	if d.separable != nil {
		d.separable.ProxEach(d.point, d.v, d.t)
	} else {
		d.Reg.Prox(d.point, d.v, d.t[0])
	}
	for i, v := range d.v {
		d.next[i] = (v - d.point[i]) / d.t[i]
	}
}

// addPull adds L^T w to g.
func (d *termDual) addPull(g, w []float64) {
	d.Adjoint(d.pulledBack, w)
	kernel.Axpy(g, 1, d.pulledBack)
}

// scaledSquares is the squared distance from w+ to other, in the scaled coordinates.
func (d *termDual) scaledSquares(other []float64) float64 {
	sum := 0.0
	for i, w := range d.next {
		sum += (w - other[i]) * (w - other[i]) * d.base[i]
	}
	return sum
}

// addCurvature adds L^T (I - J) L / t to the lower triangle of hessian, where J
// is the Jacobian of the prox.
func (d *termDual) addCurvature(hessian []float64) {
	if curved, ok := d.Reg.(problem.Curved); ok && d.Map == nil {
		curved.AddCurvature(hessian, d.v, d.t)
		return
	}
	derivative := d.derivative()
	n := len(d.pulledBack)
	unit, image, kept := make([]float64, n), make([]float64, len(d.v)), make([]float64, len(d.v))
	for j := range n {
		unit[j] = 1
		d.Apply(image, unit)
		unit[j] = 0
		derivative(kept, image)
		kernel.Axpy(image, -1, kept)
		d.Adjoint(d.pulledBack, image)
		// Half goes to each of (i, j) and (j, i), which evens out the differences' errors.
		for i, c := range d.pulledBack {
			hessian[max(i, j)*n+min(i, j)] += c / (2 * d.t[0])
		}
		hessian[j*n+j] += d.pulledBack[j] / (2 * d.t[0])
	}
}

func (d *termDual) derivative() func(dst, direction []float64) {
	if exact, ok := d.Reg.(problem.Differentiable); ok {
		return exact.ProxDerivative(d.v, d.t[0])
	}
	step := max(1e-4*d.t[0]*kernel.MaxAbs(d.next), 1e-9*kernel.MaxAbs(d.v), 1e-300)
	moved := make([]float64, len(d.v))
	return func(dst, direction []float64) {
		copy(moved, d.v)
		kernel.Axpy(moved, step, direction)
		d.Reg.Prox(dst, moved, d.t[0])
		for i, c := range d.point {
			dst[i] = (dst[i] - c) / step
		}
	}
}
