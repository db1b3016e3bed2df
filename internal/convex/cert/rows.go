package cert

import (
	"math"
	"sync"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// rowSums are totals over the equations. Observations are those of the reduced
// program, so the excess leaves out its Floor.
type rowSums struct {
	excess, misfit float64
	// violation is the least tolerance at which the budget is kept.
	violation float64
	// dual is the sum of l (y + g*(s)), and size that of l times the row's scale.
	dual, size float64
	// terms sums the sizes of those in dual, and of l <s, z>.
	terms float64
	// cutViolation sums how far each z_m lies beyond its cut <l s, z> <= l (y + g*(s)).
	cutViolation float64
	// dualLength is that of the scaled multipliers l s.
	dualLength float64
	// heaviest is the largest weight over its equation's share, or +Inf if any is not admissible.
	heaviest float64
}

// The places of the sums in a pass.
const (
	sumExcess = iota
	sumMisfit
	sumObserved
	sumViolatedScales
	sumDual
	sumSize
	sumTerms
	sumCutViolation
	sumDualSquares
	sumCount
)

// sumRows makes one pass, and leaves A^T (l s) in the residual.
func (k *Checker) sumRows(c *Certificate, careful bool) rowSums {
	p, w := k.p, k.p.A.Width()
	copy(k.v, c.X)
	x, blocks := p.FromGiven(k.v), []float64(nil)
	if careful {
		x, blocks = nil, make([]float64, p.A.Rows()*w)
		basis.Apply(k.given.A, blocks, c.X)
	}
	var totals [sumCount]float64
	var lock sync.Mutex
	largest := []float64{0, 0} // the relative violation and weight
	scale, detail := k.rowScale(min(max(p.ScaledLength(k.v)/math.Sqrt(p.Count), p.Near), p.Typical), k.blockTerms(c.X)), k.Detail()
	p.A.Pass(k.residual, totals[:], x, func(lo, hi int, z, sums []float64) {
		if careful {
			copy(z, blocks[lo*w:])
		}
		worst, heaviest, slope := 0.0, 0.0, make([]float64, w)
		for m := lo; m < hi; m++ {
			block, weight := z[(m-lo)*w:(m-lo+1)*w], c.Weights[m]
			if !(weight >= 0) || weight > 0 && p.Absent(m) {
				heaviest = math.Inf(1)
			}
			if p.Absent(m) {
				clear(block)
				continue
			}
			value, own := p.Link.Value(block), 0.0
			miss := value - p.Rows.Y[m]
			if miss > 0 || weight > 0 {
				own = scale(m, block, slope)
			}
			sums[sumMisfit] += p.Price[m] * math.Abs(value-p.Y[m])
			sums[sumObserved] += p.Share[m] * math.Abs(p.Y[m])
			if !(miss <= 0) {
				worst = max(worst, miss/own)
				sums[sumExcess] += p.Share[m] * miss
				sums[sumViolatedScales] += p.Share[m] * min(own, miss/(k.tol*detail))
			}
			if !(weight > 0) {
				clear(block)
				continue
			}
			if k.owners == nil {
				heaviest = max(heaviest, weight/p.Share[m])
			}
			sums[sumSize] += weight * own
			copy(slope, c.Slopes[m*w:])
			k.addCut(sums, m, weight, slope, block, value)
		}
		lock.Lock()
		defer lock.Unlock()
		largest[0], largest[1] = max(largest[0], worst), max(largest[1], heaviest)
	})
	p.A.Max(largest)
	largest[1] = max(largest[1], k.heaviestOwner(c))
	s := rowSums{
		excess: totals[sumExcess], misfit: totals[sumMisfit], violation: largest[0] / detail, heaviest: largest[1],
		dual: totals[sumDual], size: totals[sumSize], terms: totals[sumTerms],
		cutViolation: totals[sumCutViolation], dualLength: math.Sqrt(totals[sumDualSquares]),
	}
	if !p.Hard() {
		// A row is forgiven the tolerance on its own scale, and never more than its own excess.
		s.violation = min(s.violation, max(s.excess-p.Spare, 0)/(p.Spare+totals[sumViolatedScales])/detail)
	}
	if totals[sumObserved] > 0 {
		s.violation = max(s.violation, (s.excess-max(p.Spare, 0))/totals[sumObserved])
	}
	if p.Multiplier > 0 {
		s.violation = 0
	}
	if math.IsInf(s.heaviest, 1) {
		s.dual = math.Inf(1)
	}
	return s
}

// addCut adds the cut of equation m to the sums, and replaces its block with l s.
func (k *Checker) addCut(sums []float64, m int, weight float64, slope, block []float64, value float64) {
	// A link's conjugate forgives a slope far more than rounding. So a sign that the
	// link never has is dropped, and the cut is kept below the link at z.
	reached := 0.0
	for i, s := range slope {
		if s*k.signs[i] < 0 {
			slope[i] = 0
		}
		reached += slope[i] * block[i]
	}
	cut := k.p.Rows.Y[m] + k.p.Link.Conjugate(slope)
	if touching := reached - value; weight*(k.p.Rows.Y[m]+touching) > weight*cut {
		cut = k.p.Rows.Y[m] + touching
	}
	sums[sumDual] += weight * cut
	sums[sumTerms] += weight * (math.Abs(cut) + math.Abs(reached))
	sums[sumCutViolation] += weight * max(reached-cut, 0)
	// An empty row pulls on nothing, and so rounds nothing.
	for i, s := range slope {
		if block[i] = weight * s; !k.p.IsEmpty(m) {
			sums[sumDualSquares] += block[i] * block[i] * k.p.RowStep[m]
		}
	}
}

// slopeSigns returns 1 for each real of a block in which the link never falls,
// -1 where it never rises, and otherwise 0.
func slopeSigns(p *problem.Reduced) []float64 {
	const far = 1e100
	w := p.A.Width()
	signs, z, slope := make([]float64, w), make([]float64, w), make([]float64, w)
	for i := range signs {
		for _, sign := range []float64{1, -1} {
			z[i] = -sign * far
			if p.Link.Subgradient(slope, z); slope[i]*sign >= 0 {
				signs[i] = sign
			}
		}
		z[i] = 0
	}
	return signs
}

// ownReach is how many times its own observation a row's scale may be, where the rows' lengths are in doubt.
const ownReach = 10

// mostBent is the same for what an oracle's curvature adds to the scale of its tangent.
const mostBent = 1e3

// rowScale returns the scale on which an equation's violation is judged: its own
// observation or, as that may be 0, what its own row makes of a typical x.
// Where terms has a size for the block, it counts as no larger.
func (k *Checker) rowScale(typical float64, terms []float64) func(m int, block, scratch []float64) float64 {
	p, degree := k.p, k.p.Link.Traits().Degree
	rounded, zero := math.Pow(finest/k.tol, max(degree, 1)), math.Pow(finest, max(degree, 1))
	return func(m int, block, scratch []float64) float64 {
		change := typical * p.RowLength(m)
		if terms != nil && terms[m] > 0 {
			change = min(change, terms[m])
		}
		switch degree {
		case 0:
			p.Link.Subgradient(scratch, block)
			// A steep link must not excuse itself by the slope at a point far outside.
			change = min(change*kernel.Norm(scratch), p.YScale)
		case 1:
		case 2:
			change *= change
		default:
			change = math.Pow(change, degree)
		}
		// A row that is long because its entries cancel must not excuse itself either.
		own := math.Abs(p.Y[m])
		if p.Usual > 0 && p.Wild {
			most := max(ownReach*own, p.Budget, rounded*change)
			if own <= zero*change {
				most = max(most, p.Usual)
			}
			change = min(change, most)
		}
		if own += change; k.bends != nil {
			own += min(k.bends[k.owners[m]], p.Usual, mostBent*own)
		}
		return own
	}
}
