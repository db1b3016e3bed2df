package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// Iterates this many likely lengths out suggest a ray, and prompt a search for one.
	suspiciousLength, runawayLength = 10, 300
	// rayZoom is how many likely lengths out the search looks.
	rayZoom     = 1e15
	maxRaySteps = 300
	// A ray that gains less than faintestRay of the anchor's length is rounding.
	faintestRay = 1e-14
)

// dependentRay tests the directions that no equation sees, where no regulariser
// does either. If they gain only rounding, it takes them out of the anchor.
func (a *attempt) dependentRay() []float64 {
	p := a.p
	if p.Basis == nil || len(p.Terms) > 0 {
		return nil
	}
	move, size := make([]float64, p.A.Len()), p.A.Width()/p.A.Group()
	for _, j := range p.Basis.Dependent {
		copy(move[j*size:], p.Anchor[j*size:][:size])
		clear(p.Anchor[j*size:][:size])
	}
	if p.ScaledNorm(p.Anchor) > 0 {
		p.DualScale = p.ScaledNorm(p.Anchor)
	}
	return a.asRay(p.ToGiven(move))
}

// findRay tests the last move, once the iterates have left the data far behind.
func (a *attempt) findRay() []float64 {
	d := a.main
	length := a.p.ScaledLength(a.p.FromGiven(slices.Clone(d.latest.X))) / a.p.XScale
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

// asRay turns a move in the user's coordinates into a unit ray in place, or
// returns nil if the checker refuses it.
func (a *attempt) asRay(move []float64) []float64 {
	p := a.p.Stated()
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
// That of a faint gain is short, and rough for its length, so it is projected on the cone again.
func (a *attempt) searchRay() []float64 {
	if a.raySearched {
		return nil
	}
	a.raySearched = true
	ray, rough := a.towardRay(a.p.Recession())
	if ray != nil || rough == nil {
		return ray
	}
	cone := a.judged.Recession()
	cone.Terms, cone.Anchor = problem.Constraints(cone.Terms, len(rough)), cone.FromGiven(rough)
	for i, unit := range cone.Column {
		cone.Anchor[i] /= unit * unit
	}
	cone.DualScale = cone.ScaledNorm(cone.Anchor)
	ray, _ = a.towardRay(cone)
	return ray
}

// towardRay returns a ray or, failing that, the answer if it is not 0.
func (a *attempt) towardRay(far *problem.Reduced) (ray, rough []float64) {
	far.XScale = max(rayZoom*far.XScale, far.Far/faintestRay)
	method := prepareNewton(far, startFrom(far, nil), 1e-12)
	method.pinned, method.system.stop = true, a.m.Stop
	method.setStiffness(firstStiffness)
	method.beginRound()
	rough = make([]float64, far.A.Len())
	least, idle := 1.0, 0
	for step := 0; step < maxRaySteps && idle < 4 && a.m.Tick("ray search", a.main.residual); step++ {
		residual, milestone := method.Step()
		if math.IsNaN(residual) {
			return nil, nil
		}
		if !milestone {
			continue
		}
		if far.ScaledLength(method.x) < faintestRay*far.XScale {
			return nil, nil
		}
		answer(far, rough, method.x, method.terms)
		if ray := a.asRay(slices.Clone(rough)); ray != nil {
			return ray, nil
		}
		if idle++; residual < least/2 || residual > 1e-10 {
			least, idle = min(least, residual), 0
		}
	}
	if kernel.Normalize(rough) == 0 {
		return nil, nil
	}
	return nil, rough
}
