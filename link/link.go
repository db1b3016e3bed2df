// Package link provides the convex functions g in f_m(x) = g(z_m), where
// z = A x and z_m is a block of reals: one for a real design, two for a
// complex one, K for K units.
package link

// Link is a finite convex function of one block. Its methods keep no state,
// may run concurrently, and never get a dst that overlaps an input.
type Link interface {
	// Traits says which blocks the link takes.
	Traits() Traits
	// Value returns g(z).
	Value(z []float64) float64
	// Subgradient sets dst to a subgradient of g at z.
	Subgradient(dst, z []float64)
	// Prox sets dst to the minimiser over z of t g(z) + |z - v|^2 / 2, for t > 0.
	Prox(dst, v []float64, t float64)
	// Conjugate returns the supremum over z of <s, z> - g(z). That is +Inf
	// where no z has the slope s, give or take a rounding error of 1e-9.
	Conjugate(s []float64) float64
}

// Traits describes a link to the solvers.
type Traits struct {
	// Name stands for the link in messages.
	Name string
	// Units is K for a function of X^T a with K columns in X. Zero means one.
	Units int
	// Group is the number of consecutive rows of a real design that make one
	// equation, as in the norm of B_m x. Zero means one.
	Group int
	// Radial is set when g depends only on the length of its block and grows
	// with it. Only such a link takes a complex design.
	Radial bool
	// Degree is p when g(c z) = c^p g(z) for all c > 0, and otherwise zero.
	Degree float64
}
