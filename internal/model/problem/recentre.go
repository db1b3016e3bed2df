package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	// Below this Detail an offset costs the solvers too many of their digits.
	recentredDetail = 1e-2
	// The origin need only take up the offset, so its solve is short.
	originSteps, originTol = 100, 1e-14
)

// Recentred returns the program in the distance from a point that explains an
// offset in y, or nil if it has none, or would not keep its form. It keeps it
// without a regulariser, under a link that rises by c when all its units do.
func (r *Reduced) Recentred() *Reduced {
	if r.Detail >= recentredDetail || len(r.Terms) > 0 || r.Fixed != nil || !r.followsShifts() {
		return nil
	}
	n, w := r.A.Len(), r.A.Width()
	weigh := func(lo, _ int, z, _ []float64) {
		for i := range z {
			if z[i] /= r.RowStep[lo+i/w]; r.Absent(lo + i/w) {
				z[i] = 0
			}
		}
	}
	origin, right, scratch := make([]float64, n), make([]float64, n), make([]float64, n)
	r.A.Pass(right, nil, nil, func(lo, hi int, z, _ []float64) {
		for i := range z {
			z[i] = r.Y[lo+i/w]
		}
		weigh(lo, hi, z, nil)
	})
	floats.Mul(right, r.Column)
	cg := linalg.CG{Tol: originTol, MaxIter: originSteps, Apply: func(dst, v []float64) {
		r.A.Pass(dst, nil, floats.MulTo(scratch, v, r.Column), weigh)
		floats.Mul(dst, r.Column)
	}}
	cg.Solve(origin, right)
	floats.Mul(origin, r.Column)
	z, y, upper := make([]float64, len(r.Y)*w), slices.Clone(r.Y), slices.Clone(r.Rows.Y)
	r.A.Apply(z, origin)
	for m := range y {
		y[m], upper[m] = y[m]-z[m*w], upper[m]-z[m*w]
	}
	s := r.Derive(func(*Reduced) {})
	s.origin, s.Y, s.Rows = origin, y, hinge.NewRows(r.Rows.Hinge, upper)
	s.measureScales()
	return s
}

func (r *Reduced) followsShifts() bool {
	if r.A.IsComplex() || r.A.Group() > 1 {
		return false
	}
	z := make([]float64, r.A.Width())
	z[0] = 1
	start := r.Link.Value(z)
	for _, shift := range []float64{1, -r.Usual, r.Usual} {
		moved := slices.Clone(z)
		if floats.AddConst(shift, moved); !(math.Abs(r.Link.Value(moved)-start-shift) <= 1e-12*(1+math.Abs(shift))) {
			return false
		}
	}
	return math.IsInf(r.Rows.Infimum, -1)
}
