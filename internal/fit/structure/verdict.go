package structure

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// judge gives the verdict within the set: its dimension takes the place of the
// number of unknowns, and the choice of a support must be paid for in equations.
func (r *route) judge() *fit.Result {
	freedom, choices := r.freedom(), r.set.Choices()
	r.set = r.set.Trim(r.X, r.Model.A.ColumnSquares(), negligible)
	r.Model.ZeroFixed(r.X)
	inner, space := r.within()
	if inner == nil {
		return r.judgeZero("the data single out no part of the unknown, so the estimate is 0: check the model, or add equations")
	}
	if units := r.Model.A.Units(); units > space.A.Units() {
		choices += float64(4*freedom) * math.Log(float64(units))
	}
	inner.Freedom, inner.Choices, inner.Converged, inner.Doubt = freedom, choices, r.Converged, r.Doubt
	result := inner.Judge()
	space.Expand(r.X, result.X)
	r.facePhase()
	result.X = r.X

	if sparse, ok := r.set.(pursuit.Sparse); ok {
		columns := sparse.Columns(sparse.Support(r.X))
		for i, k := range result.Collinear {
			result.Collinear[i] = columns[k]
		}
		if errors := result.StdErr; errors != nil {
			result.StdErr = make([]float64, len(r.X))
			space.Expand(result.StdErr, errors)
		}
	} else {
		result.StdErr, result.Collinear = nil, nil
	}
	if result.Verdict != fit.Doubtful {
		if doubt := r.rival(space); doubt != "" {
			result.Verdict, result.Reason = fit.Doubtful, doubt
		}
	}
	return result
}

// judgeZero gives the verdict on an X of 0, which is doubtful unless it meets the equations.
func (r *route) judgeZero(doubt string) *fit.Result {
	result := r.Judge()
	if result.Stopped == "" && result.RMS > 0 {
		result.Verdict, result.Reason = fit.Doubtful, doubt
	}
	return result
}

// facePhase picks, among the answers that a radial link cannot tell apart, the one
// nearest the user's anchor, or else the one whose large entries are most positive.
func (r *route) facePhase() {
	if m := r.Model; !m.Link.Traits().Radial || m.NonNeg {
		return
	}
	parts := 1
	if r.Model.A.IsComplex() {
		parts = 2
	}
	entry := func(v []float64, i int) complex128 { return complex(v[i], float64(parts-1)*v[i+parts-1]) }
	var lean complex128
	for i := 0; i < len(r.X); i += parts {
		if c := entry(r.X, i); r.guide != nil {
			lean += cmplx.Conj(c) * entry(r.guide, i)
		} else {
			lean += cmplx.Conj(c) * complex(cmplx.Abs(c), 0)
		}
	}
	if r.isReal() {
		kernel.Scale(r.X, math.Copysign(1, real(lean)))
	} else if lean != 0 {
		for i, c := range kernel.Complexes(r.X) {
			kernel.Complexes(r.X)[i] = c * lean / complex(cmplx.Abs(lean), 0)
		}
	}
	floats.AddConst(0, r.X) // which turns -0 into 0
}

// rival names another member of the set that fits as well as X does. The verdict
// within one subspace cannot see those in others.
func (r *route) rival(space *subspace.Space) string {
	if r.Model.A.IsComplex() && !r.isReal() {
		conjugate := slices.Clone(r.X)
		for i := 1; i < len(conjugate); i += 2 {
			conjugate[i] = -conjugate[i]
		}
		if r.isTwin(conjugate) {
			return "the complex conjugate of the answer fits as well, because the design is real up to the phases of its rows: constrain the unknown to be real, or add complex rows"
		}
	}
	sparse, ok := r.set.(pursuit.Sparse)
	if !ok || sparse.Count == sparse.Groups {
		return ""
	}
	for _, shift := range []int{sparse.Size, len(r.X) - sparse.Size} {
		if r.isTwin(slices.Concat(r.X[shift:], r.X[:shift])) {
			return "the answer fits as well when it is shifted, as it does for Fourier magnitudes: give a support that fixes its place, or add masks"
		}
	}
	if column := r.substitute(space); column >= 0 && sparse.Span == 1 {
		return fmt.Sprintf("column %d of the design (counted from 1) is a combination of the chosen ones, so it could take the place of one of them: drop the redundant columns", column+1)
	}
	return ""
}

// isTwin reports whether other has the means of X, and is no multiple of it.
func (r *route) isTwin(other []float64) bool {
	m := r.Model
	m.ZeroFixed(other)
	re, im := kernel.Dot(r.X, other), 0.0
	for i := 0; m.A.IsComplex() && i < len(other); i += 2 {
		im += r.X[i]*other[i+1] - r.X[i+1]*other[i]
	}
	if math.Hypot(re, im) > (1-1e-6)*kernel.Dot(r.X, r.X) {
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
func (r *route) substitute(space *subspace.Space) int {
	a, chosen := r.Model.A, space.A
	n, width := chosen.Len(), a.Width()
	if !refine.CanFactor(chosen) || a.TotalRows()*width < n+3 {
		return -1
	}
	gram, c, image := make([]float64, n*n), make([]float64, n), make([]float64, a.Rows()*width)
	chosen.Gram(gram, nil)
	factor := refine.NewFactor(gram, n, nil, a.Threads())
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
