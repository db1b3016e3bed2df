package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// newton is the Stepper of a Model.
type newton struct {
	*objective.Evaluator
	Options
	bounds
	x                  []float64
	here               objective.Totals
	grad, step, trial  []float64
	trialGrad, scale   []float64
	blocks, gram, chol []float64
	damping            Damping
}

// Newton minimises the loss by damped Gauss-Newton steps, for any link and block
// width. It respects Fixed and the constraints among the Terms, and ignores their costs.
func Newton(m *objective.Model, x []float64, o Options) objective.Outcome {
	s := newNewton(m, x, o.withDefaults(200))
	s.confine(x)
	s.here = s.At(s.grad, s.blocks, x)
	out := objective.Outcome{Start: s.here.Total()}
	if s.run(&out); out.Converged && out.Iterations > 0 {
		s.refine()
	}
	out.Loss, out.Fits = s.here.Total(), s.fits(s.here)
	out.Converged = out.Converged && !math.IsInf(out.Loss, 1)
	return out
}

func newNewton(m *objective.Model, x []float64, o Options) *newton {
	n, w := m.A.Len(), m.A.Width()
	s := &newton{Evaluator: m.NewEvaluator(), Options: o, bounds: newBounds(m), x: x, damping: Slight}
	if m.A.Units() > 1 {
		s.damping = Wary
	}
	for _, buffer := range []*[]float64{&s.grad, &s.step, &s.trial, &s.trialGrad, &s.scale} {
		*buffer = make([]float64, n)
	}
	s.blocks, s.gram, s.chol = pages.Make[float64](m.A.Rows()*w*w), make([]float64, n*n), make([]float64, n*n)
	return s
}

const (
	// A descent ends after slowSteps steps that each gain less than slowGain negligible ones.
	slowSteps, slowGain = 4, 100
	// A Hessian serves for one more step after one that promised less than this share of the loss.
	shortStep = 1e-5
)

// run steps until the loss has settled, and counts the steps in out.
func (s *newton) run(out *objective.Outcome) {
	var step Step
	// An exact Hessian changes smoothly, unless a cap switches rows on and off.
	smooth, reused := s.Loss.Cap == 0 && s.Loss.Kind == s.NaturalNoise(), false
	out.Converged = s.fits(s.here)
	for slow := 0; !out.Converged && out.Iterations < s.MaxIter && s.Monitor.Tick(s.Stage, s.here.Relative()); out.Iterations++ {
		before := s.here
		if !reused {
			s.Hessian(s.gram, s.blocks)
		}
		step = s.damping.Advance(s, s.Monitor.Alive)
		reused = !reused && smooth && step.Promised < shortStep*before.Loss
		if slow++; before.Above(s.here) > slowGain*s.negligible(s.Model, before) {
			slow = 0
		}
		settled := !step.Moved || slow >= slowSteps || step.Promised <= s.negligible(s.Model, before)
		if s.becomeExact(settled, out.Iterations) {
			s.here, s.damping, settled, slow = s.At(s.grad, s.blocks, s.x), Slight, false, 0
		}
		out.Converged = s.fits(s.here) || settled && s.Monitor.Stopped() == ""
	}
	if out.Converged && !s.fits(s.here) && !s.IsLinear() && s.IsConvexUnder(s.Loss.Kind) {
		s.leap(out, step)
	}
}

// leap tests whether a descent has settled only because one far row holds it back.
// Such a row's curvature dwarfs the others' while its own loss is already nothing,
// and fades along the step, which therefore gains more than it promised.
func (s *newton) leap(out *objective.Outcome, last Step) {
	// A step on an exponential tail gains 1.26 times its promise, and moves z by 1.
	const fading, length = 1.2, 256
	x, here := slices.Clone(s.x), s.here
	if last.Agreement < fading || last.Agreement > 2*fading || s.Try(length) <= 0 {
		return
	}
	s.Hessian(s.gram, s.blocks)
	if s.damping.Advance(s, s.Monitor.Alive); here.Above(s.here) > slowGain*s.negligible(s.Model, here) {
		out.Iterations++
		s.run(out)
		return
	}
	// The loss has no minimum this way, which the verdict sees best from the nearer point.
	copy(s.x, x)
	s.here = here
}

// Solve implements Stepper.
func (s *newton) Solve(damping float64) (promised float64, ok bool) {
	n, held := len(s.x), s.held(s.x, s.grad)
	for i := range n {
		s.scale[i] = 0
		if d := s.gram[i*n+i]; d > 1e-300 && !s.IsFixed(i) && !held[i] {
			s.scale[i] = 1 / math.Sqrt(d)
		}
		for j, entry := range s.gram[i*n:][:i] {
			s.chol[i*n+j] = entry * s.scale[i] * s.scale[j]
		}
		s.chol[i*n+i] = 1 + damping
		s.step[i] = -s.grad[i] * s.scale[i]
	}
	if !s.A.Cholesky(s.chol, n) {
		return 0, false
	}
	if !s.exact {
		linalg.CholeskySolve(s.chol, n, s.step)
	} else if err := solveInOrthant(s.Monitor.Context(), s.chol, s.step, s.x, s.scale, s.Exempt()); err != nil {
		return 0, false
	}
	floats.Mul(s.step, s.scale)
	return -kernel.Dot(s.grad, s.step) / 2, true
}

// Try implements Stepper.
func (s *newton) Try(length float64) float64 {
	s.confine(floats.AddScaledTo(s.trial, s.x, length, s.step))
	there := s.At(s.trialGrad, s.blocks, s.trial)
	gained := s.here.Above(there)
	if gained > 0 {
		copy(s.x, s.trial)
		s.here, s.grad, s.trialGrad = there, s.trialGrad, s.grad
	}
	return gained
}

// Spent implements Stepper.
func (s *newton) Spent(promised float64) bool {
	const rounding = 1e-13
	return promised <= s.negligible(s.Model, s.here) || s.here.Relative() < rounding
}

// Robust takes Gauss-Newton steps on Cauchy's loss, for as long as they gain and
// width, which is asked before each, gives a positive one.
func Robust(m *objective.Model, x []float64, width func() float64) {
	m = m.With(loss.Loss{Kind: loss.Gaussian, Rounding: 1})
	s := newNewton(m, x, Options{}.withDefaults(0))
	s.damping = Wary
	s.confine(x)
	for moved := true; moved; {
		if m.Loss.Rounding = width(); !(m.Loss.Rounding > 0) {
			return
		}
		s.here = s.At(s.grad, s.blocks, x)
		s.Hessian(s.gram, s.blocks)
		moved = s.damping.Advance(s, m.Monitor.Alive).Moved
	}
}
