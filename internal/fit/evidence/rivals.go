package evidence

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// rival names another member of the set that fits as well as X does. The evidence
// within one subspace cannot see those in others.
func rival(c *state.Candidate, space *subspace.Space) verdict.Finding {
	if c.Turns() && isTwin(c, conjugated(c.X)) {
		return conjugateFits
	}
	sparse, ok := c.Set.(pursuit.Sparse)
	if !ok || sparse.Count == sparse.Groups {
		return verdict.Finding{}
	}
	for _, shift := range []int{sparse.Size, len(c.X) - sparse.Size} {
		if isTwin(c, slices.Concat(c.X[shift:], c.X[:shift])) {
			return doubt("shift_fits", "the answer fits as well when it is shifted, as it does for Fourier magnitudes: give a support that fixes its place, or add masks")
		}
	}
	if column := substitute(c, space); column >= 0 && sparse.Span == 1 {
		return verdict.Findingf(verdict.Doubt, "column_substitutes", "column %d of the design (counted from 1) is a combination of the chosen ones, so it could take the place of one of them: drop the redundant columns", column+1)
	}
	return verdict.Finding{}
}

// isTwin reports whether other has the means of X, and is no multiple of it.
func isTwin(r *state.Candidate, other []float64) bool {
	m := r.Model
	m.ZeroFixed(other)
	if cmplx.Abs(state.Inner(r.X, other, m.A.IsComplex())) > (1-1e-6)*kernel.Dot(r.X, r.X) {
		return false
	}
	own, theirs := make([]float64, len(m.Y)), make([]float64, len(m.Y))
	m.Means(own, r.X)
	m.Means(theirs, other)
	apart := m.Sum(func(i int, _ float64) float64 { return math.Abs(own[i] - theirs[i]) })
	return apart <= 1e-9*m.Sum(func(i int, _ float64) float64 { return math.Abs(own[i]) })
}

// substitute returns a free column of the design that lies in the span of the
// support's, or -1. Such a column is orthogonal to every vector that they are.
func substitute(r *state.Candidate, space *subspace.Space) int {
	a, chosen := r.Model.A, space.A
	n, width := chosen.Len(), a.Width()
	if !objective.CanFactor(chosen) || a.TotalRows()*width < n+3 {
		return -1
	}
	gram, c, image := make([]float64, n*n), make([]float64, n), make([]float64, a.Rows()*width)
	chosen.Gram(gram, nil)
	factor := a.Factor(gram, n, nil)
	overlap, products, probe := make([]float64, a.Len()), make([]float64, a.Len()), make([]float64, len(image))
	for draw := range uint64(2) {
		for i := range probe {
			at := a.FirstRow()*width + i
			probe[i] = problem.Sign(draw, at) * (2 + math.Sin(float64(at)))
		}
		for range 2 { // the second time removes what rounding left
			chosen.Adjoint(c, probe)
			factor.Solve(c, c, make([]float64, n))
			chosen.Apply(image, c)
			floats.Sub(probe, image)
		}
		a.Adjoint(products, probe)
		for i, product := range products {
			overlap[i] += product * product
		}
	}
	size := pursuit.SparseEntries(a, 0).Size
	for i := 0; i < len(overlap); i += size {
		if square := a.ColumnSquares()[i]; overlap[i] < 1e-16*square && !r.Model.IsFixed(i) && kernel.MaxAbs(r.X[i:i+size]) == 0 {
			return i / size
		}
	}
	return -1
}
