package descent

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/objective"
)

// proximal holds the buffers of the accelerated proximal gradient method.
type proximal struct {
	*objective.Evaluator
	prior                     *objective.Prior
	ahead, grad, target, next []float64
	curvature                 float64 // bounds the loss's Hessian, in the prior's metric
}

// Proximal minimises the loss plus Penalty times Omega by accelerated proximal
// gradients, with restarts. It takes two passes an iteration.
func Proximal(m *objective.Model, x []float64, o Options) objective.Outcome {
	o = o.withDefaults(5000)
	s := &proximal{Evaluator: m.NewEvaluator(), prior: m.NewPrior(), ahead: slices.Clone(x)}
	s.grad, s.target, s.next = make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	if math.IsInf(s.prior.Value(x), 1) {
		s.prior.Prox(x, s.ahead, 0)
		copy(s.ahead, x)
	}
	here := s.At(nil, nil, x)
	if s.curvature = here.Pull / (2 * here.Loss); !(s.curvature > 0) {
		s.curvature = 1
	}
	out := objective.Outcome{Loss: here.Total() + m.Penalty*s.prior.Value(x), Converged: o.fits(here)}
	out.Start = out.Loss
	for run, calm := 0.0, 0; !out.Converged && out.Iterations < o.MaxIter && m.Monitor.Tick(o.Stage, here.Relative()); out.Iterations++ {
		there := s.advance()
		objective := there.Total() + m.Penalty*s.prior.Value(s.next)
		if calm++; out.Loss-objective > o.negligible(m, here)*float64(len(x)) {
			calm = 0
		}
		if objective < out.Loss {
			for i, v := range s.next {
				s.ahead[i], x[i] = v+run/(run+3)*(v-x[i]), v
			}
			out.Loss, here, run = objective, there, run+1
		} else {
			copy(s.ahead, x)
			run = 0
		}
		out.Converged = o.fits(here) || calm >= 8
	}
	return out
}

// advance sets next to the proximal gradient step from ahead, and returns its totals.
func (s *proximal) advance() (there objective.Totals) {
	const maxTrials = 60
	from := s.At(s.grad, nil, s.ahead)
	s.curvature *= 0.9
	for range maxTrials {
		for i, scale := range s.prior.Scale {
			s.target[i] = s.ahead[i] - s.grad[i]/(s.curvature*scale)
		}
		s.prior.Prox(s.next, s.target, s.Penalty/s.curvature)
		bound := 1e-13 * from.Loss
		for i, scale := range s.prior.Scale {
			move := s.next[i] - s.ahead[i]
			bound += move * (s.grad[i] + s.curvature*scale*move/2)
		}
		if there = s.At(nil, nil, s.next); there.Above(from) <= bound || !s.Monitor.Alive() {
			break
		}
		s.curvature *= 2
	}
	return there
}
