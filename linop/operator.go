// Package linop provides designs: the linear maps z = A x that a link turns
// into observations.
package linop

// Operator is a linear map with M rows and N columns, applied without
// conjugation. A complex operator takes and gives interleaved reals
// (re, im, re, im, ...), so its slices hold 2N and 2M values.
//
// One call of the library never runs a user's operator from two goroutines at once.
type Operator interface {
	// Dims returns M and N.
	Dims() (rows, cols int)
	// IsComplex reports whether the entries are complex.
	IsComplex() bool
	// Apply sets dst to A x, and leaves x untouched.
	Apply(dst, x []float64)
	// Adjoint sets dst to A^H u, and leaves u untouched.
	Adjoint(dst, u []float64)
}

// Wrapper is an Operator with the same products as another, as one that only counts
// or logs them has. The library then works on the inner operator, whose stored rows
// or frames it can reach, and need not call the wrapper at all.
type Wrapper interface {
	Operator
	Unwrap() Operator
}

// Diagonal is an Operator that may know A^H A to be diagonal, which the library
// otherwise finds out in two passes.
type Diagonal interface {
	Operator
	// GramDiagonal returns the N entries of the diagonal, or nil if that is not all of A^H A.
	GramDiagonal() []float64
}
