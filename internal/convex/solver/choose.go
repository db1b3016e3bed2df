package solver

import (
	"math"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
)

// The costs of the methods are modelled, in nanoseconds on one core, and never
// timed: the same input must give the same bits.
const (
	entryCost  = 0.25 // an entry of A in one pass
	rowCost    = 10   // a real of z in one dual step
	searchCost = 800  // the same, where a block's projection takes a search
	flopCost   = 0.03 // in the normal matrix and its factor

	// A pass over more entries than cachedEntries waits for memory, and is that much slower.
	cachedEntries, uncachedSlowdown = 1 << 20, 2.2

	// A sparse pass gathers its entries one by one.
	gatherSlowdown = 2.5

	// The steps that a noisy program typically takes.
	interiorSteps, newtonSteps, firstOrderSteps = 11, 50, 800

	// vertexSteps is the first-order steps for each unknown that a vertex takes.
	vertexSteps = 4

	// prelude is the number of first-order iterations that make a good start.
	prelude = 8

	// A normal matrix is formed if it is below smallNormal bytes or, up to largestNormal
	// unknowns, takes at most normalShare of the free memory.
	smallNormal, largestNormal, normalShare = 64 << 20, 30_000, 0.6
	// Without one, a Newton step takes about freeProducts passes.
	freeProducts = 150
	// The solves of a step on a thin factor take about thinPasses passes.
	thinPasses = 25
)

// switcher decides when the first-order method should hand over to a second-order one.
type switcher struct {
	// worth is the number of first-order iterations that the second-order method
	// costs.
	worth float64
	// interior says which method that is. soon is set where the first-order one is
	// known to be slower, and only makes its start.
	interior, soon bool
	tol            float64
	history        []float64 // the least residual after each iteration
}

func passCost(a *design.Design, density float64) float64 {
	entries := float64(a.TotalRows()*a.Group()) * float64(a.Len()/a.Units()) * density
	cost := entryCost * entries * float64(a.Units())
	if a.IsComplex() {
		cost *= 2 / 1.5
	}
	if entries > cachedEntries && a.HasRows() {
		cost *= uncachedSlowdown
	}
	return cost
}

// gramCost is that of a normal matrix over so many reals of z, with its factor.
func gramCost(a *design.Design, seen, density float64) float64 {
	n := float64(a.Len())
	gram := flopCost * seen * n * n * min(20*density*density, 1)
	if !a.HasRows() {
		gram = n * (passCost(a, density) + rowCost*float64(a.TotalRows()*a.Width()))
	}
	return gram + flopCost*n*n*n/2
}

func canFactor(a *design.Design) bool {
	bytes := 8 * float64(a.Len()) * float64(a.Len())
	return bytes <= smallNormal || a.Len() <= largestNormal && !a.Any(bytes > normalShare*limits.Available())
}

// thinningPays reports whether leaving the light rows out of a normal matrix saves more than the passes that make up for them.
func thinningPays(a *design.Design) bool {
	density, reals := a.Density(), float64(a.TotalRows()*a.Width())
	saved := gramCost(a, reals, density) - gramCost(a, heavyShare*float64(a.Len()*a.Width()), density)
	return a.HasRows() && density == 1 && saved > thinPasses*passCost(a, density)
}

// productsPerFactor is the number of passes that cost as much as a normal matrix of the active equations.
func productsPerFactor(a *design.Design) int {
	if !canFactor(a) {
		return math.MaxInt
	}
	density, reals := a.Density(), float64(a.TotalRows()*a.Width())
	pass := passCost(a, density)
	if a.HasRows() && density < 1 {
		pass *= gatherSlowdown
	}
	return int(gramCost(a, reals/2, density) / (pass + rowCost*reals/4))
}

func newSwitcher(p *problem.Reduced, tol float64, interior bool) *switcher {
	n, reals, density := float64(p.A.Len()), float64(p.A.TotalRows()*p.A.Width()), p.A.Density()
	factors := canFactor(p.A)
	interior = interior && factors
	pass, dual := passCost(p.A, density), rowCost*reals
	iteration := pass + dual
	if !p.Hard() {
		iteration = 1.6*pass + 3*dual
	}
	searches := p.Rows.Searches()
	if searches {
		iteration += searchCost * reals
	}
	// Newton's method sees only the equations on or beyond their kink.
	steps, seen := float64(interiorSteps), reals
	if !interior {
		steps, seen = newtonSteps, min(reals/2, 4*n)
	}
	system := gramCost(p.A, seen, density)
	switch {
	case !factors:
		system = freeProducts * (pass + dual/4)
	case interior && thinningPays(p.A):
		system = gramCost(p.A, heavyShare*n*float64(p.A.Width()), density) + thinPasses*pass
	}
	worth := steps * (system + 4*pass + 20*dual) / iteration
	// Blocks of one real, and linear pieces, put the answer at a vertex, which is the harder to find the more unknowns it has.
	expected := float64(firstOrderSteps)
	if p.A.Width() == 1 || p.Rows.Pieces != nil {
		expected = max(expected, vertexSteps*n)
	}
	return &switcher{worth: worth, interior: interior, soon: interior && (!p.Hard() && worth < expected || searches && worth < 10*prelude), tol: tol}
}

// due reports whether the iterations still to come, at the recent rate, would
// cost more than the second-order method. It never says so before a tenth of that
// cost has been spent, since the first iterations make the other's start.
func (s *switcher) due(residual float64) bool {
	k := len(s.history)
	if k > 0 {
		residual = min(residual, s.history[k-1])
	}
	s.history = append(s.history, residual)
	if s.soon {
		return k+1 >= prelude
	}
	if float64(k) < max(s.worth/10, 30) {
		return false
	}
	rate := math.Log(s.history[k/2]/residual) / float64(k-k/2)
	return !(math.Log(residual/s.tol) < rate*s.worth) || float64(k) > 2*s.worth
}
