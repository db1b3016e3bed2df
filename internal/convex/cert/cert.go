// Package cert is the checker. It imports no solver, recomputes every claim from
// the user's own data, and alone says that a program is optimal, infeasible or
// unbounded.
//
// It rests on weak duality. For weights 0 <= l_m <= mu, slopes s_m and any w_j,
// every feasible x has
//
//	objective <= mu M b + sum_m l_m (y_m + g*(s_m)) + sum_j Omega_j*(w_j) + <r, x>,
//
// where r = a - A^T (l s) - sum_j L_j^T w_j is the dual residual. Since x may be
// of any length, that is a bound only if r is no more than rounding. The checker
// measures r in coordinates in which the design sees every direction.
package cert

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
)

// Certificate is a point, in the user's coordinates, with the multipliers that
// are to prove it optimal.
type Certificate struct {
	X []float64
	// Weights holds l_m for each local equation, and Slopes the block s_m.
	Weights, Slopes []float64
	// Terms holds w_j for each term of the regulariser.
	Terms [][]float64
}

// NewCertificate returns one of zeros.
func NewCertificate(p *problem.Reduced) *Certificate {
	c := &Certificate{X: make([]float64, p.A.Len()), Weights: make([]float64, p.A.Rows()), Slopes: make([]float64, p.A.Rows()*p.A.Width())}
	for _, term := range p.Terms {
		c.Terms = append(c.Terms, make([]float64, term.Len(len(c.X))))
	}
	return c
}

// Clone returns a copy that shares nothing with c.
func (c *Certificate) Clone() *Certificate {
	clone := &Certificate{X: slices.Clone(c.X), Weights: slices.Clone(c.Weights), Slopes: slices.Clone(c.Slopes)}
	for _, w := range c.Terms {
		clone.Terms = append(clone.Terms, slices.Clone(w))
	}
	return clone
}

// Report is what the checker found. Its figures are in the user's units.
type Report struct {
	// Status is empty unless the checker has proved one.
	Status    problem.Status
	Objective float64
	// Bound is at least the objective of every feasible point. It is +Inf unless the
	// multipliers leave only rounding of the anchor. Estimate is what it would be if they did.
	Bound, Estimate float64
	// DualResidual is the share of the anchor that they leave, and Unexplained
	// that over what rounding would.
	DualResidual, Unexplained float64
	// Excess is the mean of (f_m(x) - y_m)+, and Misfit that of |f_m(x) - y_m| at the rows' prices.
	Excess, Misfit float64
	// Violation is the least tolerance at which the point is feasible.
	Violation float64
	// Error is the least tolerance at which it would be optimal, if Estimate were a bound.
	Error float64
	// Negligible is set if the objective is too near 0 for its error to be a share of it.
	Negligible bool
}

// Checker checks claims about one program. It keeps buffers between calls.
type Checker struct {
	// p is the program in the best coordinates known, and given that in the user's.
	p, given *problem.Reduced
	tol      float64
	// count is the number of equations that the excess is a mean over.
	count float64
	// near is a distance that is short for this program.
	near float64
	// v is the point in p's coordinates.
	v, residual []float64
	// pull is the sum of L^T w, and rounded the size by which each entry of it is rounded.
	pull, rounded []float64
	// net and restated are the anchor less pull, and rounded, in the coordinates of p.
	net, restated []float64
	terms         []termBuffers
	signs         []float64
	unseen        []bool
	// owners gives, for the tangents of an oracle, the equation of each row. It is otherwise nil.
	owners []int
	// bends holds how far each of its functions curves away from its tangent over a typical move.
	bends []float64
	// excusing is set during Excused.
	excusing bool
}

const (
	// An objective is negligible at this share of what the least entry of the anchor
	// gains over a short distance.
	negligible = 1e-4
	// It may also be so if it is below this share of the terms that add up to it.
	cancelling = 1e-5
	// finest is the least share of a value that an offset in y can ask to have resolved.
	finest = 1e-13
)

// New returns the checker of p at the relative tolerance tol.
func New(p *problem.Reduced, tol float64) *Checker {
	vector := func() []float64 { return make([]float64, p.A.Len()) }
	return &Checker{
		p: p, given: p.Stated(), tol: tol, count: p.Count, near: p.Stated().Near, v: vector(), residual: vector(), pull: vector(), rounded: vector(),
		net: vector(), restated: vector(), terms: newTermBuffers(p.Stated()), signs: slopeSigns(p), unseen: unseenReals(p),
	}
}

// Tol is the tolerance.
func (k *Checker) Tol() float64 { return k.tol }

// Detail is the factor by which an offset in y tightens the tolerance.
func (k *Checker) Detail() float64 { return min(max(k.p.Detail, finest/k.tol), 1) }

// Optimal measures how far c is from proving its point optimal.
func (k *Checker) Optimal(c *Certificate) Report {
	report := k.measure(c, false)
	if report.Status != "" && k.p.Basis != nil {
		return k.measure(c, true)
	}
	return report
}

// Excused is Optimal for an anchor that is known only to its last digits. Where
// columns cancel, those digits can tilt a level direction, so that no multipliers
// explain the anchor exactly. It is for use only when none have been found that do.
func (k *Checker) Excused(c *Certificate) Report {
	k.excusing = true
	defer func() { k.excusing = false }()
	return k.Optimal(c)
}

// measure takes A x from the user's own design if it is careful.
func (k *Checker) measure(c *Certificate, careful bool) Report {
	p := k.p
	rows := k.sumRows(c, careful)
	terms := k.sumTerms(c)
	left := k.weighResidual(c, rows.dualLength)
	gain, _ := exact.Dot(k.given.Anchor, c.X)
	report := Report{
		Objective: gain - terms.value, Estimate: rows.dual + terms.conjugate + left.gain,
		DualResidual: left.relative, Unexplained: left.unexplained,
		Excess: (rows.excess + p.Floor) / k.count, Misfit: rows.misfit / p.Count,
		Violation: max(rows.violation, terms.outside),
	}
	// Overshoot is how far breaking the constraint can lift the objective.
	var overshoot float64
	switch {
	case p.Multiplier > 0:
		report.Objective -= p.Multiplier * (rows.excess + p.Floor)
		report.Estimate -= p.Multiplier * p.Floor
		if rows.heaviest > p.Multiplier*(1+k.rounding()) {
			report.Estimate = math.Inf(1)
		}
	case p.Hard():
		overshoot = rows.cutViolation
	default:
		overshoot = rows.heaviest * max(rows.excess-p.Spare, 0)
		report.Estimate += rows.heaviest * p.Spare
	}
	size, least := k.Detail()*math.Abs(report.Objective), k.leastSize(c, rows, terms)
	report.Negligible, size = size < least, max(size, least)
	// Far along a level ray the objective is the difference of two large numbers.
	gap := math.Abs(report.Estimate-report.Objective) + exact.Epsilon*math.Abs(terms.value)
	report.Error = max(ratio(gap, size), ratio(overshoot, size), report.Violation, left.relative)
	if math.IsNaN(report.Error) || !k.respectsFixed(c.X) {
		report.Error, report.Violation = math.Inf(1), math.Inf(1)
	}
	if report.Bound = math.Inf(1); left.unexplained <= 1 && !math.IsNaN(report.Estimate) {
		if report.Bound = report.Estimate; k.Feasible(report) {
			report.Bound = max(report.Estimate, report.Objective)
		}
		// So far along a level ray that rounding in the anchor shows, the objective has too few digits.
		if report.Error = max(report.Error, ratio(left.gain, size)); report.Error <= k.tol {
			report.Status = problem.Optimal
		}
	}
	return report
}

// leastSize is what a smaller objective counts as, since an optimum of 0 has no
// relative error. It is what lets through the rounding of the terms that add up to
// the bound, which multipliers that cancel each other cannot raise.
func (k *Checker) leastSize(c *Certificate, rows rowSums, terms termSums) float64 {
	p := k.p
	natural := p.ScaledNorm(p.Anchor) * p.XScale
	if p.Multiplier > 0 {
		return negligible * k.Detail() * (p.Multiplier*p.Count*p.YScale + natural)
	}
	// A weight may be as large as it likes where its slope is 0, so the cuts themselves bound the size.
	cuts := min(rows.size, rows.terms+rows.dualLength*p.Near*math.Sqrt(p.Count))
	summed := min(cuts+math.Abs(terms.conjugate), mostCancelled*natural)
	gained := min(summedSize(k.given.Anchor, c.X), summedSize(p.Anchor, k.v))
	return max(min(min(2*k.rounding()/k.tol, 1)*summed, cancelling*gained), negligible*min(k.given.LeastPull()*k.near, natural))
}

// summedSize is that of the terms of an inner product.
func summedSize(a, x []float64) (sum float64) {
	for i, entry := range a {
		sum += math.Abs(entry * x[i])
	}
	return sum
}

// Feasible reports whether a point with this report meets the budget and the constraints.
func (k *Checker) Feasible(r Report) bool { return r.Violation <= k.tol }

// Describe reports on a point that comes without multipliers.
func (k *Checker) Describe(x []float64) Report {
	c := &Certificate{X: x, Weights: make([]float64, k.p.A.Rows())}
	for _, b := range k.terms {
		c.Terms = append(c.Terms, make([]float64, len(b.image)))
	}
	report := k.measure(c, k.p.Basis != nil)
	report.Status, report.Bound, report.Estimate = "", math.Inf(1), math.Inf(1)
	report.DualResidual, report.Error = math.NaN(), math.Inf(1)
	return report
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
