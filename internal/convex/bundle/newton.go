package bundle

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// subproblem is the augmented Lagrangian of the model,
//
//	-<a, x> + model(x) + envelopes(x) + |x - center|^2 / (2 tau),
//
// which is smooth and strongly convex.
type subproblem struct {
	model
	envelopes []*envelope
	anchor    []float64
	x, center []float64
	tau       float64
	threads   int

	gradient, direction, room, moved []float64
	hessian, factor, rows            []float64
}

// newtonLimit is the most steps spent on one model.
const newtonLimit = 40

// minimize moves x until the gradient is small beside the step from the centre,
// or below floor. It returns the number of Newton steps.
func (s *subproblem) minimize(floor float64, alive func() bool) int {
	for steps := 0; ; steps++ {
		s.refresh()
		if size := kernel.Norm(s.gradient); size <= floor || square(size) <= 0.02*s.movement()/s.tau {
			return steps
		}
		if steps == newtonLimit || !alive() || !s.findDirection() {
			return newtonLimit
		}
		kernel.Axpy(s.x, s.searchLine(), s.direction)
	}
}

// refresh sets the weights and the gradient at x.
func (s *subproblem) refresh() {
	s.each(func(_ *equation, k *cut) { k.value = kernel.Dot(k.slope, s.x) + k.offset })
	s.weigh(0)
	s.smoothGradient(s.gradient, s.x)
	s.each(func(_ *equation, k *cut) {
		if k.weight > 0 {
			kernel.Axpy(s.gradient, k.weight, k.slope)
		}
	})
}

// smoothGradient sets dst to the gradient of all but the model.
func (s *subproblem) smoothGradient(dst, x []float64) {
	for i, c := range x {
		dst[i] = (c-s.center[i])/s.tau - s.anchor[i]
	}
	for _, e := range s.envelopes {
		kernel.Axpy(dst, 1, e.weigh(x))
	}
}

// movement is half the squared distance of the trial point and its multipliers
// from the centre, in the metric of their steps.
func (s *subproblem) movement() float64 {
	_, sum := s.lagrangian()
	for _, e := range s.envelopes {
		sum += e.movement()
	}
	return sum + square(floats.Distance(s.x, s.center, 2))/(2*s.tau)
}

func (s *subproblem) findDirection() bool {
	n := len(s.x)
	clear(s.hessian)
	if s.rows = s.curvatureRows(s.rows[:0], s.room, s.moved); len(s.rows) > 0 {
		linalg.Syrk(linalg.ByRows(s.hessian, n, n), 1, linalg.ByRows(s.rows, len(s.rows)/n, n).T(), s.threads)
	}
	for _, e := range s.envelopes {
		e.addCurvature(s.hessian, s.x, s.room, s.moved)
	}
	// Rounding, or a differenced prox, can leave the matrix indefinite.
	for lift := 1e-15; lift < 1e3; lift *= 100 {
		copy(s.factor, s.hessian)
		for i := range n {
			s.factor[i*n+i] += 1/s.tau + lift*math.Abs(s.hessian[i*n+i])
		}
		if linalg.Cholesky(s.factor, n, s.threads) {
			floats.ScaleTo(s.direction, -1, s.gradient)
			linalg.CholeskySolve(s.factor, n, s.direction)
			return true
		}
	}
	return false
}

// searchLine returns a step along the direction at which the derivative has
// nearly vanished. Derivatives, unlike values, stay accurate near the optimum.
func (s *subproblem) searchLine() float64 {
	s.each(func(_ *equation, k *cut) { k.rate = kernel.Dot(k.slope, s.direction) })
	start := kernel.Dot(s.gradient, s.direction)
	low, atLow, high, atHigh := 0.0, start, 1.0, s.derivative(1)
	if atHigh <= -1e-3*start {
		return 1
	}
	for try := range 60 {
		t := low + (high-low)*atLow/(atLow-atHigh)
		if try%2 == 1 { // the secant alone creeps along a flat piece
			t = max(math.Sqrt(low*high), low+(high-low)/16)
		}
		switch at := s.derivative(t); {
		case math.Abs(at) <= -0.05*start:
			return t
		case at < 0:
			low, atLow = t, at
		default:
			high, atHigh = t, at
		}
	}
	return low
}

func (s *subproblem) derivative(t float64) float64 {
	s.weigh(t)
	s.smoothGradient(s.room, floats.AddScaledTo(s.moved, s.x, t, s.direction))
	sum := kernel.Dot(s.room, s.direction)
	s.each(func(_ *equation, k *cut) { sum += k.weight * k.rate })
	return sum
}

// recenter takes a serious step.
func (s *subproblem) recenter() {
	copy(s.center, s.x)
	s.each(func(_ *equation, k *cut) { k.center = k.weight })
	s.muCenter = s.mu
	for _, e := range s.envelopes {
		copy(e.center, e.weight)
	}
}
