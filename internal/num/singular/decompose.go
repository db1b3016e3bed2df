package singular

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
)

// These are the steps of LAPACK's Dgesvd, in pieces between which a stop can be heard:
// reflections bring T to a bidiagonal matrix, and rotations bring that to a diagonal one.

// rotationCost is the work of turning an entry, as halt.Slice counts it.
const rotationCost = 32

// leastStrip is the fewest columns that repay working out the rotations once more.
const leastStrip = 32

// bidiagonal holds the reduced matrix, and the room to make it.
type bidiagonal struct {
	diagonal, upper []float64
	factors         []float64 // tau of each reflection from the right
	column, work    []float64
	meter           halt.Meter
}

func newBidiagonal(long, short int) bidiagonal {
	return bidiagonal{
		diagonal: make([]float64, short), upper: make([]float64, short), factors: make([]float64, short),
		column: make([]float64, long), work: make([]float64, 5*short),
	}
}

// decompose finds the values of s.scratch, which it overwrites, and its right vectors if asked.
func (s *SVD) decompose(vectors bool) (converged bool) {
	s.reduce()
	if !vectors {
		return s.rotate(0, 0)
	}
	s.formRight()
	// Every strip of columns meets the same rotations.
	width := max(8*halt.Slice/(rotationCost*s.short*s.short), leastStrip)
	for first := 0; first < s.short; first += width {
		if !s.rotate(first, min(width, s.short-first)) {
			return false
		}
	}
	return true
}

// reduce leaves the vector of each reflection from the right in the row that it cleared.
func (s *SVD) reduce() {
	n := s.short
	for k := range n {
		u := s.column[:s.long-k]
		for i := range u {
			u[i] = s.scratch[(k+i)*n+k]
		}
		var tau float64
		if s.diagonal[k], tau = reflector(u); k == n-1 {
			return
		}
		rest := kernel.Block[float64]{Data: s.scratch[k*n+k+1:], Rows: len(u), Cols: n - k - 1, Stride: n}
		s.meter.Spend(4 * halt.VectorCost * rest.Rows * rest.Cols)
		overlap, v := s.work[:rest.Cols], rest.Data[:rest.Cols]
		clear(overlap)
		rest.Accumulate(overlap, u, 1)
		kernel.Axpy(v, -tau, overlap)
		s.upper[k], s.factors[k] = reflector(v)
		for i := 1; i < rest.Rows; i++ {
			row := rest.Data[i*n:][:rest.Cols]
			kernel.Axpy(row, -tau*u[i], overlap)
			reflect(row, s.factors[k], v)
		}
	}
}

// reflector overwrites x with the v for which I - tau v v^T takes x to (beta, 0, ..., 0).
func reflector(x []float64) (beta, tau float64) {
	beta, tau = gonum.Implementation{}.Dlarfg(len(x), x[0], x[1:], 1)
	x[0] = 1
	return beta, tau
}

func reflect(row []float64, tau float64, v []float64) {
	kernel.Axpy(row, -tau*kernel.Dot(row, v), v)
}

// formRight sets s.right to the transposed product of the reflections from the right.
func (s *SVD) formRight() {
	n := s.short
	clear(s.right)
	for i := range n {
		s.meter.Spend(2 * halt.VectorCost * i * n)
		row := s.right[i*n:][:n]
		row[i] = 1
		for k := i - 1; k >= 0; k-- {
			reflect(row[k+1:], s.factors[k], s.scratch[k*n+k+1:(k+1)*n])
		}
	}
}

// rotate finds the values, and turns some columns of s.right with them.
func (s *SVD) rotate(first, columns int) (converged bool) {
	n := s.short
	s.meter.Spend(rotationCost * n * n * columns)
	upper, work := s.work[:n], s.work[n:]
	copy(s.values, s.diagonal)
	copy(upper, s.upper)
	return gonum.Implementation{}.Dbdsqr(blas.Upper, n, columns, 0, 0, s.values, upper, s.right[first:], n, nil, 1, nil, 1, work)
}
