// Package reg provides regularisers: the convex functions Omega that anchored
// regression subtracts from its objective.
package reg

// Regularizer is a closed convex function of the unknown, with its weight
// included. It sees the unknown flat: complex entries as interleaved reals,
// matrices by rows. Its methods may run concurrently, and never get a dst that
// overlaps an input.
type Regularizer interface {
	// Value returns Omega(x), which may be +Inf.
	Value(x []float64) float64
	// Prox sets dst to the minimiser over x of t Omega(x) + |x - v|^2 / 2, for t > 0.
	Prox(dst, v []float64, t float64)
}

// Layout describes the unknown that a regulariser is applied to.
type Layout struct {
	// N is the number of columns of the design.
	N int
	// Units is the number of columns of the unknown, at least 1.
	Units int
	// Complex is set when the entries are pairs of interleaved reals.
	Complex bool
	// Matrix is set if the unknown is an N x Units matrix even with one unit, as it is when Fit chooses their number.
	Matrix bool
}

// Binder is a Regularizer that depends on the layout of the unknown. The
// library calls Bind once and uses what it returns. Until then the regularisers
// of this package take the unknown as real.
type Binder interface {
	Regularizer
	// Bind returns the regulariser for that layout, or says why there is none.
	Bind(Layout) (Regularizer, error)
}
