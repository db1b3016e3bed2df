package linalg

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// safePivot is the squared pivot above which a factor needs no pivoting.
	safePivot = 1e-7
	// nullPivot is the squared pivot that rounding alone could give.
	nullPivot = 2e-13
)

// Factor is the Cholesky factor of a positive semidefinite matrix H that has
// been scaled to a unit diagonal. Columns that depend on others are left out.
// Its methods may run concurrently.
type Factor struct {
	n, rank int
	lower   []float64 // row i belongs to coordinate order[i]; rows are stride apart
	stride  int
	square  []float64 // the first rank rows and columns of lower
	order   []int     // the coordinates that are not fixed, independent ones first
	scale   []float64 // 1/sqrt(H_ii), or 1 where that is 0
	stop    halt.Signal
}

// NewFactor factors the lower triangle of h, which is n x n by rows, leaving out
// the fixed coordinates. It does not change h.
func NewFactor(h []float64, n int, fixed []bool, threads int) *Factor {
	return NewFactorUntil(nil, h, n, fixed, threads)
}

// NewFactorUntil is NewFactor for a matrix that may be too large to wait for. The
// signal holds for the factor's own long methods too.
func NewFactorUntil(stop halt.Signal, h []float64, n int, fixed []bool, threads int) *Factor {
	f := &Factor{n: n, scale: make([]float64, n), stop: stop}
	for i := range n {
		f.scale[i] = 1
		if d := h[i*n+i]; d > 0 {
			f.scale[i] = 1 / math.Sqrt(d)
		}
		if fixed == nil || !fixed[i] {
			f.order = append(f.order, i)
		}
	}
	f.stride = len(f.order)
	f.lower = make([]float64, f.stride*f.stride)
	if !f.factorInOrder(h, threads) {
		f.factorWithPivots(h)
	}
	if f.square = f.lower; f.rank < f.stride {
		f.square = make([]float64, f.rank*f.rank)
		for r := range f.rank {
			copy(f.square[r*f.rank:][:r+1], f.lower[r*f.stride:])
		}
	}
	return f
}

func (f *Factor) entry(h []float64, i, j int) float64 {
	return h[max(i, j)*f.n+min(i, j)] * f.scale[i] * f.scale[j]
}

func (f *Factor) factorInOrder(h []float64, threads int) bool {
	for r, i := range f.order {
		for c, j := range f.order[:r+1] {
			f.lower[r*f.stride+c] = f.entry(h, i, j)
		}
	}
	if !CholeskyUntil(f.stop, f.lower, f.stride, threads) {
		return false
	}
	for r := range f.stride {
		if pivot := f.lower[r*f.stride+r]; pivot*pivot < safePivot {
			return false
		}
	}
	f.rank = f.stride
	return true
}

func (f *Factor) factorWithPivots(h []float64) {
	rest := make([]float64, f.stride)
	for r, i := range f.order {
		rest[r] = f.entry(h, i, i)
	}
	row := func(r, length int) []float64 { return f.lower[r*f.stride:][:length] }
	meter := halt.Meter{Signal: f.stop}
	for ; f.rank < f.stride; f.rank++ {
		k := f.rank
		meter.Spend(halt.VectorCost * k * (f.stride - k))
		best := k + slices.Index(rest[k:], slices.Max(rest[k:]))
		if best < k || !(rest[best] > nullPivot+1e-15*float64(f.stride)) {
			return
		}
		f.order[k], f.order[best] = f.order[best], f.order[k]
		rest[k], rest[best] = rest[best], rest[k]
		for c := range k {
			row(k, k)[c], row(best, k)[c] = row(best, k)[c], row(k, k)[c]
		}
		pivot := math.Sqrt(rest[k])
		f.lower[k*f.stride+k] = pivot
		for r := k + 1; r < f.stride; r++ {
			v := (f.entry(h, f.order[r], f.order[k]) - kernel.Dot(row(r, k), row(k, k))) / pivot
			f.lower[r*f.stride+k] = v
			rest[r] -= v * v
		}
	}
}

// Rank is the number of independent columns.
func (f *Factor) Rank() int { return f.rank }

// Nullity is the number of columns, fixed ones aside, that depend on the others.
func (f *Factor) Nullity() int { return f.stride - f.rank }

// Whiten sets dst, of length Rank, to L^-1 g.
func (f *Factor) Whiten(dst, g []float64) {
	for r, i := range f.order[:f.rank] {
		dst[r] = f.scale[i] * g[i]
	}
	SolveLower(f.square, f.rank, dst[:f.rank])
}

// Unwhiten sets dst to L^-T w, and overwrites w.
func (f *Factor) Unwhiten(dst, w []float64) {
	SolveLowerT(f.square, f.rank, w[:f.rank])
	clear(dst)
	for r, i := range f.order[:f.rank] {
		dst[i] = f.scale[i] * w[r]
	}
}

// Solve sets dst, which may be g, to a solution of H dst = g. Scratch holds Rank values.
func (f *Factor) Solve(dst, g, scratch []float64) {
	f.Whiten(scratch, g)
	f.Unwhiten(dst, scratch)
}

// NullSpace returns that of H.
func (f *Factor) NullSpace() NullSpace {
	space := NullSpace{Squares: make([]float64, f.n)}
	for i, scale := range f.scale {
		space.Squares[i] = 1 / (scale * scale)
	}
	meter := halt.Meter{Signal: f.stop}
	for r := f.rank; r < f.stride; r++ {
		meter.Spend(halt.VectorCost * f.rank * f.rank / 2)
		null := make([]float64, f.n)
		f.Unwhiten(null, slices.Clone(f.lower[r*f.stride:][:f.rank]))
		null[f.order[r]] = -f.scale[f.order[r]]
		space.Vectors = append(space.Vectors, null)
	}
	return space
}

// InverseDiagonal returns the diagonal of the inverse of the independent
// columns' matrix, with 0 for the other coordinates.
func (f *Factor) InverseDiagonal() []float64 {
	diagonal, inverse := make([]float64, f.n), make([]float64, f.rank*f.rank)
	meter := halt.Meter{Signal: f.stop}
	for r := range f.rank {
		meter.Spend(halt.VectorCost * r * r)
		lower, row := f.square[r*f.rank:][:r+1], inverse[r*f.rank:][:r+1]
		if r > 0 {
			kernel.Update(&kernel.Product{Rows: 1, Cols: r, Depth: r, Alpha: -1, C: row, S: lower, SDepth: 1, BDepth: f.rank, BPanel: kernel.PanelWidth()}, inverse)
		}
		row[r] = 1
		kernel.Scale(row, 1/lower[r])
		for c, i := range f.order[:r+1] {
			entry := row[c] * f.scale[i]
			diagonal[i] += entry * entry
		}
	}
	return diagonal
}
