package problem

import (
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// Term is one summand Reg(Map x) of Omega.
type Term struct {
	Reg reg.Regularizer
	// Map is a real operator on the flat unknown, or nil for the identity.
	Map linop.Operator
	// MapNorm bounds the norm of Map.
	MapNorm float64
	// Units, if not nil, holds the length of each row of Map on the scaled
	// coordinates, and says that Map only changes the coordinates of x.
	Units []float64
}

// Len is the length of Map x, for an unknown of n reals.
func (t Term) Len(n int) int {
	if t.Map == nil {
		return n
	}
	rows, _ := t.Map.Dims()
	return rows
}

// SeesX reports whether the argument of Reg is the user's x itself.
func (t Term) SeesX() bool { return t.Map == nil || t.Units != nil }

// Apply sets dst to Map x.
func (t Term) Apply(dst, x []float64) {
	if t.Map == nil {
		copy(dst, x)
	} else {
		t.Map.Apply(dst, x)
	}
}

// Adjoint sets dst to Map^T w.
func (t Term) Adjoint(dst, w []float64) {
	if t.Map == nil {
		copy(dst, w)
	} else {
		t.Map.Adjoint(dst, w)
	}
}

// Nearest sets dst to the point nearest to v at which Reg is finite.
func (t Term) Nearest(dst, v []float64) { t.Reg.Prox(dst, v, vanishingStep) }

// vanishingStep makes a prox the projection on the function's domain.
const vanishingStep = 1e-100

// Composite is a regulariser outer(L x) whose own prox is costly, such as total
// variation. The solvers use only its parts.
type Composite interface {
	// Split returns outer, the real operator L, and a bound on the norm of L.
	// The operator may be applied from several goroutines at once.
	Split() (outer reg.Regularizer, inner linop.Operator, norm float64)
}

// Separable is a regulariser that is a sum over the entries of the unknown, so
// that each may have its own step. Both parts of a complex entry get the same.
type Separable interface {
	// ProxEach is Prox with the step t[i] for real i.
	ProxEach(dst, v, t []float64)
	Curved
}

// Curved is a regulariser that knows the Hessian of its Moreau envelope.
type Curved interface {
	// AddCurvature adds (I - J)/t to the lower triangle of hessian, by rows,
	// where J is the Jacobian of the prox at v. The steps t are all equal unless
	// the regulariser is Separable.
	AddCurvature(hessian, v, t []float64)
}

// Differentiable does for the outer part of a Composite what Curved does for
// other regularisers. With neither, Newton's method takes finite differences.
type Differentiable interface {
	// ProxDerivative returns the product with the Jacobian at v of the prox of t Omega.
	ProxDerivative(v []float64, t float64) func(dst, direction []float64)
}

// Boxed is a regulariser that may be the sum over the reals of max(low x, high x).
type Boxed interface {
	// Slopes returns low, perhaps -Inf, and high. Both are NaN if it is no such sum.
	Slopes() (low, high float64)
}

// SignBlind is a regulariser that depends only on the magnitudes of the reals
// of its argument, and grows with each. Its prox keeps zeros and signs.
type SignBlind interface{ IgnoresSigns() }

// Terms arranges bound regularisers, and non-negativity, as a sum of terms. The
// first is the one whose prox makes the answer's exact zeros.
func Terms(regularizers []reg.Regularizer, nonNeg bool) []Term {
	var plain, composite []Term
	for _, r := range regularizers {
		if c, ok := r.(Composite); ok {
			outer, inner, norm := c.Split()
			composite = append(composite, Term{Reg: outer, Map: inner, MapNorm: norm})
		} else {
			plain = append(plain, Term{Reg: r, MapNorm: 1})
		}
	}
	if nonNeg {
		plain = withNonNegativity(plain)
	}
	return append(plain, composite...)
}
