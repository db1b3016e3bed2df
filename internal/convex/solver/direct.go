package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// solveDirectly tries the one point at which the anchor is the mean gradient of
// the intensities, which a diagonal A^T A gives at once. If the equations hold
// there, multipliers in proportion to A x prove it, and no method need hold its
// several copies of the frames. It returns nil if they do not.
func (a *attempt) solveDirectly() *Result {
	p, traits := a.p, a.p.Link.Traits()
	if !p.A.Diagonal() || !traits.Radial || traits.Degree == 0 || !p.Hard() || len(p.Terms) > 0 || int(p.Count) < p.A.TotalRows() || !a.m.Alive() {
		return nil
	}
	x := slices.Clone(p.Anchor)
	for i, light := range p.A.ColumnSquares() {
		if x[i] /= light; light == 0 || p.IsFixed(i) {
			x[i] = 0
		}
	}
	energy := p.Sum(func(_ int, y float64) float64 { return math.Pow(max(y, 0), 2/traits.Degree) })
	scale := math.Sqrt(energy / kernel.Dot(x, p.Anchor))
	if !(scale > 0) || math.IsInf(scale, 1) {
		return nil
	}
	kernel.Scale(x, scale)
	if !(a.checker.Describe(x).Misfit <= a.m.Tol/2*p.YScale) {
		return nil
	}
	w := p.A.Width()
	c := cert.NewCertificate(p)
	c.X = x
	p.A.Pass(nil, nil, x, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			block, slope := z[(m-lo)*w:][:w], c.Slopes[m*w:][:w]
			if p.Link.Subgradient(slope, block); kernel.Dot(slope, block) > 0 {
				c.Weights[m] = kernel.Dot(block, block) / kernel.Dot(slope, block) / scale
			}
		}
	})
	if report := a.checker.Optimal(c); report.Status == problem.Optimal {
		return &Result{Report: report, X: x, Method: "closed form", UnmetRow: -1}
	}
	return nil
}
