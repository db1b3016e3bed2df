package pursuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/linalg"
)

// hessian is sum_m w_m A_m^T A_m, the matrix of (3.5), with the observations
// reweighted and centred, and in coordinates in which the design's columns have
// unit length.
type hessian struct {
	*problem.Equations
	weights []float64
	units   []float64 // x = units * v
}

// newHessian weighs the equations for an unknown of dimension reals.
func newHessian(e *problem.Equations, dimension int) *hessian {
	h := &hessian{Equations: e, weights: slices.Clone(e.Y), units: make([]float64, e.A.Len())}
	for i, square := range e.A.ColumnSquares() {
		if square > 0 && !e.IsFixed(i) {
			h.units[i] = 1 / math.Sqrt(square)
		}
	}
	if e.Link.Traits().Radial {
		h.weights = anchor.Amplitudes(e)
		floats.Mul(h.weights, h.weights)
	} else {
		depth := []float64{-slices.Min(append(slices.Clone(e.Y), math.Inf(1)))}
		e.A.Max(depth)
		floats.AddConst(depth[0], h.weights)
	}
	count := e.Count()
	anchor.Reweight(h.weights, anchor.RobustMean(e, h.weights), count/float64(dimension))
	floats.AddConst(-e.Sum(func(m int, _ float64) float64 { return h.weights[m] })/count, h.weights)
	for m := range h.weights {
		if e.Kind(m) == problem.Missing {
			h.weights[m] = 0
		}
	}
	return h
}

// product returns the multiplication by the Hessian of a, which is the design or
// a restriction of it with the given units.
func (h *hessian) product(a *design.Design, units []float64) linalg.Map {
	x, weigh := make([]float64, len(units)), anchor.ScaleRows(h.weights, a.Width())
	return func(dst, v []float64) {
		a.Pass(dst, nil, floats.MulTo(x, units, v), weigh)
		floats.Mul(dst, units)
	}
}

// topOn returns the x on the given columns that maximises the quadratic form.
func (h *hessian) topOn(maker *subspace.Maker, columns []int) []float64 {
	s := maker.Columns(columns, h.units)
	top := linalg.TopEigen(h.product(s.A, s.Coordinates), s.A.Len(), 1, linalg.EigenOptions{Tol: 1e-3}).Vectors[0]
	floats.Mul(top, s.Coordinates)
	x := make([]float64, len(h.units))
	s.Expand(x, top)
	return x
}

// mostProbed is the most columns of a matrix-free design that are read one by one.
const mostProbed = 4096

// diagonal returns the Hessian's diagonal, summed over the reals of each column
// of the design. Where that would cost too much it returns the squares of the
// top eigenvector, which rank the columns alike.
func (h *hessian) diagonal() []float64 {
	a := h.A.With(1, h.A.Group())
	_, cols := a.Operator().Dims()
	parts, size := a.Len()/cols, len(h.units)/cols
	sums, v := make([]float64, cols), make([]float64, a.Len())
	switch {
	case subspace.IsDense(a) || (a.HasRows() && cols <= mostProbed):
		squares := make([]float64, a.Len())
		for r := range a.Rows() * a.Group() {
			a.Row(v, r/a.Group(), r%a.Group()*parts)
			floats.Mul(v, v)
			floats.AddScaled(squares, h.weights[r/a.Group()], v)
		}
		for i, square := range squares {
			sums[i/parts] += square
		}
		a.Sum(sums)
	case cols <= mostProbed && !a.Diagonal():
		for j := range cols {
			v[j*parts] = 1
			a.Pass(nil, sums[j:j+1], v, func(lo, _ int, z, sum []float64) {
				for i, c := range z {
					sum[0] += h.weights[lo+i/a.Width()] * c * c
				}
			})
			v[j*parts] = 0
		}
	default:
		top := linalg.TopEigen(h.product(h.A, h.units), len(h.units), 1, linalg.EigenOptions{Tol: 1e-2, MaxIter: 60})
		return energies(top.Vectors[0], nil, size)
	}
	for j := range sums {
		unit := h.units[j*size]
		if sums[j] *= unit * unit; unit == 0 {
			sums[j] = math.Inf(-1)
		}
	}
	return sums
}

// matrix returns the whole Hessian, by rows. Design.Gram takes no negative
// weights, so it is the difference of two.
func (h *hessian) matrix() []float64 {
	n, w := h.A.Len(), h.A.Width()
	whole, part, blocks := make([]float64, n*n), make([]float64, n*n), make([]float64, len(h.weights)*w*w)
	for _, sign := range []float64{1, -1} {
		for m, weight := range h.weights {
			for c := range w {
				blocks[(m*w+c)*w+c] = max(0, sign*weight)
			}
		}
		h.A.Gram(part, blocks)
		for i := range n {
			for j := range i + 1 {
				whole[i*n+j] += sign * part[i*n+j] * h.units[i] * h.units[j]
			}
		}
	}
	linalg.Symmetrize(whole, n)
	return whole
}

// jittered returns the Hessian with each row's weight scaled at random, which
// keeps its spike and redraws much of its noise.
func (h *hessian) jittered(seed uint64) *hessian {
	other := *h
	other.weights = slices.Clone(h.weights)
	for m := range other.weights {
		other.weights[m] *= 1 + 0.35*problem.Sign(seed, h.A.FirstRow()+m)
	}
	return &other
}
