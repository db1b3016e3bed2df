package bundle

import (
	"slices"

	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// check hands the trial point and its multipliers to the checker. The point
// goes through the first term's prox, which makes its zeros exact.
func (b *method) check() (*Result, error) {
	r := &Result{X: slices.Clone(b.x), proof: oracle.Proof{Mu: b.mu}}
	for m, eq := range b.equations {
		for _, k := range eq.cuts {
			if k.weight > 0 {
				r.proof.Cuts = append(r.proof.Cuts, oracle.Cut{M: m, At: k.at, Weight: k.weight})
			}
		}
	}
	for _, e := range b.envelopes {
		r.proof.Points = append(r.proof.Points, slices.Clone(e.point))
		r.proof.Steps = append(r.proof.Steps, e.step)
	}
	if len(b.envelopes) > 0 && b.envelopes[0].Map == nil {
		copy(r.X, b.envelopes[0].near)
	}
	var err error
	r.X, r.proof = b.balanced.ToStated(r.X), b.balanced.Restate(r.proof)
	r.Report, err = oracle.Check(b.balanced.Stated, r.X, r.proof, b.Tol)
	return r, err
}

// offer keeps the trial point if the checker accepts it and it is the best so far.
func (b *method) offer() error {
	r, err := b.check()
	if err == nil && r.Status == problem.Optimal && (b.proven == nil || r.Error < b.proven.Error) {
		b.proven = r
	}
	return err
}

// strain is the total pull of the cuts over the anchor's. It grows without
// limit if the program is infeasible.
func (b *method) strain() float64 {
	sum := 0.0
	b.each(func(_ *equation, k *cut) { sum += k.weight * (kernel.Norm(k.slope) + max(0, k.value)/b.length) })
	return sum / b.pull
}

// testFeasibility minimises the excess, once. It returns a result only if that
// proves the program infeasible.
func (b *method) testFeasibility() (*Result, error) {
	if b.feasibleKnown {
		return nil, nil
	}
	b.feasibleKnown = true
	least := b.balanced.Stated.LeastExcess()
	r, err := Solve(b.monitor, least, Settings{Stage: "feasibility", Tol: 1e-2 * b.Tol, Start: b.balanced.ToStated(b.center)})
	b.program.Passes += least.Passes
	if err != nil {
		return nil, err
	}
	if r.Report, err = oracle.CheckInfeasible(b.balanced.Stated, r.X, r.proof, b.Tol); err != nil || r.Status != problem.Infeasible {
		return nil, err
	}
	r.Conflict = make([]float64, len(b.equations))
	for _, cut := range r.proof.Cuts {
		r.Conflict[cut.M] += cut.Weight
	}
	return r, nil
}

// giveUp reports on the last centre, with the reason why nothing was proven.
func (b *method) giveUp() (*Result, error) {
	escaped := b.length > escape*b.program.Length
	if !escaped && b.monitor.Stopped() == "" {
		if r, err := b.testFeasibility(); r != nil || err != nil {
			return r, err
		}
	}
	copy(b.x, b.center)
	b.refresh()
	r, err := b.check()
	if err != nil || r.Status != "" {
		return r, err
	}
	if r.Status, r.Escaped = b.monitor.Stopped(), escaped; r.Status == "" {
		r.Status = problem.Stalled
	}
	return r, nil
}
