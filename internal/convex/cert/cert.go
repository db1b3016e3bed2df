// Package cert is the checker. It imports no solver, recomputes every claim from
// the user's own data, and alone says that a program is optimal, infeasible or
// unbounded.
//
// It rests on weak duality. For weights 0 <= l_m <= mu, slopes s_m and any w_j,
//
//	optimum <= mu M b + sum_m l_m (y_m + g*(s_m)) + sum_j Omega_j*(w_j) + <r, x>,
//
// where r = a - A^T (l s) - sum_j L_j^T w_j is the dual residual and x the maximiser.
package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Certificate is a point with the multipliers that are to prove it optimal.
type Certificate struct {
	X []float64
	// Weights holds l_m for each local equation, and Slopes the block s_m.
	Weights, Slopes []float64
	// Terms holds w_j for each term of the regulariser.
	Terms [][]float64
}

// Report is what the checker found. Its figures are in the user's units.
type Report struct {
	// Status is empty unless the checker has proved one.
	Status problem.Status
	// Bound is at least the objective of every feasible point no longer than X.
	Objective, Bound float64
	DualResidual     float64
	// Excess is the mean of (f_m(x) - y_m)+, and Misfit that of |f_m(x) - y_m|.
	Excess, Misfit float64
	// Error is the least tolerance at which the point would be optimal.
	Error float64
}

// Checker checks claims about one program. It keeps buffers between calls.
type Checker struct {
	p        *problem.Reduced
	tol      float64
	residual []float64
	terms    []termBuffers
}

// objectiveFloor is the share of the objective's natural size below which
// errors in it count as absolute, since an optimum of 0 has no relative error.
const objectiveFloor = 1e-4

// New returns the checker of p at the relative tolerance tol.
func New(p *problem.Reduced, tol float64) *Checker {
	return &Checker{p: p, tol: tol, residual: make([]float64, p.A.Len()), terms: newTermBuffers(p)}
}

// Optimal measures how far c is from proving its point optimal.
func (k *Checker) Optimal(c *Certificate) Report {
	p := k.p
	rows := k.sumRows(c)
	terms := k.sumTerms(c)
	report := Report{
		Objective: kernel.Dot(p.Anchor, c.X) - terms.value,
		Bound:     rows.dual + terms.conjugate,
		Excess:    (rows.excess + p.Floor) / p.Count,
		Misfit:    (rows.misfit + p.Floor) / p.Count,
	}
	residual, anchor, length := k.lengths(c.X)
	report.Bound += residual * length
	naturalSize := p.ScaledNorm(p.Anchor) * p.XScale

	// Overshoot is how far breaking the constraint can lift the objective.
	var overshoot, violation float64
	switch {
	case p.Multiplier > 0:
		report.Objective -= p.Multiplier * (rows.excess + p.Floor)
		report.Bound -= p.Multiplier * p.Floor
		if rows.heaviest > p.Multiplier*(1+1e-12) {
			report.Bound = math.Inf(1)
		}
		naturalSize += p.Multiplier * p.Count * p.YScale
		anchor = max(anchor, math.Sqrt(rows.dualSquares))
	case p.Hard():
		overshoot, violation = rows.cutViolation, rows.excess-p.Spare
	default:
		violation = max(rows.excess-p.Spare, 0)
		overshoot = rows.heaviest * violation
		report.Bound += rows.heaviest * p.Spare
	}
	relativeResidual := ratio(residual, anchor)
	report.DualResidual = relativeResidual * kernel.Norm(p.Anchor)
	size := max(math.Abs(report.Objective), objectiveFloor*naturalSize)
	report.Error = max(
		ratio(math.Abs(report.Bound-report.Objective), size),
		ratio(overshoot, size),
		violation/(p.Count*p.YScale),
		relativeResidual,
		terms.outside,
	)
	if math.IsNaN(report.Error) || !k.respectsFixed(c.X) {
		report.Error = math.Inf(1)
	}
	if report.Error <= k.tol {
		report.Status = problem.Optimal
	}
	return report
}

// Feasible reports whether a point with this report meets the budget.
func (k *Checker) Feasible(r Report) bool {
	return r.Excess-k.p.Budget <= k.tol*k.p.YScale
}

func ratio(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}

func (k *Checker) respectsFixed(x []float64) bool {
	for i, fixed := range k.p.Fixed {
		if fixed && x[i] != 0 {
			return false
		}
	}
	return true
}

// lengths returns those of the dual residual, the anchor and x. Where the
// columns differ greatly in scale, it takes them with the columns at unit length.
func (k *Checker) lengths(x []float64) (residual, anchor, length float64) {
	p := k.p
	if p.Uneven || p.Multiplier > 0 {
		return p.ScaledNorm(k.residual), p.ScaledNorm(p.Anchor), p.ScaledLength(x)
	}
	return kernel.Norm(k.residual), kernel.Norm(p.Anchor), kernel.Norm(x)
}
