package linalg

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/kernel"
)

// EigenOptions steer TopEigen. The zero value serves.
type EigenOptions struct {
	Tol     float64     // on each residual, relative to the spectral radius; 0 for 1e-8
	MaxIter int         // products; 0 for 500
	Start   []float64   // nil for a random start
	Seed    uint64      // of that start
	Stop    func() bool // asked after each product; may be nil
}

// Eigen holds eigenpairs, largest first.
type Eigen struct {
	Values    []float64
	Vectors   [][]float64 // of unit length
	Products  int
	Converged bool
}

// lanczos holds an orthonormal basis and the map's projection onto it.
type lanczos struct {
	n, size, limit int
	basis          []float64 // size vectors, then the next one
	projected      *mat.SymDense
	overlap        []float64
	rng            *rand.Rand
}

// TopEigen finds the min(k, n) algebraically largest eigenpairs of a symmetric map on
// n reals, by Lanczos with thick restarts. Like any method with one start, it may miss a
// copy of an exactly repeated value. If the map gives NaN, so do the values.
func TopEigen(apply Map, n, k int, opts EigenOptions) Eigen {
	k = min(k, n)
	if opts.Tol == 0 {
		opts.Tol = 1e-8
	}
	if opts.MaxIter == 0 {
		opts.MaxIter = 500
	}
	spare := 22
	if n > 1<<20 {
		spare = 10 // the basis of a megapixel image would outweigh its frames
	}
	l := newLanczos(n, min(n, 2*k+spare), opts)
	for products := 1; ; products++ {
		coupling := l.extend(apply)
		last := products >= opts.MaxIter || opts.Stop != nil && opts.Stop() || l.size == n
		// The small eigenproblem can cost more than a product, so most steps skip it.
		if l.size < k || !last && l.size < l.limit && products%3 != 0 {
			continue
		}
		values, mix := l.ritz()
		radius, converged := max(math.Abs(values[0]), math.Abs(values[l.size-1])), true
		for i := range k {
			converged = converged && math.Abs(coupling*mix[i*l.size+l.size-1]) <= opts.Tol*radius
		}
		if converged || last || math.IsNaN(radius) {
			result := Eigen{Values: values[:k], Products: products, Converged: converged}
			vectors := l.combine(mix, k)
			for i := range k {
				result.Vectors = append(result.Vectors, vectors[i*n:(i+1)*n:(i+1)*n])
			}
			return result
		}
		if l.size == l.limit {
			l.restart(values, mix, k+(l.limit-k)/3)
		}
	}
}

func newLanczos(n, limit int, opts EigenOptions) *lanczos {
	l := &lanczos{
		n: n, limit: limit, basis: make([]float64, (limit+1)*n), overlap: make([]float64, limit),
		projected: mat.NewSymDense(limit, nil), rng: rand.New(rand.NewPCG(opts.Seed, 0x1a2c205)),
	}
	copy(l.vector(0), opts.Start)
	if kernel.Normalize(l.vector(0)) == 0 {
		l.drawNext()
	}
	return l
}

func (l *lanczos) vector(i int) []float64 { return l.basis[i*l.n:][:l.n] }

// extend takes the next vector into the basis, and returns its coupling to the one after.
func (l *lanczos) extend(apply Map) float64 {
	newest, next := l.size, l.vector(l.size+1)
	apply(next, l.vector(newest))
	l.size++
	length := kernel.Norm(next)
	l.orthogonalize(next)
	for i := range l.size {
		l.projected.SetSym(i, newest, -l.overlap[i])
	}
	l.orthogonalize(next)
	coupling := kernel.Normalize(next)
	if coupling <= 1e-14*length {
		l.drawNext()
		return 0
	}
	return coupling
}

// orthogonalize takes the basis out of v, and leaves the multiples that it added in l.overlap.
func (l *lanczos) orthogonalize(v []float64) {
	basis := l.basis[:l.size*l.n]
	kernel.Project(l.overlap, basis, v, l.n, 1)
	kernel.Scale(l.overlap[:l.size], -1)
	kernel.Accumulate(v, basis, l.overlap, l.n, 1)
}

func (l *lanczos) drawNext() {
	next := l.vector(l.size)
	for i := range next {
		next[i] = l.rng.NormFloat64()
	}
	l.orthogonalize(next)
	l.orthogonalize(next)
	kernel.Normalize(next)
}

// ritz returns the projection's eigenvalues, largest first, and its eigenvectors as rows.
func (l *lanczos) ritz() (values, mix []float64) {
	values, mix = make([]float64, l.size), make([]float64, l.size*l.size)
	var eigen mat.EigenSym
	projected := l.projected.SliceSym(0, l.size)
	if sum := mat.Sum(projected); math.IsNaN(sum-sum) || !eigen.Factorize(projected, true) {
		for i := range values {
			values[i] = math.NaN()
		}
		return values, mix
	}
	for i := range values {
		values[i] = eigen.RawValues()[l.size-1-i]
		mat.Col(mix[i*l.size:][:l.size], l.size-1-i, eigen.RawQ())
	}
	return values, mix
}

func (l *lanczos) combine(mix []float64, count int) []float64 {
	vectors := make([]float64, count*l.n)
	Gemm(ByRows(vectors, count, l.n), 1, ByRows(mix, count, l.size), ByRows(l.basis, l.size, l.n), 1)
	return vectors
}

// restart shrinks the basis to its best Ritz vectors.
func (l *lanczos) restart(values, mix []float64, keep int) {
	copy(l.basis, l.combine(mix, keep))
	copy(l.vector(keep), l.vector(l.size))
	l.projected.Zero()
	for i := range keep {
		l.projected.SetSym(i, i, values[i])
	}
	l.size = keep
}
