package structure

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// anchorStarts is the most attempts at each size that an anchor is worth.
const anchorStarts = 40

// Anchor is the anchor.Recipe for too few equations under an l1, group-l1 or
// nuclear regulariser.
//
// The truth solves the program if the anchor is a mixture of the gradients there
// plus a subgradient of Omega (section 1.4). So the recipe searches the structured
// set, as (3.5) does, and adds the two at the point that it finds.
func Anchor(m *monitor.Monitor, e *problem.Equations) anchor.Made {
	kind := favored(e)
	if kind == nil || !scarce(e) {
		return anchor.Made{}
	}
	found := pursuit.Climb(m, e, kind, nil, anchorStarts)
	if kernel.MaxAbs(found.X) == 0 || (!found.Trusted && (anchor.IsMonotone(e) || hasOwnAnchor(e))) {
		return anchor.Made{} // these links have anchors that need no search
	}
	return anchor.Made{Direction: Blend(anchor.MeanGradient(e, found.X), e.Terms, found.X), Name: pursuit.StageName, At: found.X}
}

// Blend returns the anchor that suits the estimate x: a subgradient of Omega plus a
// multiple of the mean gradient there, which it overwrites.
func Blend(gradient []float64, terms []problem.Term, x []float64) []float64 {
	pull := subgradient(terms, x)
	kernel.Normalize(gradient)
	// The gradient takes the length that the unit anchor leaves it. A weight that
	// leaves none prefers 0 to the truth, whatever the anchor.
	const leastShare = 0.05
	along := kernel.Dot(gradient, pull)
	share := math.Sqrt(max(0, 1+along*along-kernel.Dot(pull, pull))) - along
	kernel.Axpy(pull, max(share, leastShare), gradient)
	return pull
}

// subgradient returns the shortest subgradient of Omega at x, from a short prox
// step. Parts of x that are smaller than that step count as zero.
func subgradient(terms []problem.Term, x []float64) []float64 {
	sum, near, step := make([]float64, len(x)), make([]float64, len(x)), 1e-5*kernel.Norm(x)
	for _, term := range terms {
		term.Reg.Prox(near, x, step)
		floats.Sub(near, x)
		kernel.Axpy(sum, -1/step, near)
	}
	return sum
}
