package solver

import (
	"math"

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

	// The steps that a noisy program typically takes.
	interiorSteps, newtonSteps, firstOrderSteps = 11, 50, 800

	// prelude is the number of first-order iterations that make a good start.
	prelude = 8

	// largestNormal is the most unknowns whose normal matrix is formed.
	largestNormal = 6000
)

// switcher decides when the first-order method should hand over to a second-order one.
type switcher struct {
	// worth is the number of first-order iterations that the second-order method
	// costs, or +Inf if it cannot be used.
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

// productsPerFactor is the number of passes that cost as much as a normal matrix of the active equations.
func productsPerFactor(a *design.Design) int {
	if a.Len() > largestNormal {
		return math.MaxInt
	}
	density, reals := a.Density(), float64(a.TotalRows()*a.Width())
	return int(gramCost(a, reals/2, density) / (passCost(a, density) + rowCost*reals/4))
}

func newSwitcher(p *problem.Reduced, tol float64, interior bool) *switcher {
	n, reals, density := float64(p.A.Len()), float64(p.A.TotalRows()*p.A.Width()), p.A.Density()
	if n > largestNormal {
		return &switcher{worth: math.Inf(1)}
	}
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
	worth := steps * (gramCost(p.A, seen, density) + 4*pass + 20*dual) / iteration
	return &switcher{worth: worth, interior: interior, soon: interior && (!p.Hard() && worth < firstOrderSteps || searches && worth < 10*prelude), tol: tol}
}

// due reports whether the iterations still to come, at the recent rate, would
// cost more than the second-order method. It never says so before a tenth of that
// cost has been spent, since the first iterations make the other's start.
func (s *switcher) due(residual float64) bool {
	if math.IsInf(s.worth, 1) {
		return false
	}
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
