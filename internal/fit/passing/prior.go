package passing

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// prior is a normal law for x under which the scaled blocks have a given mean
// square. With G the Gram matrix of the scaled rows, and R the law's precision:
type prior interface {
	// solve sets x to (g G + R)^-1 b, and returns the trace of G (g G + R)^-1. energy
	// is the mean square of a block times the number of reals in all blocks.
	solve(x, b []float64, g, energy float64) (trace float64)
}

// whitened is the law under which every direction of A x is as likely as any
// other. It does not depend on the coordinates of x.
type whitened struct {
	factor *linalg.Factor
	// inverse is that of G's diagonal, where G has nothing else and factor is nil.
	inverse []float64
	rank    float64
	scratch []float64
}

func (w *whitened) solve(x, b []float64, g, energy float64) float64 {
	gain := w.gain(g, energy)
	if w.factor != nil {
		w.factor.Solve(x, b, w.scratch)
	}
	for i, inverse := range w.inverse {
		x[i] = inverse * b[i]
	}
	kernel.Scale(x, gain)
	return gain * w.rank
}

func (w *whitened) gain(g, energy float64) float64 { return 1 / (g + w.rank/energy) }

// inverseDiagonal is the diagonal of the inverse of G.
func (w *whitened) inverseDiagonal() []float64 {
	if w.factor != nil {
		return w.factor.InverseDiagonal()
	}
	return w.inverse
}

// isotropic is the law under which the entries of x are independent, and each adds
// as much to A x. It knows that A x leans toward the design's strong directions,
// which is what recovers x from the fewest equations. It keeps G, scaled to a
// unit diagonal, as Q T Q^T with T tridiagonal, since the ridge changes each step.
type isotropic struct {
	free             []int
	scale            []float64
	basis            []float64 // Q, by rows
	diagonal, beside []float64 // of T
	eigenvalues      []float64
	in, out, pivots  []float64
}

// mostIsotropic is the number of reals up to which T repays its making.
const mostIsotropic = 1024

func newIsotropic(gram []float64, n int, fixed []bool) *isotropic {
	s := &isotropic{}
	for i := range n {
		if square := gram[i*n+i]; square > 0 && (fixed == nil || !fixed[i]) {
			s.free, s.scale = append(s.free, i), append(s.scale, 1/math.Sqrt(square))
		}
	}
	k := len(s.free)
	s.basis = make([]float64, k*k)
	for r, i := range s.free {
		for c, j := range s.free[:r+1] {
			s.basis[c*k+r] = gram[i*n+j] * s.scale[r] * s.scale[c]
		}
	}
	s.diagonal, s.beside, s.in, s.out, s.pivots = make([]float64, k), make([]float64, k), make([]float64, k), make([]float64, k), make([]float64, k)
	const panel = 64 // at least the block size of LAPACK
	lapack, reflectors, work := gonum.Implementation{}, make([]float64, k), make([]float64, panel*k)
	lapack.Dsytrd(blas.Upper, k, s.basis, k, s.diagonal, s.beside, reflectors, work, len(work))
	lapack.Dorgtr(blas.Upper, k, s.basis, k, reflectors, work, len(work))
	s.eigenvalues = slices.Clone(s.diagonal)
	lapack.Dsterf(k, s.eigenvalues, slices.Clone(s.beside))
	return s
}

func (s *isotropic) solve(x, b []float64, g, energy float64) (trace float64) {
	k, t := len(s.free), s.out
	ridge := float64(k)/energy + 1e-13*g // the second term outweighs T's rounding error
	for r, i := range s.free {
		s.in[r] = s.scale[r] * b[i]
	}
	clear(t)
	kernel.Accumulate(t, s.basis, s.in, k, 1)
	s.pivots[0] = g*s.diagonal[0] + ridge
	for r := 1; r < k; r++ {
		multiple := g * s.beside[r-1] / s.pivots[r-1]
		s.pivots[r] = g*s.diagonal[r] + ridge - multiple*g*s.beside[r-1]
		t[r] -= multiple * t[r-1]
	}
	t[k-1] /= s.pivots[k-1]
	for r := k - 2; r >= 0; r-- {
		t[r] = (t[r] - g*s.beside[r]*t[r+1]) / s.pivots[r]
	}
	kernel.Project(s.in, s.basis, t, k, 1)
	clear(x)
	for r, i := range s.free {
		x[i] = s.scale[r] * s.in[r]
		trace += max(s.eigenvalues[r], 0) / (g*s.eigenvalues[r] + ridge)
	}
	return trace
}

// gram returns the lower triangle of G.
func (r *rows) gram() []float64 {
	n, w := r.A.Len(), r.A.Width()
	gram, blocks := make([]float64, n*n), make([]float64, len(r.Y)*w*w)
	for i, shrink := range r.shrink {
		for c := range w {
			blocks[(i*w+c)*w+c] = shrink * shrink
		}
	}
	r.A.Gram(gram, blocks)
	return gram
}

// isDiagonal reports whether G is diagonal.
func (r *rows) isDiagonal() bool { return r.A.Diagonal() && !r.A.HasRows() }

// newWhitened takes G, which it does not need if that is diagonal.
func (r *rows) newWhitened(gram []float64) *whitened {
	if !r.isDiagonal() {
		factor := linalg.NewFactor(gram, r.A.Len(), r.Fixed, r.A.Threads())
		return &whitened{factor: factor, rank: float64(factor.Rank()), scratch: make([]float64, r.A.Len())}
	}
	w := &whitened{inverse: make([]float64, r.A.Len())}
	for i, square := range r.A.ColumnSquares() {
		if square > 0 && !r.IsFixed(i) {
			w.inverse[i] = 1 / square
			w.rank++
		}
	}
	return w
}
