package anchor

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Whitener is a change of coordinates x = T v in which the design, with its rows
// scaled to equal length, has nearly orthonormal columns. The paper's recipes
// assume as much. It is safe for concurrent use.
type Whitener struct {
	unit   []float64 // 0 where x is fixed
	factor []float64 // Cholesky factor of the scaled Gram matrix, or nil
}

const (
	// Up to cheapGram unknowns the Gram matrix costs no more than testing for it.
	cheapGram = 96
	// largestGram is the most unknowns whose Gram matrix is formed.
	largestGram = 6000
	// isotropyProducts Lanczos steps find an eigenvalue that stands out.
	isotropyProducts = 4
)

type whitenerKey struct {
	fixed *bool
	// needed marks the answer of NeedsWhitening.
	needed bool
}

func keyOf(e *problem.Equations, needed bool) whitenerKey {
	key := whitenerKey{needed: needed}
	if e.Fixed != nil {
		key.fixed = &e.Fixed[0]
	}
	return key
}

// NewWhitener returns the whitener of e, computed once for all forks of its design.
func NewWhitener(e *problem.Equations) *Whitener {
	return e.A.Shared(keyOf(e, false), func() any {
		w := scalingOnly(e)
		if NeedsWhitening(e) {
			w.factorise(e, problem.Equilibrate(e.A).RowStep)
		}
		return w
	}).(*Whitener)
}

// NeedsWhitening reports whether NewWhitener will form the Gram matrix.
func NeedsWhitening(e *problem.Equations) bool {
	return e.A.Shared(keyOf(e, true), func() any { return scalingOnly(e).needsFactor(e, problem.Equilibrate(e.A).RowStep) }).(bool)
}

func scalingOnly(e *problem.Equations) *Whitener {
	w := &Whitener{unit: append([]float64(nil), problem.Equilibrate(e.A).Column...)}
	e.ZeroFixed(w.unit)
	return w
}

// needsFactor reports whether the columns are more correlated than independent
// ones would be, whose Gram matrix has no eigenvalue above (1 + sqrt(N/M))^2.
func (w *Whitener) needsFactor(e *problem.Equations, rowStep []float64) bool {
	n, rows := e.A.Len(), e.A.TotalRows()*e.A.Width()
	switch {
	case e.A.Diagonal() || rows <= n || n > largestGram:
		return false
	case n <= cheapGram:
		return true
	}
	x := make([]float64, n)
	weigh := ScaleRows(reciprocals(rowStep), e.A.Width())
	top := linalg.TopEigen(func(dst, v []float64) {
		copy(x, v)
		w.Unwhiten(x)
		e.A.Pass(dst, nil, x, weigh)
		w.WhitenGradient(dst)
	}, n, 1, linalg.EigenOptions{MaxIter: isotropyProducts})
	edge := 1 + math.Sqrt(float64(n)/float64(rows))
	return top.Values[0] > 1.05*edge*edge
}

func reciprocals(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = 1 / v
	}
	return result
}

func (w *Whitener) factorise(e *problem.Equations, rowStep []float64) {
	n, width := e.A.Len(), e.A.Width()
	var weights []float64
	if problem.Equilibrate(e.A).Balanced {
		weights = make([]float64, len(rowStep)*width*width)
		for m, step := range rowStep {
			for c := range width {
				weights[(m*width+c)*width+c] = 1 / step
			}
		}
	}
	gram := make([]float64, n*n)
	// The ridge lets redundant columns through.
	for _, ridge := range []float64{1e-12, 1e-8} {
		e.A.Gram(gram, weights)
		for i := range n {
			for j := range i + 1 {
				gram[i*n+j] *= w.unit[i] * w.unit[j]
			}
			gram[i*n+i] += ridge
			if e.IsFixed(i) {
				gram[i*n+i] = 1
			}
		}
		if e.A.Cholesky(gram, n) {
			w.factor = gram
			return
		}
	}
}

// Full reports whether the whitener does more than scale the columns.
func (w *Whitener) Full() bool { return w.factor != nil }

// Unwhiten overwrites v with T v, the point that it stands for.
func (w *Whitener) Unwhiten(v []float64) {
	if w.factor != nil {
		linalg.SolveLowerT(w.factor, len(v), v)
	}
	for i, unit := range w.unit {
		v[i] *= unit
	}
}

// WhitenGradient overwrites g, a gradient in x, with T^T g, the gradient in v.
func (w *Whitener) WhitenGradient(g []float64) {
	for i, unit := range w.unit {
		g[i] *= unit
	}
	if w.factor != nil {
		linalg.SolveLower(w.factor, len(g), g)
	}
}
