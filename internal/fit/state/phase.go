package state

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
)

// FixPhase picks, among the answers that a radial link cannot tell apart, the one
// nearest the user's guess, or else the one whose large entries are most positive.
func (c *Candidate) FixPhase() {
	m, turns := c.Model, c.Turns()
	if !m.Link.Traits().Radial || m.NonNeg {
		return
	}
	var lean complex128
	switch {
	case len(c.Guide) == len(c.X):
		lean = Inner(c.Guide, c.X, turns)
	case turns:
		for _, v := range kernel.Complexes(c.X) {
			length := math.Sqrt(real(v)*real(v) + imag(v)*imag(v))
			lean += complex(length*real(v), length*imag(v))
		}
	default:
		lean = complex(Lean(c.X), 0)
	}
	if lean == 0 {
		return
	}
	turned, turn := pages.Clone(c.X), cmplx.Conj(lean)/complex(cmplx.Abs(lean), 0)
	if turns {
		cmplxs.Scale(turn, kernel.Complexes(turned))
	} else {
		kernel.Scale(turned, real(turn))
	}
	// A user's regulariser need not share the link's symmetry.
	if len(m.Terms) == 0 || m.Omega(turned) <= m.Omega(c.X)*(1+1e-9) {
		kernel.Add.With(turned, turned, 0) // which turns -0 into 0
		c.X = turned
	}
}

// Lean is positive if the large entries of x are.
func Lean(x []float64) (sum float64) {
	for _, v := range x {
		sum += v * math.Abs(v)
	}
	return sum
}

// Inner returns x^H y.
func Inner(x, y []float64, isComplex bool) complex128 {
	im := 0.0
	for i := 0; isComplex && i < len(x); i += 2 {
		im += x[i]*y[i+1] - x[i+1]*y[i]
	}
	return complex(kernel.Dot(x, y), im)
}
