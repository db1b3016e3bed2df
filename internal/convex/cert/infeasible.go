package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
)

const (
	// A Farkas proof must exclude points this many times longer than any that
	// the data suggest, and its multipliers must cancel to farkasResidual.
	farkasReach    = 100
	farkasResidual = 1e-7
)

// LeastExcess returns the program whose optimum is minus the least summed excess
// that p's constraints on x allow. Its multipliers are what Infeasible checks.
func LeastExcess(p *problem.Reduced) *problem.Reduced {
	equations := *p.Equations
	equations.Terms = problem.Constraints(p.Terms, p.A.Len())
	least := *p
	least.Program = &problem.Program{Equations: &equations, Anchor: make([]float64, p.A.Len()), Multiplier: 1}
	return &least
}

// Infeasible reports whether c, a certificate for the LeastExcess program that k
// checks, proves that no point keeps to the budget.
func (k *Checker) Infeasible(c *Certificate, budget float64) (problem.Status, bool) {
	p := k.p
	rows := k.sumRows(c)
	terms := k.sumTerms(c)
	residual := p.ScaledNorm(k.residual)
	reach := farkasReach * max(p.ScaledLength(c.X), p.XScale)
	rounding := 1e-13 * math.Sqrt(rows.dualSquares) * reach
	least := p.Floor - (rows.dual+terms.conjugate+residual*reach+rounding)/rows.heaviest
	if residual <= farkasResidual*math.Sqrt(rows.dualSquares) && least > budget*p.Count && least > p.Floor {
		return problem.Infeasible, true
	}
	return "", false
}

// UnmetRow looks for the simplest proof of infeasibility: observations so low
// that the link cannot come within the budget of them. It returns the lowest
// one's row, counted from 0 over all ranks.
func (k *Checker) UnmetRow() (status problem.Status, row int, found bool) {
	p := k.p
	if !p.Hard() {
		return "", 0, false
	}
	lowest := []float64{math.Inf(1), 0}
	for m, y := range p.Y {
		if p.Kind(m) == problem.Measured && y < lowest[0] {
			lowest[0], lowest[1] = y, float64(p.A.FirstRow()+m)
		}
	}
	all := p.A.Gather(lowest)
	y, at := math.Inf(1), 0.0
	for i := 0; i < len(all); i += 2 {
		if all[i] < y {
			y, at = all[i], all[i+1]
		}
	}
	// A shortfall well within the tolerance is rounding in the data.
	overdrawn := -p.Spare > k.tol/10*p.Count*p.YScale
	if overdrawn || (!p.Rows.Attained && y <= p.Rows.Infimum) {
		return problem.Infeasible, int(at), true
	}
	return "", 0, false
}
