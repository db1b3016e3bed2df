package diagnose

import (
	"context"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// mostDense is the most unknown reals for which a square matrix is formed and factored.
const mostDense = 3000

func topEigen(ctx context.Context, apply linalg.Map, n, k int) linalg.Eigen {
	return linalg.TopEigen(apply, n, k, linalg.EigenOptions{Tol: 1e-4, MaxIter: 300, Stop: func() bool { return ctx.Err() != nil }})
}

// SpectralGap returns the gap (3.3) of the mean of y_m a_m a_m^H, which is the
// Hessian recipe's matrix in phase retrieval, over its largest eigenvalue. With
// K units it is the gap after the Kth. It is NaN if there is no next eigenvalue.
func (e *Equations) SpectralGap(ctx context.Context) float64 {
	a, units := e.a.With(1, e.a.Group()), e.a.Units()
	if _, cols := e.Design.Dims(); cols <= units {
		return math.NaN()
	}
	apply := func(dst, x []float64) {
		a.Pass(dst, nil, x, func(lo, hi int, z, _ []float64) {
			for m := lo; m < hi; m++ {
				kernel.Scale(z[(m-lo)*a.Width():][:a.Width()], zeroIfNaN(e.Y[m]))
			}
		})
	}
	if !a.IsComplex() {
		values := topEigen(ctx, apply, a.Len(), units+1).Values
		return (values[units-1] - values[units]) / math.Abs(values[0])
	}
	// Over the reals each eigenvalue comes twice, for v and for i v.
	top := topEigen(ctx, apply, a.Len(), 1)
	pair := [][]float64{top.Vectors[0], timesI(top.Vectors[0])}
	next := topEigen(ctx, func(dst, x []float64) {
		apply(dst, x)
		for _, v := range pair {
			kernel.Axpy(dst, -top.Values[0]*kernel.Dot(v, x), v)
		}
	}, a.Len(), 1)
	return (top.Values[0] - next.Values[0]) / math.Abs(top.Values[0])
}

func zeroIfNaN(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}

// Conditioning describes the matrix of the gradients at an estimate.
type Conditioning struct {
	// Number is its largest singular value over its smallest, once the design's
	// columns have one length. It is +Inf if some direction changes no equation.
	Number float64 `json:"number"`
	// AtLeast marks a Number that an iteration was still raising when it stopped.
	AtLeast bool `json:"at_least"`
	// Unknowns counts the reals that it covers. A global phase is left out, and
	// under a regulariser so are the entries that are zero.
	Unknowns int `json:"unknowns"`
}

// Conditioning measures the gradients at x.
func (e *Equations) Conditioning(ctx context.Context, x []float64) Conditioning {
	n := e.normal(x)
	c := Conditioning{Number: math.Inf(1), Unknowns: len(n.free)}
	if n.phase != nil {
		c.Unknowns--
	}
	if c.Unknowns < 1 {
		return Conditioning{Number: math.NaN()}
	}
	n.top = topEigen(ctx, n.apply, len(n.free), 1).Values[0]
	var least float64
	if e.a.Len() <= mostDense && e.a.HasRows() {
		if inverse := n.inverse(); inverse != nil {
			least = 1 / topEigen(ctx, inverse, len(n.free), 1).Values[0]
		}
	} else {
		bottom := topEigen(ctx, func(dst, v []float64) { n.apply(dst, v); kernel.Scale(dst, -1) }, len(n.free), 1)
		least = -bottom.Values[0]
		c.AtLeast = !bottom.Converged || least < 1e-3*n.top
	}
	if least > 1e-14*n.top {
		c.Number = math.Sqrt(n.top / least)
	}
	return c
}

// normal is the sum of the gradients' outer products over the free reals, scaled.
type normal struct {
	a      *design.Design
	slopes []float64
	free   []int
	scale  []float64
	// phase is the unit direction that only turns x, which gets the eigenvalue top.
	phase   []float64
	top     float64
	in, out []float64
}

func (e *Equations) normal(x []float64) *normal {
	a, width := e.a, e.a.Width()
	n := &normal{a: a, slopes: make([]float64, a.Rows()*width), free: e.free(), in: make([]float64, len(x)), out: make([]float64, len(x))}
	a.Pass(nil, nil, x, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			if !math.IsNaN(e.Y[m]) {
				e.Link.Subgradient(n.slopes[m*width:][:width], z[(m-lo)*width:][:width])
			}
		}
	})
	floor := 0.0
	if len(e.Regularizers) > 0 {
		floor = 1e-6 * kernel.MaxAbs(x)
	}
	squares := a.ColumnSquares()
	n.free = slices.DeleteFunc(n.free, func(i int) bool { return math.Abs(x[i]) < floor || !a.HasRows() && squares[i] == 0 })
	n.scale = kernel.Pick(squares, n.free)
	for k, square := range n.scale {
		if square > 0 {
			n.scale[k] = 1 / math.Sqrt(square)
		}
	}
	if e.turnsFreely() {
		n.phase = kernel.Pick(timesI(x), n.free)
		for k, i := range n.free {
			n.phase[k] *= math.Sqrt(squares[i])
		}
		kernel.Normalize(n.phase)
	}
	return n
}

func (n *normal) apply(dst, v []float64) {
	for k, i := range n.free {
		n.in[i] = n.scale[k] * v[k]
	}
	width := n.a.Width()
	n.a.Pass(n.out, nil, n.in, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			block, slope := z[(m-lo)*width:][:width], n.slopes[m*width:][:width]
			along := kernel.Dot(slope, block)
			copy(block, slope)
			kernel.Scale(block, along)
		}
	})
	for k, i := range n.free {
		dst[k] = n.scale[k] * n.out[i]
	}
	if n.phase != nil {
		kernel.Axpy(dst, n.top*kernel.Dot(n.phase, v), n.phase)
	}
}

// inverse returns the inverse map, or nil if the matrix is singular.
func (n *normal) inverse() linalg.Map {
	width, size, free := n.a.Width(), n.a.Len(), len(n.free)
	weights := make([]float64, len(n.slopes)*width)
	for at, s := range n.slopes {
		kernel.Axpy(weights[at*width:][:width], s, n.slopes[at-at%width:][:width])
	}
	gram, factor := make([]float64, size*size), make([]float64, free*free)
	n.a.Gram(gram, weights)
	for k, i := range n.free {
		for l, j := range n.free[:k+1] {
			factor[k*free+l] = n.scale[k] * n.scale[l] * gram[i*size+j]
		}
		if n.phase != nil {
			kernel.Axpy(factor[k*free:], n.top*n.phase[k], n.phase[:k+1])
		}
	}
	if !linalg.Cholesky(factor, free, n.a.Threads()) {
		return nil
	}
	return func(dst, v []float64) {
		copy(dst, v)
		linalg.CholeskySolve(factor, free, dst)
	}
}
