package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// RayReach is how many likely lengths out a ray is tested.
	RayReach = 1e18
	// A ray may leave the feasible directions by rayTolerance times its gain,
	// so a bound would need multipliers a billion times their natural size.
	rayTolerance = 1e-9
	// rayRounding is what rounding alone does to a ray that is exact.
	rayRounding = 1e-14
	// leastGain is the relative gain below which rounding could explain it.
	leastGain = 1e-7
)

// Ray reports whether the objective rises without end along d, while no
// equation's excess grows.
func (k *Checker) Ray(d []float64) bool {
	p, w := k.p, k.p.A.Width()
	length := p.ScaledLength(d)
	if !(length > 0) || math.IsInf(length, 1) || !k.respectsFixed(d) {
		return false
	}
	reach := RayReach * p.XScale
	far := k.residual
	for i, c := range d {
		far[i] = c / length * reach
	}
	gain := (kernel.Dot(p.Anchor, far) - p.Omega(far)) / (p.ScaledNorm(p.Anchor) * reach)
	if !(gain >= leastGain) {
		return false
	}
	atZero := p.Link.Value(make([]float64, w))
	squares := []float64{0}
	p.A.Pass(nil, squares, far, func(lo, hi int, z, sums []float64) {
		nearest := make([]float64, w)
		for m := lo; m < hi; m++ {
			block := z[(m-lo)*w : (m-lo+1)*w]
			p.Rows.Hinge.Prox(nearest, block, max(p.Rows.Y[m], atZero), math.Inf(1))
			for i, c := range block {
				sums[0] += (c - nearest[i]) * (c - nearest[i]) / p.RowStep[m]
			}
		}
	})
	return math.Sqrt(squares[0])/reach <= max(rayTolerance*gain, rayRounding)
}

// Unbounded reports whether x is feasible and d is a Ray, and describes x.
func (k *Checker) Unbounded(x, d []float64) (Report, bool) {
	report := k.Describe(x)
	if !k.Feasible(report) || math.IsInf(report.Objective, -1) || !k.respectsFixed(x) || !k.Ray(d) {
		return report, false
	}
	report.Status, report.Objective = problem.Unbounded, math.Inf(1)
	return report, true
}

// Describe reports on a point that comes without multipliers.
func (k *Checker) Describe(x []float64) Report {
	c := &Certificate{X: x, Weights: make([]float64, k.p.A.Rows())}
	for _, term := range k.p.Terms {
		c.Terms = append(c.Terms, make([]float64, term.Len(len(x))))
	}
	report := k.Optimal(c)
	report.Status, report.Bound, report.DualResidual, report.Error = "", math.Inf(1), math.NaN(), math.Inf(1)
	return report
}
