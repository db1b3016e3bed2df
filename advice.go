package anchored

import (
	"fmt"
	"math"

	"github.com/anchored/anchored/internal/convex/solver"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
)

// roundingMargin keeps a budget feasible when it is printed to four digits.
const roundingMargin = 1 + 6e-4

// advice says what would turn the outcome into an optimal one.
func advice(p *problem.Program, r *solver.Result, tol float64) string {
	switch r.Status {
	case problem.Optimal:
		return ""
	case problem.Infeasible:
		cause, least := "no point keeps to the budget", r.Excess
		if r.UnmetRow >= 0 {
			cause = fmt.Sprintf("row %d (counted from 1) cannot be met: the %s model never comes down to its observation", r.UnmetRow+1, p.Link.Traits().Name)
			// A link may come ever closer to an observation that it cannot meet.
			least = max(least, tol*p.MeanMagnitude())
		}
		return fmt.Sprintf("%s; the smallest feasible budget is about %.4g. Give a larger budget or a noise model, or use fit, which needs neither", cause, least*roundingMargin)
	case problem.Unbounded:
		remedy := "a regulariser"
		if len(p.Terms) > 0 {
			remedy = "a larger regulariser weight"
		}
		return fmt.Sprintf("the objective rises without end along a direction that no equation limits. More equations, %s or a better anchor would bound it", remedy)
	}
	return unprovedAdvice(r.Status, r.Error, tol, r.Condition)
}

// unprovedAdvice is for work that ended with a point whose error seems to be that large.
func unprovedAdvice(status problem.Status, apparent, tol, condition float64) string {
	reached := "no proof was begun"
	switch {
	case apparent <= tol:
		reached = "the best point seems within the tolerance, but no bound was found that holds for points of any length"
	case apparent < 1:
		reached = fmt.Sprintf("the best point is unproved, and seems good only to a tolerance of %.1e", apparent)
	case !math.IsInf(apparent, 1):
		reached = "the best point is far from proved"
	}
	switch {
	case status != problem.Stalled:
		return reached + ". Allow more time or iterations, or ask for a looser tolerance"
	case condition*exact.Epsilon > tol/100:
		return fmt.Sprintf("%s: the columns are so nearly dependent (condition number %.0e) that float64 cannot hold an answer to the tolerance. Centre them or leave one out, or ask for a looser tolerance", reached, condition)
	case apparent <= tol:
		return reached + ": float64 cannot tell whether some direction is level or rises. More equations or a larger regulariser weight would close it"
	}
	return reached + ", and the solvers gain no more. Ask for a looser tolerance, or move the budget away from the smallest feasible one"
}
