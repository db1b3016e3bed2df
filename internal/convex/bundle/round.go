package bundle

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

// round solves the subproblem, asks the oracle, and takes the step if the model
// was good enough. It returns an estimate of the checker's error.
func (b *method) round() (estimate float64, err error) {
	steps := b.minimize(0.1*b.precision*b.pull, b.monitor.Alive)
	reached, err := b.query()
	if err != nil {
		return 0, err
	}
	if estimate = b.estimate(); estimate <= b.Tol && (b.ripe == nil || estimate < b.ripeError) {
		b.ripe, b.ripeError = b.proof(), estimate
	}
	before, _ := b.lagrangian()
	movement := b.movement()
	b.prune()
	b.add(b.sample, b.program.Y, 0.1*floats.Distance(b.x, b.center, 2))
	after := b.lagrangianWithNewCuts()

	negligible := 0.01 * b.precision * b.pull * b.length
	if reached && after-before <= 0.5*movement+negligible {
		b.accept(steps)
	} else {
		b.refuse(reached)
	}
	return estimate, nil
}

// query samples the oracle at the trial point or, if the functions grow wildly
// on the way, nearer to the centre. It reports whether it got all the way.
func (b *method) query() (reached bool, err error) {
	const wild, halvings = 1e4, 40
	limit := wild * (b.excess + b.program.YScale() + b.program.Budget)
	copy(b.moved, b.x)
	for try := 0; ; try++ {
		err = b.program.Evaluate(b.sample, b.moved)
		b.excess = b.program.Excess(b.sample)
		if tooFar := errors.Is(err, oracle.ErrOverflow) || (err == nil && b.excess > limit); !tooFar || try == halvings {
			return try == 0, err
		}
		floats.Add(b.moved, b.center)
		floats.Scale(0.5, b.moved)
	}
}

// estimate is the checker's error, as far as the subproblem knows it.
func (b *method) estimate() float64 {
	p := b.program
	gap, total := 0.0, b.excess*float64(len(p.Y))
	b.each(func(_ *equation, k *cut) { gap -= k.weight * k.value })
	if p.Multiplier > 0 {
		gap += b.mu * total
	} else if b.allowance > 0 {
		gap += b.mu * b.allowance
	}
	for i, c := range b.x {
		b.room[i] = b.gradient[i] - (c-b.center[i])/b.tau
	}
	worst := max(math.Abs(gap)/b.length, kernel.Norm(b.room)) / b.pull
	for _, e := range b.envelopes {
		worst = max(worst, e.step*floats.Distance(e.weight, e.center, 2)/(e.MapNorm*b.length))
	}
	if p.Multiplier == 0 {
		worst = max(worst, (b.excess-p.Budget)/p.YScale())
	}
	return worst
}

// lagrangianWithNewCuts leaves the weights as they were: they belong to the trial point.
func (b *method) lagrangianWithNewCuts() float64 {
	mu := b.mu
	b.each(func(_ *equation, k *cut) { k.rate = k.weight })
	b.weigh(0)
	value, _ := b.lagrangian()
	b.each(func(_ *equation, k *cut) { k.weight = k.rate })
	b.mu = mu
	return value
}

// accept moves the centre, and lengthens the steps that gave no trouble.
func (b *method) accept(newtonSteps int) {
	b.recenter()
	if b.nullSteps <= 1 {
		b.reach = min(2*b.reach, mostStep)
	}
	switch {
	case newtonSteps == newtonLimit:
		b.sigma = max(b.sigma/3, leastStep)
	case newtonSteps <= 8 && b.nullSteps <= 2:
		b.sigma *= 3
	}
	b.sigma, b.nullSteps = min(b.sigma, mostStep), 0
	b.setSteps()
}

// refuse keeps the centre, and shortens the step if the model keeps failing.
func (b *method) refuse(reached bool) {
	if b.nullSteps++; !reached || b.nullSteps%5 == 0 {
		b.reach = max(b.reach/4, leastStep)
		b.tau = b.reach * b.length / b.pull
	}
}
