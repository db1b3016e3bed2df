package solver

import (
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// Iterates this many likely lengths out suggest a ray, and prompt a search for one.
	suspiciousLength, runawayLength = 10, 300
	// rayZoom is how many likely lengths out the search looks.
	rayZoom     = 1e14
	maxRaySteps = 300
)

// findRay tests the last move, once the iterates have left the data far behind.
func (a *attempt) findRay() []float64 {
	d := a.main
	length := a.p.ScaledLength(d.latest.X) / a.p.XScale
	if length < suspiciousLength {
		return nil
	}
	move := slices.Clone(d.latest.X)
	kernel.Axpy(move, -1, d.previous)
	if ray := a.asRay(move); ray != nil || length < runawayLength || d.report.DualResidual < 1e-3 {
		return ray
	}
	return a.searchRay()
}

// asRay turns a move into a unit ray in place, or returns nil if the checker refuses it.
func (a *attempt) asRay(move []float64) []float64 {
	p := a.p
	kernel.Scale(move, cert.RayReach*p.XScale/p.ScaledLength(move))
	for _, term := range problem.Constraints(p.Terms, len(move)) {
		if term.Map == nil {
			term.Nearest(move, slices.Clone(move))
		}
	}
	if kernel.Normalize(move); !a.checker.Ray(move) {
		return nil
	}
	return move
}

// searchRay solves, once, the program as it looks from very far away, where the
// feasible set is a cone, less a multiple of |x|^2. Its answer is a ray, or 0.
func (a *attempt) searchRay() []float64 {
	if a.raySearched || a.p.A.Len() > largestNormal {
		return nil
	}
	a.raySearched = true
	far := a.p.Recession()
	far.XScale *= rayZoom
	method := newNewton(far, startFrom(far, nil), 1e-12)
	method.pinned = true
	method.setStiffness(method.stiffness)
	method.beginRound()
	for step := 0; step < maxRaySteps && a.m.Tick("ray search", a.main.residual); step++ {
		residual, milestone := method.Step()
		if !milestone {
			continue
		}
		if ray := a.asRay(slices.Clone(method.x)); ray != nil || !(residual > 1e-17) || far.ScaledLength(method.x) < 1e-9*far.XScale {
			return ray
		}
	}
	return nil
}
