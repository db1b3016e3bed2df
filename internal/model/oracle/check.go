package oracle

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Program is problem.Program for an oracle.
type Program struct {
	*Equations
	Anchor     []float64
	Budget     float64
	Multiplier float64
}

// Cut is the tangent of equation M at a point, with its multiplier.
type Cut struct {
	M      int
	At     []float64
	Weight float64
}

// Proof is the evidence for a bound. The checker trusts none of it: it asks the
// oracle for each tangent again, and the regularisers for their subgradients.
type Proof struct {
	Cuts []Cut
	// Mu is the multiplier of the budget.
	Mu float64
	// The prox of term i at Points[i], with the step Steps[i], gives its subgradient.
	Points [][]float64
	Steps  []float64
}

// Report is what the checker found. Its status is empty if nothing is proven.
type Report struct {
	Status                                 problem.Status
	Objective, Bound, DualResidual, Excess float64
	// Error is the largest of the relative errors that the tolerance bounds.
	Error float64
}

// Check judges the claim that x solves p.
//
// Weights l_j >= 0 whose sum over each equation is at most mu give, for every
// feasible point, sum_j l_j (tangent_j - y_j) <= mu M b. With subgradients v_i
// of the terms and r = a - sum_j l_j s_j - sum_i v_i, no feasible point that is
// no longer than x has an objective above the bound.
func Check(p *Program, x []float64, proof Proof, tol float64) (Report, error) {
	at := p.NewSample()
	if err := p.Evaluate(at, x); err != nil {
		return Report{}, err
	}
	level, residual, err := p.dual(proof, at)
	if err != nil {
		return Report{}, err
	}
	length := kernel.Norm(x)
	r := Report{Excess: p.Excess(at), DualResidual: residual, Bound: level + residual*length}
	r.Objective = kernel.Dot(p.Anchor, x) - p.Omega(x) - p.Multiplier*r.Excess*float64(len(p.Y))

	// A program with no anchor minimises the excess, whose scale is that of y.
	size, pull := p.Length*kernel.Norm(p.Anchor), kernel.Norm(p.Anchor)
	if pull == 0 {
		size = p.Multiplier * float64(len(p.Y)) * p.YScale()
		pull = size / p.Length
	}
	const negligible = 1e-4
	scale := max(math.Abs(r.Objective), negligible*size)
	r.Error = max(math.Abs(r.Bound-r.Objective)/scale, residual/pull)
	if p.Multiplier == 0 {
		r.Error = max(r.Error, (r.Excess-p.Budget)/p.YScale(), p.overdraft(proof, at)/scale)
	}
	if r.Error <= tol {
		r.Status = problem.Optimal
	}
	return r, nil
}

// overdraft is what the objective has gained by overstepping the constraints, at
// the prices of the proof. The bound cannot show that, as the tangents lie below
// the functions.
func (p *Program) overdraft(proof Proof, at *Sample) (gain float64) {
	if p.Budget > 0 {
		return proof.Mu * (p.Excess(at) - p.Budget) * float64(len(p.Y))
	}
	for _, cut := range proof.Cuts {
		gain += max(0, cut.Weight) * max(0, at.Values[cut.M]-p.Y[cut.M])
	}
	return gain
}

// LeastExcess returns the program whose optimum is minus the smallest budget
// that p could meet.
func (p *Program) LeastExcess() *Program {
	e := *p.Equations
	e.Terms, e.Passes = problem.Constraints(p.Terms, p.Dim), 0
	return &Program{Equations: &e, Anchor: make([]float64, p.Dim), Multiplier: 1 / float64(len(p.Y))}
}

// CheckInfeasible judges a proof for p.LeastExcess(), found at x. The status is
// Infeasible if every point within a thousand times the likely length exceeds
// the budget by more than the tolerance.
func CheckInfeasible(p *Program, x []float64, proof Proof, tol float64) (Report, error) {
	const reach = 1e3
	least := p.LeastExcess()
	r, err := Check(least, x, proof, tol)
	p.Passes += least.Passes
	lowest := -r.Bound - r.DualResidual*reach*max(p.Length, kernel.Norm(x))
	r.Status = ""
	if err == nil && lowest > p.Budget+tol*p.YScale() {
		r.Status = problem.Infeasible
	}
	r.Objective, r.Bound = math.NaN(), math.Inf(-1)
	return r, err
}

// dual returns the bound without its residual term, and the length of r. It
// holds each tangent against the sample, for a contradiction of convexity.
func (p *Program) dual(proof Proof, at *Sample) (level, residual float64, err error) {
	r, slope := append([]float64(nil), p.Anchor...), make([]float64, p.Dim)
	weights, shrink := p.admit(proof)
	for j, cut := range proof.Cuts {
		value, err := p.call(slope, cut.M, cut.At)
		if err == nil {
			err = p.checkTangent(cut.M, cut.At, value, slope, at.X, at.Values[cut.M])
		}
		if err != nil {
			return 0, 0, err
		}
		weight := weights[j] * shrink[cut.M]
		level += weight * (p.Y[cut.M] - value + kernel.Dot(slope, cut.At))
		kernel.Axpy(r, -weight, slope)
	}
	if p.Multiplier == 0 && p.Budget > 0 {
		level += max(0, proof.Mu) * p.Budget * float64(len(p.Y))
	}
	for i, term := range p.Terms {
		near, v := make([]float64, len(proof.Points[i])), make([]float64, len(proof.Points[i]))
		term.Reg.Prox(near, proof.Points[i], proof.Steps[i])
		for k, c := range proof.Points[i] {
			v[k] = (c - near[k]) / proof.Steps[i]
		}
		level += kernel.Dot(v, near) - term.Reg.Value(near)
		if term.Map != nil {
			term.Map.Adjoint(slope, v)
			v = slope
		}
		kernel.Axpy(r, -1, v)
	}
	return level, kernel.Norm(r), nil
}

// admit returns the weights without negative ones, and the factor for each
// equation that keeps their sum within the multiplier.
func (p *Program) admit(proof Proof) (weights, shrink []float64) {
	limit := max(0, proof.Mu)
	if p.Multiplier > 0 {
		limit = p.Multiplier
	} else if p.Budget == 0 {
		limit = math.Inf(1)
	}
	weights, shrink = make([]float64, len(proof.Cuts)), make([]float64, len(p.Y))
	for j, cut := range proof.Cuts {
		weights[j] = max(0, cut.Weight)
		shrink[cut.M] += weights[j]
	}
	for m, sum := range shrink {
		shrink[m] = 1
		if sum > limit {
			shrink[m] = limit / sum
		}
	}
	return weights, shrink
}
