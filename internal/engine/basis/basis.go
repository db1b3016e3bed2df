// Package basis finds coordinates v, with x = T v, in which the columns of an
// ill-conditioned design are orthonormal.
//
// T is triangular, with a constant column taken first, so A = Q R for R = T^-1.
// T need not be accurate: Q = A T is formed with far more than float64's digits
// and rounded once, so a problem on Q is the problem on A, to rounding in Q.
package basis

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/exact"
)

// Options say which part of a design matters. The zero value takes all of it.
type Options struct {
	// RowWeights holds the weight w_m >= 0 of each local equation: Q^T W Q = I.
	RowWeights []float64
	// Fixed marks the reals of x that are held at zero. The same reals of v are then
	// zero, because a column that any unit holds is mixed with no other.
	Fixed []bool
}

// Basis is a change of coordinates. All units of the unknown share it. Its maps
// take vectors of the design's Len, may work in place, and may run concurrently.
type Basis struct {
	// Design is Q, in the block shape of the given design. Its passes count as that one's.
	Design *design.Design
	// Dependent lists the columns, counted from 0, that rounding alone keeps from
	// being combinations of those before them. Their columns of Q are zero, and
	// v = 0 there gives x = 0 there.
	Dependent []int
	// Condition is about the condition number of the other columns at unit length.
	Condition float64

	// columns holds T by columns, n x n in real form, and rows holds it by rows.
	columns, rows   []float64
	n, parts, units int
	// order lists the reals in an order in which T is upper triangular.
	order []int
	// mixed counts the reals, first in that order, whose columns take part.
	mixed int
}

// Point sets x to T v, rounded once.
func (b *Basis) Point(x, v []float64) { b.multiply(x, v, b.rows) }

// Gradient sets h to T^T g, rounded once: the gradient in v of what has the gradient g in x.
func (b *Basis) Gradient(h, g []float64) { b.multiply(h, g, b.columns) }

// Coordinates sets v to T^-1 x. It undoes Point.
func (b *Basis) Coordinates(v, x []float64) {
	order := slices.Clone(b.order)
	slices.Reverse(order)
	b.substitute(v, x, b.rows, order)
}

// GivenGradient sets g to T^-T h. It undoes Gradient.
func (b *Basis) GivenGradient(g, h []float64) { b.substitute(g, h, b.columns, b.order) }

// GradientSize sets h to |T|^T |g|, by which Gradient magnifies rounding in g.
func (b *Basis) GradientSize(h, g []float64) {
	b.byUnits(h, g, func(out, in []float64) {
		for k := range out {
			for i, t := range b.columns[k*b.n:][:b.n] {
				out[k] += math.Abs(t * in[i])
			}
		}
	})
}

// Matrix returns T for one unit, by rows and in real form. It must not be changed.
// A covariance C of v is the covariance T C T^T of x.
func (b *Basis) Matrix() []float64 { return b.rows }

func (b *Basis) multiply(dst, src, matrix []float64) {
	b.byUnits(dst, src, func(out, in []float64) {
		for i := range out {
			out[i], _ = exact.Dot(matrix[i*b.n:][:b.n], in)
		}
	})
}

// substitute solves a triangular system. One refinement removes what the
// rounding of the early entries does to the later ones.
func (b *Basis) substitute(dst, src, matrix []float64, order []int) {
	b.byUnits(dst, src, func(out, in []float64) {
		step := make([]float64, b.n)
		for range 2 {
			clear(step)
			for _, i := range order {
				row := matrix[i*b.n:][:b.n]
				high, low := exact.Dot(row, out)
				moved, rest := exact.Dot(row, step)
				step[i] = (in[i] - high - moved - low - rest) / row[i]
			}
			for i, c := range step {
				out[i] += c
			}
		}
	})
}

// byUnits calls f for each column of the unknown, with out cleared.
func (b *Basis) byUnits(dst, src []float64, f func(out, in []float64)) {
	in, out := make([]float64, b.n), make([]float64, b.n)
	for unit := range b.units {
		place := func(j int) int { return (j/b.parts*b.units+unit)*b.parts + j%b.parts }
		for j := range in {
			in[j] = src[place(j)]
		}
		clear(out)
		f(out, in)
		for j, c := range out {
			dst[place(j)] = c
		}
	}
}

// Keeps reports whether real i of x is that of v, with its column as given.
func (b *Basis) Keeps(i int) bool {
	j := i/(b.parts*b.units)*b.parts + i%b.parts
	return !slices.Contains(b.order[:b.mixed], j)
}
