// Package singular changes the singular values of real and complex matrices.
//
// It works on the real form T of a matrix X: X itself if it is real, and
// otherwise X with each entry a+bi replaced by the block [a -b; b a]. T has
// the singular values of X, each twice if X is complex, and any function of
// them turns T into the real form of that function of X. T is transposed where
// that makes it tall, because only its right vectors are then needed.
package singular

import (
	"math"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Shape describes a matrix that is stored by rows, complex entries as
// interleaved reals.
type Shape struct {
	Rows, Cols int
	Complex    bool
}

// Reals returns the number of reals in an entry.
func (s Shape) Reals() int {
	if s.Complex {
		return 2
	}
	return 1
}

// Len returns the number of reals in the matrix.
func (s Shape) Len() int { return s.Rows * s.Cols * s.Reals() }

// SVD is the decomposition of one matrix at a time. Only FactorLeading allocates.
type SVD struct {
	Shape
	// Stop may abandon the decomposition of a large matrix.
	Stop halt.Signal

	long, short   int       // the sides of T
	down, across  int       // T's strides along the rows and columns of the real form
	tall, scratch []float64 // T, and room for another
	values        []float64 // of T, largest first
	right         []float64 // row i is v_i
	left          []float64 // row i is T v_i, for the first `known` of them
	known         int
	bidiagonal
}

// New returns the buffers for matrices of one shape.
func New(shape Shape) *SVD {
	rows, cols := shape.Rows*shape.Reals(), shape.Cols*shape.Reals()
	s := &SVD{Shape: shape, long: rows, short: cols, down: cols, across: 1}
	if rows < cols {
		s.long, s.short, s.down, s.across = cols, rows, 1, rows
	}
	size := rows * cols
	s.tall, s.scratch, s.left = make([]float64, size), make([]float64, size), make([]float64, size)
	s.values, s.right = make([]float64, s.short), make([]float64, s.short*s.short)
	s.bidiagonal = newBidiagonal(s.long, s.short)
	return s
}

// Factor decomposes x. If x is not finite, every value is NaN.
func (s *SVD) Factor(x []float64) { s.factor(x, true) }

// Measure is Factor for a caller that needs only Value, and is several times faster.
func (s *SVD) Measure(x []float64) { s.factor(x, false) }

func (s *SVD) factor(x []float64, vectors bool) {
	s.unfold(s.tall, x)
	s.known, s.meter = 0, halt.Meter{Signal: s.Stop}
	largest := kernel.MaxAbs(x)
	// A power of two rounds nothing, and keeps the reflections clear of overflow.
	scale := math.Ldexp(1, max(math.Ilogb(largest), -1000))
	kernel.ScaleTo(s.scratch, 1/scale, s.tall)
	if finite := largest < math.Inf(1); !finite || !s.decompose(vectors) {
		scale = math.NaN()
	}
	kernel.Scale(s.values, scale)
}

// Count returns the number of singular values.
func (s *SVD) Count() int { return min(s.Rows, s.Cols) }

// Value returns singular value i, counted from the largest.
func (s *SVD) Value(i int) float64 { return s.values[i*s.Reals()] }

// Shrink sets dst to the matrix with every singular value lowered by cut, or to 0.
func (s *SVD) Shrink(dst []float64, cut float64) { s.rebuild(dst, s.above(cut), cut) }

// Truncate sets dst to the nearest matrix of the given rank.
func (s *SVD) Truncate(dst []float64, rank int) { s.rebuild(dst, s.leading(rank), 0) }

// above counts the values of T that exceed cut. NaN counts, so that it spreads.
func (s *SVD) above(cut float64) int {
	count := 0
	for count < s.short && !(s.values[count] <= cut) {
		count++
	}
	return count
}

// leading counts the values of T that belong to the first rank values of X and are not 0.
func (s *SVD) leading(rank int) int {
	const rounding = 1e-13
	return min(rank*s.Reals(), s.above(rounding*s.values[0]))
}

func (s *SVD) rebuild(dst []float64, count int, cut float64) {
	clear(s.scratch)
	for i := range count {
		s.meter.Spend(2 * halt.VectorCost * len(s.tall))
		w, v := s.pair(i)
		s.addOuter(s.scratch, 1-cut/s.values[i], w, v)
	}
	s.fold(dst, s.scratch)
}

// pair returns T v_i and v_i.
func (s *SVD) pair(i int) (w, v []float64) {
	for ; s.known <= i; s.known++ {
		kernel.Project(s.left[s.known*s.long:][:s.long], s.tall, s.right[s.known*s.short:][:s.short], s.short, 1)
	}
	return s.left[i*s.long:][:s.long], s.right[i*s.short:][:s.short]
}

func (s *SVD) addOuter(t []float64, factor float64, w, v []float64) {
	for r, c := range w {
		kernel.Axpy(t[r*s.short:], factor*c, v)
	}
}

// unfold sets t to the tall real form of x.
func (s *SVD) unfold(t, x []float64) {
	reals := s.Reals()
	for i := range s.Rows {
		for j := range s.Cols {
			at, entry := reals*(i*s.down+j*s.across), x[reals*(i*s.Cols+j):]
			t[at] = entry[0]
			if s.Complex {
				t[at+s.across], t[at+s.down], t[at+s.down+s.across] = -entry[1], entry[1], entry[0]
			}
		}
	}
}

// fold sets x to the matrix whose tall real form is nearest to t.
func (s *SVD) fold(x, t []float64) {
	reals := s.Reals()
	for i := range s.Rows {
		for j := range s.Cols {
			at, entry := reals*(i*s.down+j*s.across), x[reals*(i*s.Cols+j):]
			entry[0] = t[at]
			if s.Complex {
				entry[0], entry[1] = (t[at]+t[at+s.down+s.across])/2, (t[at+s.down]-t[at+s.across])/2
			}
		}
	}
}
