package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
)

// Infeasible judges c, a certificate for the LeastExcess program that k checks,
// as a proof that no point keeps to the budget of p. Its multipliers must cancel
// to rounding, and so exclude points of any length. promising is set if that is all it lacks.
func (k *Checker) Infeasible(c *Certificate, p *problem.Reduced) (status problem.Status, promising bool) {
	rows := k.sumRows(c, false)
	terms := k.sumTerms(c)
	left := k.weighResidual(c, rows.dualLength)
	// What rounding hides in the residual can undo a faint conflict, as far out as some equation reaches.
	hidden := min(k.rounding()*rows.dualLength*k.p.Far, mostExcused*k.Detail()*rows.size)
	// Every point has at least this excess, when the rows count by their weights in c.
	least := -(rows.dual + terms.conjugate + left.gain + hidden + max(k.rounding(), entryShare*k.Detail())*rows.size)
	if !p.Hard() {
		least -= rows.heaviest * p.Spare
	}
	if least > 0 && left.unexplained <= 1 {
		return problem.Infeasible, true
	}
	return "", least > 0
}

// UnmetRow looks for the simplest proof of infeasibility: observations so low
// that the link cannot come within the budget of them. It returns the lowest
// one's row, counted from 0 over all ranks.
func (k *Checker) UnmetRow() (status problem.Status, row int, found bool) {
	p := k.p
	if !p.Hard() {
		return "", 0, false
	}
	scale, origin, scratch := k.rowScale(p.Typical, nil), make([]float64, p.A.Width()), make([]float64, p.A.Width())
	lowest := []float64{math.Inf(1), 0}
	shortfall := p.Total(func(m int) float64 {
		short := p.Rows.Y[m] - p.Y[m]
		if short > 0 {
			// A shortfall well within the tolerance is rounding in the data.
			short = max(short-k.tol/10*scale(m, origin, scratch), 0)
		}
		if unreached := !p.Rows.Attained && p.Y[m] <= p.Rows.Infimum; (short > 0 || unreached) && p.Y[m] < lowest[0] {
			lowest[0], lowest[1] = p.Y[m], float64(p.A.FirstRow()+m)
		}
		return p.Share[m] * short
	})
	all := p.A.Gather(lowest)
	y, at := math.Inf(1), 0.0
	for i := 0; i < len(all); i += 2 {
		if all[i] < y {
			y, at = all[i], all[i+1]
		}
	}
	if shortfall > p.Budget*p.Count*(1+k.tol/10) || (!p.Rows.Attained && y <= p.Rows.Infimum) {
		return problem.Infeasible, int(at), true
	}
	return "", 0, false
}
