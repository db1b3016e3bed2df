package solver

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
)

// The least excess is wanted to leastExcessTol, but a feasible point may need far more.
const leastExcessTol, feasibleTol = 1e-5, 1e-12

// leastExcess returns a driver for the least excess at the given shares of the equations.
func (a *attempt) leastExcess(shares []float64) *driver {
	judged := a.judged.LeastExcess(shares)
	p := judged
	if a.p != a.judged && (len(judged.Terms) > 0 || a.p.Basis == a.judged.Basis) {
		p = a.p.LeastExcess(shares)
	}
	d := newDriver(a.m, p, judged, 1e-10, "", nil)
	d.label = "least excess, "
	return d
}

// searchFeasible minimises the excess, once. It returns a result if that proves
// the program infeasible. Where each equation must hold by itself, all count alike.
func (a *attempt) searchFeasible() *Result {
	if a.searched {
		return nil
	}
	a.searched = true
	if origin := make([]float64, a.p.A.Len()); a.checker.Feasible(a.checker.Describe(origin)) {
		a.feasible = origin
		return nil
	}
	d, mendBelow := a.leastExcess(a.p.Price), leastExcessTol
	var status problem.Status
	var conflict []float64
	prove := func() bool {
		if _, promising := d.checker.Infeasible(d.latest, a.judged); promising {
			c, _ := d.mend()
			if status, _ = d.checker.Infeasible(c, a.judged); status != "" {
				conflict = c.Weights
			}
			d.failures++
			mendBelow = retryShare * d.report.Error
		}
		return status != "" || d.failures == mostFailures
	}
	limit := d.run(func() bool {
		if a.checker.Feasible(a.checker.Describe(d.latest.X)) {
			a.feasible = slices.Clone(d.latest.X)
			return true
		}
		return d.report.Error <= mendBelow && prove() || d.report.Error <= feasibleTol
	})
	if limit == problem.Stalled {
		prove()
	}
	if status == "" {
		return nil
	}
	result := a.leastBudget(d)
	result.Status, result.Conflict = status, conflict
	return result
}

// leastBudget describes a point of least excess of an infeasible program. The
// driver, if not nil, has found one at the equations' prices.
func (a *attempt) leastBudget(d *driver) *Result {
	x, method := make([]float64, a.p.A.Len()), "none"
	atOrigin := a.checker.Describe(x)
	if atOrigin.Excess > a.p.Floor/a.p.Count || math.IsInf(a.p.Stated().Omega(x), 1) {
		if d == nil || a.p.A.Any(!slices.Equal(a.p.Price, a.p.Share)) {
			d = a.leastExcess(a.p.Share)
			d.run(func() bool { return d.best.Error <= leastExcessTol })
		}
		x, method = d.bestX, d.bestMethod
	}
	report := a.checker.Describe(x)
	report.Objective, report.Bound = math.NaN(), math.Inf(-1)
	return &Result{Report: report, X: x, Method: method, UnmetRow: -1}
}
