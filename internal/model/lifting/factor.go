package lifting

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Factor reads a unit x and the weights back from Z, which is N K x T by rows.
// The remainder is the share of Z's length that they leave unexplained.
func (g *Link) Factor(lifted []float64) (x, weights []float64, remainder float64) {
	count := len(g.terms)
	n := len(lifted) / count
	x, weights = make([]float64, n), make([]float64, count)
	z := slices.Clone(lifted)
	length := kernel.Normalize(z)
	if length == 0 {
		return x, weights, 0
	}
	top := linalg.TopEigen(func(dst, v []float64) {
		kernel.Project(x, z, v, count, 1)
		clear(dst)
		kernel.Accumulate(dst, z, x, count, 1)
	}, count, 1, linalg.EigenOptions{Tol: 1e-14})
	scales := top.Vectors[0]
	kernel.Project(x, z, scales, count, 1)
	kernel.Scale(scales, kernel.Normalize(x))

	// A weight is never negative, which fixes the sign of x unless all terms are even.
	lean := 0.0
	for t, c := range scales {
		if !g.isEven(t) {
			lean += c * math.Abs(c)
		}
	}
	if lean < 0 {
		kernel.Scale(x, -1)
		kernel.Scale(scales, -1)
	}
	for t, term := range g.terms {
		if !g.isEven(t) {
			scales[t] = max(scales[t], 0)
		}
		weights[t] = math.Pow(length*math.Abs(scales[t]), term.Traits().Degree)
	}
	for i, c := range x {
		kernel.Axpy(z[i*count:], -c, scales)
	}
	return x, weights, kernel.Norm(z)
}
