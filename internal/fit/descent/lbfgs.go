package descent

import (
	"math"

	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// lbfgs holds the last few steps and the changes of gradient that they brought.
type lbfgs struct {
	*objective.Evaluator
	metric         *objective.Metric
	here           objective.Totals
	grad, trial    []float64
	steps, changes [][]float64 // oldest first; the one after the last kept is scratch
	inner, mix     []float64
	kept           int
	gain           float64 // the first guess at the inverse Hessian is gain times the metric's
	// sketch, unless nil, makes the metric, and curvature is its own.
	sketch    *sketch
	curvature []float64
	// promised is what the last whole step would have gained on a quadratic.
	promised float64
}

// LBFGS minimises the loss with about one pass an iteration. It respects Fixed,
// and ignores Terms.
func LBFGS(m *objective.Model, x []float64, o Options) objective.Outcome {
	return newLBFGS(m, o.Metric).run(x, o)
}

// sketched is LBFGS in the metric of a sketch.
func sketched(m *objective.Model, x []float64, o Options) objective.Outcome {
	sample := newSketch(m)
	s := newLBFGS(m, objective.Preconditioner(sample.invert))
	s.sketch, s.curvature = sample, sample.curvature
	return s.run(x, o)
}

func (s *lbfgs) run(x []float64, o Options) objective.Outcome {
	m := s.Model
	o = o.withDefaults(3000)
	s.here = s.At(s.grad, s.curvature, x)
	if s.kept == 0 {
		s.gain = s.firstGain()
	}
	out := objective.Outcome{Start: s.here.Total(), Converged: o.fits(s.here)}
	for calm := 0; !out.Converged && out.Iterations < o.MaxIter && m.Monitor.Tick(o.Stage, s.here.Relative()); out.Iterations++ {
		if s.sketch != nil && s.sketch.renew() {
			s.kept, s.gain = 0, 1
		}
		before, remembered := s.here, s.kept > 0
		if !s.advance(x) {
			s.kept = 0
			out.Converged = !remembered
			continue
		}
		if calm++; before.Above(s.here) > o.negligible(m, before)*math.Sqrt(float64(len(x))) {
			calm = 0
		}
		// Only a metric near the Hessian knows how much is left to gain. Its last step leaves
		// more of that than Newton's would, so it goes one step further.
		const oneStep = 10
		settled := s.sketch != nil && s.promised <= o.negligible(m, before)/oneStep
		out.Converged = o.fits(s.here) || calm >= 3 && s.sketch == nil || settled
	}
	out.Loss, out.Fits = s.here.Total(), o.fits(s.here)
	out.Converged = out.Converged && !math.IsInf(out.Loss, 1)
	return out
}

func newLBFGS(m *objective.Model, metric *objective.Metric) *lbfgs {
	n, memory := m.A.Len(), 10
	if n > 1<<16 {
		memory = 2 // beyond this the vectors cost more than the passes that they save
	}
	if metric == nil {
		metric = m.Diagonal(m.RidgeDiagonal())
	}
	s := &lbfgs{Evaluator: m.NewEvaluator(), metric: metric, grad: make([]float64, n), trial: make([]float64, n)}
	s.inner, s.mix = make([]float64, memory+1), make([]float64, memory+1)
	for range memory + 1 {
		s.steps, s.changes = append(s.steps, make([]float64, n)), append(s.changes, make([]float64, n))
	}
	return s
}

// firstGain is the inverse of the loss's typical curvature in z.
func (s *lbfgs) firstGain() float64 {
	if gain := 2 * s.here.Loss / s.here.Pull; gain > 0 && !math.IsInf(gain, 1) {
		return gain
	}
	return 1
}

// direction sets dst to the quasi-Newton step, by the two-loop recursion.
func (s *lbfgs) direction(dst []float64) {
	copy(dst, s.grad)
	for k := s.kept - 1; k >= 0; k-- {
		s.mix[k] = kernel.Dot(s.steps[k], dst) / s.inner[k]
		kernel.Axpy(dst, -s.mix[k], s.changes[k])
	}
	s.metric.Precondition(dst, dst)
	kernel.Scale(dst, -s.gain)
	for k := range s.kept {
		kernel.Axpy(dst, -s.mix[k]-kernel.Dot(s.changes[k], dst)/s.inner[k], s.steps[k])
	}
}

// advance takes one step, shortened until it lowers the loss, if there is one.
func (s *lbfgs) advance(x []float64) bool {
	const sufficient, maxTrials = 1e-4, 12
	step, next := s.steps[s.kept], s.changes[s.kept]
	s.direction(step)
	slope := kernel.Dot(s.grad, step)
	if !(slope < 0) {
		return false
	}
	trial := s.trial
	s.promised = -slope / 2
	for range maxTrials {
		copy(trial, x)
		kernel.Axpy(trial, 1, step)
		there := s.At(next, s.curvature, trial)
		if there.Above(s.here) < sufficient*slope {
			copy(x, trial)
			s.here = there
			s.remember()
			return true
		}
		if s.here.Relative() < 1e-14 || -slope < 1e-15*s.here.Loss {
			break
		}
		shorten := min(max(-slope/2/(there.Above(s.here)-slope), 0.05), 0.6)
		kernel.Scale(step, shorten)
		slope *= shorten
	}
	return false
}

// remember turns the new gradient, which sits in the scratch pair, into a change of gradient.
func (s *lbfgs) remember() {
	k := s.kept
	s.grad, s.changes[k] = s.changes[k], s.grad
	change, smoothed := s.changes[k], s.trial
	for i, g := range s.grad {
		change[i] = g - change[i]
	}
	if s.inner[k] = kernel.Dot(s.steps[k], change); !(s.inner[k] > 0) {
		return
	}
	s.metric.Precondition(smoothed, change)
	s.gain = s.inner[k] / kernel.Dot(change, smoothed)
	if s.kept++; s.kept == len(s.steps) {
		rotate(s.steps)
		rotate(s.changes)
		rotate(s.inner)
		s.kept--
	}
}

func rotate[T any](v []T) {
	first := v[0]
	v[copy(v, v[1:])] = first
}
