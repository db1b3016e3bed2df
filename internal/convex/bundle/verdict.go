package bundle

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/convex/solver"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// The checker may refuse mostRefusals points, each asked to be refusalShare as far off as the last.
	mostRefusals, refusalShare = 4, 0.03
	// Probes lie probeReach of the likely length from the point, and take at most mostProbed reals.
	probeReach, mostProbed = 1e-2, 1 << 25
)

// Prove runs until the checker accepts an answer, a limit is met, or progress ends.
// Where the slopes are ill-conditioned it first tries coordinates in which they are not.
func Prove(m *monitor.Monitor, p *oracle.Program, settings Settings) (*Result, error) {
	conditioned, err := p.Condition()
	if err != nil {
		return nil, err
	}
	var first *Result
	if conditioned != nil {
		if first, err = prove(m, conditioned, settings); err != nil || first.Status != problem.Stalled {
			return first, err
		}
	}
	second, err := prove(m, p.Balance(), settings)
	if err == nil && first != nil && second.Status == problem.Stalled && first.Error < second.Error {
		return first, nil
	}
	return second, err
}

func prove(m *monitor.Monitor, balanced *oracle.Balanced, settings Settings) (*Result, error) {
	defer balanced.Close()
	b, err := start(m, balanced, settings)
	if err != nil {
		return nil, err
	}
	r, err := b.runToProof()
	if !errors.Is(err, oracle.ErrOverflow) {
		return r, err
	}
	// The iterates ran so far that their rounding overflows, which is no fault of the oracle's.
	origin := &oracle.Proof{X: make([]float64, len(b.x))}
	for _, term := range balanced.Stated.Terms {
		origin.Terms = append(origin.Terms, make([]float64, term.Len(len(b.x))))
	}
	if r, err = b.judge(origin, settings.Tol); err == nil && r.Status == "" {
		r.Status, r.Escaped = cmp.Or(m.Stopped(), problem.Stalled), b.escaped()
	}
	return r, err
}

func (b *method) runToProof() (*Result, error) {
	for tol, refusals := b.Tol, 1; ; refusals++ {
		if r, err := b.run(); r != nil || err != nil {
			return r, err
		}
		ripe := b.ripe != nil
		r, err := b.judge(b.best(), tol)
		if err != nil || r.Status != "" {
			return r, err
		}
		if !ripe || refusals == mostRefusals || b.monitor.Stopped() != "" {
			return b.giveUp(r)
		}
		b.tighten(tol / r.Error)
	}
}

// tighten asks for a better point than the ripe one.
func (b *method) tighten(share float64) {
	b.Tol, b.ripe = max(min(refusalShare, share)*b.ripeError, finest), nil
	b.precision = max(aim*b.Tol, finest)
}

// proof returns the trial point and its multipliers, for the stated program.
func (b *method) proof() *oracle.Proof {
	proof := oracle.Proof{X: b.x}
	for m, eq := range b.equations {
		for _, k := range eq.cuts {
			proof.Cuts = append(proof.Cuts, oracle.Cut{M: m, At: k.at, Weight: k.weight})
		}
	}
	var near []float64
	for j, e := range b.envelopes {
		if proof.Terms = append(proof.Terms, slices.Clone(e.weight)); j == 0 {
			near = e.near
		}
	}
	proof = b.balanced.Restate(proof, near)
	return &proof
}

// best returns the ripe point or, failing that, the last centre.
func (b *method) best() *oracle.Proof {
	if b.ripe != nil {
		return b.ripe
	}
	copy(b.x, b.center)
	b.refresh()
	return b.proof()
}

// judge has the checker look at a point. If it is within the tolerance the multipliers
// are mended, first on the cuts at hand, and then with more from all around.
func (b *method) judge(proof *oracle.Proof, tol float64) (*Result, error) {
	r := &Result{X: proof.X}
	err := b.withProbes(proof, tol, func(t *cert.Tangents) (done bool) {
		if r.Report = t.Optimal(t.Certificate); r.Status != "" || !(r.Error <= tol) {
			return true
		}
		mended := t.Excused(solver.Mend(b.monitor, t.Lifted(t.Checker), t.Certificate))
		if r.Bound = mended.Bound; mended.Status != "" {
			r.Report = mended
		}
		return r.Status != ""
	})
	return r, err
}

// withProbes calls try with the proof's tangents and, unless that is done, with more.
// A few cuts of a curved function seldom add up to the anchor exactly, but ones that
// surround the point do.
func (b *method) withProbes(proof *oracle.Proof, tol float64, try func(*cert.Tangents) (done bool)) error {
	t, err := cert.NewTangents(b.balanced.Stated, *proof, tol)
	if err != nil || try(t) {
		return err
	}
	var bearing []int
	for m, weight := range t.Conflict(t.Certificate) {
		if weight > 0 {
			bearing = append(bearing, m)
		}
	}
	n, probed := len(proof.X), *proof
	if 2*n*n*len(bearing) > mostProbed || !b.monitor.Alive() {
		return nil
	}
	probed.Cuts = slices.Clone(proof.Cuts)
	for i := range 2 * n {
		at := b.balanced.FromStated(proof.X)
		at[i/2] += float64(1-i%2*2) * probeReach * b.length
		at = b.balanced.ToStated(at)
		for _, m := range bearing {
			probed.Cuts = append(probed.Cuts, oracle.Cut{M: m, At: at})
		}
	}
	if t, err = cert.NewTangents(b.balanced.Stated, probed, tol); err == nil {
		try(t)
	} else if !errors.Is(err, oracle.ErrOverflow) {
		return err
	}
	return nil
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
	balanced := b.balanced.LeastExcess()
	defer balanced.Close()
	settings := Settings{Stage: "feasibility", Tol: 1e-2 * b.monitor.Tol, Start: b.balanced.ToStated(b.center)}
	if b.escaped() {
		settings.Start = nil
	}
	least, err := start(b.monitor, balanced, settings)
	if err == nil {
		_, err = least.run()
	}
	if err != nil {
		return nil, err
	}
	proof := least.best()
	r := &Result{X: proof.X}
	// The constraints lead the terms.
	for _, term := range b.balanced.Stated.Terms[len(proof.Terms):] {
		proof.Terms = append(proof.Terms, make([]float64, term.Len(len(proof.X))))
	}
	err = least.withProbes(proof, b.monitor.Tol, func(t *cert.Tangents) (done bool) {
		k, c := t.LeastExcess(), t.Certificate
		c.Terms = c.Terms[:len(balanced.Terms)]
		r.Report = k.Describe(c.X)
		if _, promising := k.Infeasible(c, t.Program()); !promising {
			return true
		}
		c = solver.Mend(b.monitor, t.Lifted(k), c)
		r.Status, _ = k.Infeasible(c, t.Program())
		r.Conflict = k.Conflict(c)
		return r.Status != ""
	})
	if err != nil || r.Status == "" {
		return nil, err
	}
	r.Objective, r.Bound = math.NaN(), math.Inf(-1)
	if b.balanced.ScalesRows() {
		err = b.lowerExcess(r, settings)
	}
	return r, err
}

// lowerExcess moves an infeasible result to the least excess of the equations as they were stated.
func (b *method) lowerExcess(r *Result, settings Settings) error {
	stated := b.balanced.Stated
	least, at := stated.LeastExcess(), stated.NewSample()
	settings.Start = r.X
	lowest, err := Solve(b.monitor, least, settings)
	if stated.Passes += least.Passes; err == nil {
		err = stated.Evaluate(at, lowest.X)
	}
	if err == nil && stated.Excess(at) < r.Excess {
		r.X, r.Excess = lowest.X, stated.Excess(at)
	}
	return err
}

// giveUp adds to a report the reason why nothing was proven.
func (b *method) giveUp(r *Result) (*Result, error) {
	if r.Escaped = b.escaped(); b.monitor.Stopped() == "" {
		if r, err := b.testFeasibility(); r != nil || err != nil {
			return r, err
		}
	}
	if r.Status = b.monitor.Stopped(); r.Status == "" {
		r.Status = problem.Stalled
	}
	return r, nil
}
