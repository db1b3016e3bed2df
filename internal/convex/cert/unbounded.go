package cert

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// RayReach is how many times further out than any equation's edge a ray is tested.
	RayReach = 1e18
	// A ray may leave the feasible directions by clearOfRounding times the rounding of a pass.
	clearOfRounding = 4
	// Its gain must be this share of its terms, since a regulariser's value is less exact than a sum.
	leastGain = 1e-12
	// Entries below this share of its scaled length may be the rounding of the others.
	strayShare = 1e-12
)

// Ray reports whether the objective rises without end along d, in the user's
// coordinates, while no equation's excess grows by more than rounding on its own scale.
func (k *Checker) Ray(d []float64) bool {
	p := k.p
	copy(k.v, d)
	length := p.ScaledLength(p.FromGiven(k.v))
	if !(length > 0) || math.IsInf(length, 1) || !k.respectsFixed(d) {
		return false
	}
	// A power of two scales the ray without rounding it.
	stretch := math.Exp2(math.Round(math.Log2(RayReach * max(p.XScale, p.Far) / length)))
	far, reach := slices.Clone(d), stretch*length
	kernel.Scale(far, stretch)
	kernel.Scale(k.v, stretch)
	gain, _ := exact.Dot(k.given.Anchor, far)
	cost, size := k.given.Omega(far), 0.0
	for i, a := range k.given.Anchor {
		size += math.Abs(a * far[i])
	}
	if gain -= cost; !(gain > leastGain*(size+math.Abs(cost))) {
		return false
	}
	// Nor may the gain come from entries that are the rounding of the others.
	if !(gain > mostCancelled*exact.Epsilon*seenLength(k.given, far)*k.given.DualScale) {
		return false
	}
	// Entries that cancel in the user's coordinates magnify their own rounding.
	allowed := k.rounding()
	if p.Basis != nil {
		allowed += min(entryRoundings*exact.Epsilon*k.given.ScaledLength(far)/reach, mostExcused)
	}
	// A basis takes a column for dependent by its length, which a tiny row may not show in.
	if p.Basis != nil {
		if worst, _ := departure(k.given, far); !(worst <= clearOfRounding*k.rounding()*k.given.ScaledLength(far)) {
			return false
		}
	}
	worst, total := departure(p, k.v)
	if !(worst <= allowed*reach && gain > mostCancelled*total*p.DualScale) {
		return false
	}
	// A faint gain could come from as faint a departure.
	share := min(max(gain/size/mostCancelled, clearOfRounding*k.rounding()), mostExcused)
	return !k.given.Balanced || keepsToOwnTerms(k.given, far, share) ||
		keepsToOwnTerms(k.given, without(k.given, far, strayShare*k.given.ScaledLength(far)), share)
}

// seenLength is the scaled length of x without its entries in empty columns, which have no unit.
func seenLength(p *problem.Reduced, x []float64) float64 {
	seen := slices.Clone(x)
	for i, square := range p.A.ColumnSquares() {
		if square == 0 {
			seen[i] = 0
		}
	}
	return p.ScaledLength(seen)
}

// keepsToOwnTerms reports whether each block at a distant point is feasible
// but for a share of its own terms, which no change of units alters.
func keepsToOwnTerms(p *problem.Reduced, far []float64, share float64) bool {
	sizes, strays := termSizes(p, far), false
	for m, distance := range coneDistances(p, far) {
		strays = strays || !(distance <= share*sizes[m])
	}
	return !p.A.Any(strays)
}

// coneDistances returns how far each local block at a distant point lies from the feasible ones.
func coneDistances(p *problem.Reduced, far []float64) []float64 {
	w := p.A.Width()
	cone, distances := p.Recession(), make([]float64, p.A.Rows())
	p.A.Pass(nil, nil, far, func(lo, hi int, z, _ []float64) {
		nearest := make([]float64, w)
		for m := lo; m < hi; m++ {
			block := z[(m-lo)*w : (m-lo+1)*w]
			if !p.Absent(m) && p.RowLength(m) > 0 {
				cone.Rows.Prox(m, nearest, block, math.Inf(1))
				kernel.Axpy(nearest, -1, block)
				distances[m] = kernel.Norm(nearest)
			}
		}
	})
	return distances
}

// departure is that distance with the rows at like lengths: for the worst row, at unit length, and for all.
func departure(p *problem.Reduced, far []float64) (worst, total float64) {
	distances := coneDistances(p, far)
	for m, distance := range distances {
		distances[m] = ratio(distance, p.RowLength(m))
	}
	largest := []float64{kernel.MaxAbs(distances)}
	p.A.Max(largest)
	rowLength := math.Sqrt(min(float64(p.A.Len()/p.A.Units())/p.Count, 1))
	return largest[0] / rowLength, math.Sqrt(p.Total(func(m int) float64 { return distances[m] * distances[m] }))
}

// Unbounded reports whether x is feasible and d is a Ray, and describes x.
func (k *Checker) Unbounded(x, d []float64) (Report, bool) {
	report := k.Describe(x)
	if !k.Feasible(report) || !k.Ray(d) {
		return report, false
	}
	report.Status, report.Objective = problem.Unbounded, math.Inf(1)
	return report, true
}
