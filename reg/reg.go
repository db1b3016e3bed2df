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
