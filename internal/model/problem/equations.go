// Package problem holds a validated system of equations, the convex program
// made from it, and the scales that both have.
package problem

import (
	"math"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// Kind says what an observation tells about its equation.
type Kind uint8

// The kinds of observation.
const (
	Measured  Kind = iota
	Missing        // nothing
	Saturated      // that f_m(x) is at least y_m
)

// Equations are y_m = g(z_m) with z = A x + Offset, and what is known about x.
type Equations struct {
	A    *design.Design
	Link link.Link
	// Y holds this process's observations. All are finite.
	Y []float64
	// Kinds is nil when all are Measured.
	Kinds []Kind
	// Weights say how many rows each local row counts for. Nil means 1 each.
	Weights []float64
	// Offset, if not nil, is added to A x. It has a value for each real of each local block.
	Offset []float64
	// Terms sum to Omega. Non-negativity is one of them.
	Terms []Term
	// Fixed marks the reals of x that are held at zero. It may be nil.
	Fixed []bool
	// NonNeg repeats what Terms enforce, for methods that treat it apart.
	NonNeg bool
	// Intercept is set if Terms and NonNeg spare the first column.
	Intercept bool
	// Slack is the mean excess that noise is said to explain, or 0. It tells an
	// anchor's recipe how close a fit is close enough.
	Slack float64
}

// Kind returns the kind of local equation m.
func (e *Equations) Kind(m int) Kind {
	if e.Kinds == nil {
		return Measured
	}
	return e.Kinds[m]
}

// Weight returns the weight of local row m, which is 0 if it is missing.
func (e *Equations) Weight(m int) float64 {
	switch {
	case e.Kind(m) == Missing:
		return 0
	case e.Weights == nil:
		return 1
	}
	return e.Weights[m]
}

// Shifted returns f for a pass at a point, where the blocks include the offset.
// A pass along a direction takes f itself.
func (e *Equations) Shifted(f design.RowFunc) design.RowFunc {
	if e.Offset == nil {
		return f
	}
	w := e.A.Width()
	return func(lo, hi int, z, sums []float64) {
		kernel.Axpy(z, 1, e.Offset[lo*w:hi*w])
		f(lo, hi, z, sums)
	}
}

// IsFixed reports whether real i of the unknown is held at zero.
func (e *Equations) IsFixed(i int) bool { return e.Fixed != nil && e.Fixed[i] }

// ZeroFixed clears the entries of x that are held at zero.
func (e *Equations) ZeroFixed(x []float64) {
	for i, fixed := range e.Fixed {
		if fixed {
			x[i] = 0
		}
	}
}

// Sum adds f over the measured equations of all ranks.
func (e *Equations) Sum(f func(m int, y float64) float64) float64 {
	total := []float64{0}
	for m, y := range e.Y {
		if e.Kind(m) == Measured {
			total[0] += f(m, y)
		}
	}
	e.A.Sum(total)
	return total[0]
}

// Count is the number of measured equations over all ranks.
func (e *Equations) Count() float64 {
	count := []float64{float64(e.A.Rows())}
	for _, kind := range e.Kinds {
		if kind != Measured {
			count[0]--
		}
	}
	e.A.Sum(count)
	return count[0]
}

// MeanMagnitude is the mean of |y| over the measured equations.
func (e *Equations) MeanMagnitude() float64 {
	return e.Sum(func(_ int, y float64) float64 { return math.Abs(y) }) / e.Count()
}

// Omega is the regulariser's value at x.
func (e *Equations) Omega(x []float64) float64 {
	sum := 0.0
	for _, term := range e.Terms {
		image := make([]float64, term.Len(len(x)))
		term.Apply(image, x)
		sum += term.Reg.Value(image)
	}
	return sum
}
