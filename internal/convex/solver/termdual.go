package solver

import (
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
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
	if term.SeesX() {
		d.separable, _ = term.Reg.(problem.Separable)
	}
	widest, units := term.MapNorm*slices.Max(p.Column), p.Column
	if term.Units != nil {
		units = term.Units
	}
	for i := range d.base {
		d.base[i] = widest * widest
		if d.separable != nil {
			d.base[i] = units[i] * units[i]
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
	d.prox(d.point, d.v)
	for i, v := range d.v {
		d.next[i] = (v - d.point[i]) / d.t[i]
	}
}

func (d *termDual) prox(dst, v []float64) {
	if d.separable != nil {
		d.separable.ProxEach(dst, v, d.t)
	} else {
		d.Reg.Prox(dst, v, d.t[0])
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
	bend, n := d.bending(true), len(d.pulledBack)
	unit, column := make([]float64, n), make([]float64, n)
	for j := range n {
		unit[j] = 1
		clear(column)
		bend(column, unit)
		unit[j] = 0
		// Half goes to each of (i, j) and (j, i), which evens out the differences' errors.
		for i, c := range column {
			hessian[max(i, j)*n+min(i, j)] += c / 2
		}
		hessian[j*n+j] += column[j] / 2
	}
}

// bending returns the function that adds the curvature times a direction to sum.
// It forms the regulariser's own matrix only if that may be dense.
func (d *termDual) bending(dense bool) func(sum, direction []float64) {
	n := len(d.v)
	image, bent := make([]float64, n), make([]float64, n)
	var outer func()
	if curved, ok := d.Reg.(problem.Curved); ok && dense && d.SeesX() {
		hessian := make([]float64, n*n)
		curved.AddCurvature(hessian, d.v, d.t)
		linalg.Symmetrize(hessian, n)
		outer = func() { kernel.Project(bent, hessian, image, n, 1) }
	} else {
		derivative := d.derivative()
		outer = func() {
			derivative(bent, image)
			for i, c := range image {
				bent[i] = (c - bent[i]) / d.t[i]
			}
		}
	}
	return func(sum, direction []float64) {
		d.Apply(image, direction)
		outer()
		d.addPull(sum, bent)
	}
}

func (d *termDual) derivative() func(dst, direction []float64) {
	if exact, ok := d.Reg.(problem.Differentiable); ok {
		return exact.ProxDerivative(d.v, d.t[0])
	}
	reach := max(1e-6*slices.Min(d.t)*kernel.MaxAbs(d.next), 1e-9*kernel.MaxAbs(d.v), 1e-300)
	moved := make([]float64, len(d.v))
	return func(dst, direction []float64) {
		step := reach / max(kernel.MaxAbs(direction), reach*1e-300)
		copy(moved, d.v)
		kernel.Axpy(moved, step, direction)
		d.prox(dst, moved)
		for i, c := range d.point {
			dst[i] = (dst[i] - c) / step
		}
	}
}

// termDuals are the steps of all terms.
type termDuals []*termDual

func (terms termDuals) addCurvature(matrix []float64) {
	for _, d := range terms {
		d.addCurvature(matrix)
	}
}

func (terms termDuals) products() (all []func(sum, direction []float64)) {
	for _, d := range terms {
		all = append(all, d.bending(false))
	}
	return all
}

// addDiagonal adds about the diagonal of the curvature.
func (terms termDuals) addDiagonal(diagonal []float64) {
	for _, d := range terms {
		for i := range diagonal {
			switch {
			case d.separable == nil || d.Map != nil:
				diagonal[i] += d.MapNorm * d.MapNorm / (2 * d.t[0])
			case d.point[i] == 0:
				diagonal[i] += 1 / d.t[i]
			}
		}
	}
}
