package refine

import (
	"cmp"
	"math"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/link"
)

const (
	leastDamping = 1e-14
	mostDamping  = 1e8
)

// newton holds the buffers of Levenberg and Marquardt's method.
type newton struct {
	*evaluator
	here               Totals
	grad, step, trial  []float64
	trialGrad, scale   []float64
	blocks, gram, chol []float64
	damping            float64
}

// Newton minimises the loss by damped Gauss-Newton steps, for any link and block
// width. It respects Fixed and NonNeg, and ignores the other Terms.
func Newton(m *Model, x []float64, o Options) Outcome {
	o = o.withDefaults(200)
	s := newNewton(m, o)
	s.clamp(x)
	s.here = s.at(s.grad, s.blocks, x)
	out := Outcome{Start: s.here.Total(), Converged: o.fits(s.here)}
	fresh := false // the Gram matrix is that of a point hardly different from x
	for slow := 0; !out.Converged && out.Iterations < o.MaxIter && m.Monitor.Tick(o.Stage, s.here.relative()); out.Iterations++ {
		before := s.here
		if !fresh {
			s.A.Gram(s.gram, s.blocks)
		}
		promised, moved := s.advance(x, o)
		fresh = !fresh && canonical(m) && promised < 1e-5*before.Loss
		if slow++; before.above(s.here) > 100*o.negligible(m, before) {
			slow = 0
		}
		out.Converged = !moved || o.fits(s.here) || slow >= 4 || promised <= o.negligible(m, before)
	}
	out.Loss, out.Fits = s.here.Total(), o.fits(s.here)
	out.Converged = out.Converged && !math.IsInf(out.Loss, 1)
	return out
}

// canonical reports whether the Gauss-Newton matrix is the Hessian, and changes
// smoothly, so that it can serve for two short steps.
func canonical(m *Model) bool {
	g, kind := m.Link, m.Loss.Kind
	return m.Loss.Cap == 0 && (g == link.Exp() && kind == loss.Poisson || g == link.Logistic() && kind == loss.Binomial)
}

func newNewton(m *Model, o Options) *newton {
	n, w := m.A.Len(), m.A.Width()
	s := &newton{evaluator: m.newEvaluator(), damping: cmp.Or(o.Damping, leastDamping)}
	if o.Damping == 0 && m.A.Units() > 1 {
		s.damping = 0.01
	}
	for _, buffer := range []*[]float64{&s.grad, &s.step, &s.trial, &s.trialGrad, &s.scale} {
		*buffer = make([]float64, n)
	}
	s.blocks, s.gram, s.chol = make([]float64, m.A.Rows()*w*w), make([]float64, n*n), make([]float64, n*n)
	return s
}

// advance damps and shortens the step until it lowers the loss. It returns the
// decrease that the first step promised, and whether x moved.
func (s *newton) advance(x []float64, o Options) (promised float64, moved bool) {
	promised = math.Inf(1)
	for ; s.damping < mostDamping && s.Monitor.Alive(); s.damping = max(30*s.damping, 1e-12) {
		if !s.solve(x) {
			continue
		}
		decrease := -kernel.Dot(s.grad, s.step) / 2
		if s.damping < 1 && math.IsInf(promised, 1) {
			promised = decrease
		}
		for length := 1.0; length > 0.05; length /= 4 {
			if gained := s.try(x, length); gained > 0 {
				s.adapt(length, gained/decrease)
				return promised, true
			}
			if decrease <= o.negligible(s.Model, s.here) || s.here.relative() < 1e-13 {
				return promised, false
			}
		}
		s.damping = max(s.damping, 1e-6)
	}
	return promised, !s.Monitor.Alive()
}

func (s *newton) adapt(length, agreement float64) {
	switch {
	case length < 1:
		s.damping = max(4*s.damping, 1e-9)
	case agreement > 0.5:
		s.damping = max(s.damping/10, leastDamping)
	case agreement < 0.2:
		s.damping *= 2
	}
}

// solve sets step to the damped Gauss-Newton step, if the matrix can be factored.
func (s *newton) solve(x []float64) bool {
	n := len(x)
	for i := range n {
		s.scale[i] = 0
		atBound := s.NonNeg && x[i] <= 0 && s.grad[i] > 0
		if d := s.gram[i*n+i]; d > 1e-300 && !s.IsFixed(i) && !atBound {
			s.scale[i] = 1 / math.Sqrt(d)
		}
		for j, entry := range s.gram[i*n:][:i] {
			s.chol[i*n+j] = entry * s.scale[i] * s.scale[j]
		}
		s.chol[i*n+i] = 1 + s.damping
		s.step[i] = -s.grad[i] * s.scale[i]
	}
	if !linalg.Cholesky(s.chol, n, s.A.Threads()) {
		return false
	}
	linalg.CholeskySolve(s.chol, n, s.step)
	for i := range n {
		s.step[i] *= s.scale[i]
	}
	return true
}

// try moves x by a multiple of the step if that lowers the loss, and returns by how much.
func (s *newton) try(x []float64, length float64) float64 {
	copy(s.trial, x)
	kernel.Axpy(s.trial, length, s.step)
	s.clamp(s.trial)
	there := s.at(s.trialGrad, s.blocks, s.trial)
	gained := s.here.above(there)
	if gained > 0 {
		copy(x, s.trial)
		s.here, s.grad, s.trialGrad = there, s.trialGrad, s.grad
	}
	return gained
}

func (s *newton) clamp(x []float64) {
	if s.NonNeg {
		for i, v := range x {
			x[i] = max(v, 0)
		}
	}
}
