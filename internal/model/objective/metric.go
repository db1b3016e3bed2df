package objective

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Metric measures the unknown by G = A^T W A + diag(ridge), W being the model's
// weights. A method that works in it does not see how the columns are scaled or
// correlated. It holds a factor of G, or only its diagonal.
type Metric struct {
	model   *Model
	ridge   []float64
	factor  *linalg.Factor
	inverse []float64 // of the diagonal; 0 for fixed and empty columns
	given   func(v []float64)
	exact   bool
	scratch []float64
	cg      linalg.CG
}

// CanFactor reports whether a Len x Len matrix is affordable beside the design.
func CanFactor(a *design.Design) bool {
	const stored, matrixFree = 4096, 1024
	return a.Len() <= matrixFree || a.HasRows() && a.Len() <= stored
}

// CheapToFactor reports whether a Gram matrix costs no more than a few passes,
// or so little that it does not matter.
func CheapToFactor(a *design.Design) bool {
	n := float64(a.Len())
	return CanFactor(a) && (n <= 96 || float64(a.TotalRows()*a.Width())*n*n <= 4e8)
}

// Diagonal returns the metric that scales the columns and no more. Ridge may be nil.
func (m *Model) Diagonal(ridge []float64) *Metric {
	metric := &Metric{model: m, ridge: ridge, inverse: slices.Clone(m.A.ColumnSquares())}
	metric.exact = m.A.Diagonal() && m.Weights == nil
	kernel.Axpy(metric.inverse, 1, ridge)
	for i, square := range metric.inverse {
		metric.inverse[i] = 0
		if square > 0 && !m.IsFixed(i) {
			metric.inverse[i] = 1 / square
		}
	}
	return metric
}

// Preconditioner returns a metric that serves only L-BFGS. Invert overwrites a
// gradient with its step.
func Preconditioner(invert func(v []float64)) *Metric { return &Metric{given: invert} }

type factorKey struct{}

// Whitening returns the exact metric if that is affordable, and else Diagonal.
// The plain factor of a design is computed once for all its forks.
func (m *Model) Whitening(ridge []float64) *Metric {
	if !CanFactor(m.A) || m.A.Diagonal() && m.Weights == nil {
		return m.Diagonal(ridge)
	}
	metric := &Metric{model: m, ridge: ridge, exact: true, scratch: make([]float64, m.A.Len())}
	if ridge == nil && m.Weights == nil && m.Fixed == nil {
		metric.factor = m.A.Shared(factorKey{}, func() any { return metric.newFactor() }).(*linalg.Factor)
	} else {
		metric.factor = metric.newFactor()
	}
	return metric
}

func (g *Metric) newFactor() *linalg.Factor {
	m := g.model
	n, w := m.A.Len(), m.A.Width()
	var blocks []float64
	if m.Weights != nil {
		blocks = make([]float64, len(m.Weights)*w*w)
		for i, weight := range m.Weights {
			for c := range w {
				blocks[(i*w+c)*w+c] = weight
			}
		}
	}
	gram := make([]float64, n*n)
	m.A.Gram(gram, blocks)
	for i, r := range g.ridge {
		gram[i*n+i] += r
	}
	return m.A.Factor(gram, n, m.Fixed)
}

// Exact reports whether Precondition inverts G.
func (g *Metric) Exact() bool { return g.exact }

// Factor returns the factor of G, or nil if the metric is diagonal.
func (g *Metric) Factor() *linalg.Factor { return g.factor }

// Precondition sets dst, which may be v, to the factor's or diagonal's inverse times v.
func (g *Metric) Precondition(dst, v []float64) {
	switch {
	case g.given != nil:
		copy(dst, v)
		g.given(dst)
	case g.factor != nil:
		g.factor.Solve(dst, v, g.scratch)
	default:
		for i, inverse := range g.inverse {
			dst[i] = inverse * v[i]
		}
	}
}

// Solve sets dst to G^-1 v, by conjugate gradients to the relative tolerance
// where the metric is not exact. Dst must not be v.
func (g *Metric) Solve(dst, v []float64, tol float64) {
	if g.exact {
		g.Precondition(dst, v)
		return
	}
	if g.cg.Apply == nil {
		const maxSteps = 100
		g.cg = linalg.CG{Apply: g.multiplier(), Precondition: g.Precondition, MaxIter: maxSteps, Stop: g.model.Monitor.Stop}
	}
	g.cg.Tol = tol
	clear(dst)
	g.model.ZeroFixed(v)
	g.cg.Solve(dst, v)
}

func (g *Metric) multiplier() linalg.Map {
	m, w := g.model, g.model.A.Width()
	var weigh design.RowFunc
	if m.Weights != nil {
		weigh = func(lo, _ int, z, _ []float64) {
			for i := range z {
				z[i] *= m.Weights[lo+i/w]
			}
		}
	}
	return func(dst, x []float64) {
		m.A.Pass(dst, nil, x, weigh)
		for i, r := range g.ridge {
			dst[i] += r * x[i]
		}
		m.ZeroFixed(dst)
	}
}

// Dim is the length of a whitened vector.
func (g *Metric) Dim() int {
	if g.factor != nil {
		return g.factor.Rank()
	}
	return len(g.inverse)
}

// Whiten takes a gradient to the coordinates in which the metric is the identity.
func (g *Metric) Whiten(dst, gradient []float64) {
	if g.factor != nil {
		g.factor.Whiten(dst, gradient)
		return
	}
	for i, inverse := range g.inverse {
		dst[i] = math.Sqrt(inverse) * gradient[i]
	}
}

// Unwhiten takes a point from those coordinates back to the unknown's.
func (g *Metric) Unwhiten(dst, white []float64) {
	if g.factor == nil {
		g.Whiten(dst, white)
		return
	}
	copy(g.scratch, white)
	g.factor.Unwhiten(dst, g.scratch)
}
