package link

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// splitting finds the prox of a sum from those of its terms, by the method of
// multipliers. Each term keeps a slope u. Newton's method minimises
//
//	|z - v|^2 / 2t + sum of each term's Moreau envelope at z + smoothing u,
//
// and the envelopes' gradients are the next slopes. A smooth term stands in for
// its own envelope, so a sum of those needs only Newton's method.
type splitting struct {
	*sum
	smoothing float64
	// gap is the furthest that a term's prox lies from z, and size the largest argument of one.
	gap, size float64

	z, from, direction, gradient []float64
	centre, shifted, nudged      []float64
	slopes, next, proxes         []float64 // a block for each term
	hessian, jacobian            []float64
	// curvature is the Hessian of the smooth terms.
	curvature []float64
}

const (
	maxMultiplierSteps = 40
	maxLineSteps       = 60
)

func (s *splitting) init(g *sum, width int) {
	s.sum = g
	for _, vector := range []*[]float64{&s.z, &s.from, &s.direction, &s.gradient, &s.centre, &s.shifted, &s.nudged} {
		*vector = make([]float64, width)
	}
	for _, blocks := range []*[]float64{&s.slopes, &s.next, &s.proxes} {
		*blocks = make([]float64, width*len(g.terms))
	}
	for _, square := range []*[]float64{&s.hessian, &s.jacobian, &s.curvature} {
		*square = make([]float64, width*width)
	}
}

func (s *splitting) block(blocks []float64, t int) []float64 { return blocks[t*len(s.z):][:len(s.z)] }
func (s *splitting) slope(t int) []float64                   { return s.block(s.slopes, t) }

// miss is the distance from the total of the terms' slopes to the given one.
func (s *splitting) miss(total []float64) float64 {
	copy(s.shifted, total)
	for t := range s.terms {
		kernel.Axpy(s.shifted, -1, s.slope(t))
	}
	return kernel.MaxAbs(s.shifted)
}

// start applies the terms' proxes in turn, which is exact if they touch different units.
func (s *splitting) start(v []float64, t float64) {
	copy(s.z, v)
	for i, term := range s.terms {
		copy(s.from, s.z)
		term.Prox(s.z, s.from, t*s.weights[i])
		for k, c := range s.z {
			s.slope(i)[k] = (s.from[k] - c) / t
		}
	}
}

func (s *splitting) solve(v []float64, t float64) {
	before := math.Inf(1)
	s.smoothing = t / 300
	for range maxMultiplierSteps {
		settled := s.minimise(v, t)
		copy(s.slopes, s.next)
		if settled && s.gap <= 10*rounding*max(s.size, s.smoothing*kernel.MaxAbs(v)/t) {
			return
		}
		if s.gap > before/10 && s.gap > 1e3*rounding*s.size {
			s.smoothing /= 10
		}
		before = s.gap
	}
}

// minimise takes Newton steps until the gradient is rounding error, which it
// reports, or small beside the coming change in the slopes.
func (s *splitting) minimise(v []float64, t float64) (settled bool) {
	s.differentiate(v, t)
	for step := range maxNewtonSteps {
		steepness := kernel.MaxAbs(s.gradient)
		if steepness <= rounding*(s.size*(1/s.smoothing+kernel.MaxAbs(s.curvature))+kernel.MaxAbs(v)/t) {
			return true
		}
		if step > 0 && steepness*t <= s.gap/10 {
			return false
		}
		s.newtonDirection(t)
		s.lineSearch(v, t)
	}
	return true
}

// differentiate sets the gradient at z, and each term's prox and next slope.
func (s *splitting) differentiate(v []float64, t float64) {
	s.gap, s.size = 0, kernel.MaxAbs(s.z)
	clear(s.curvature)
	for k, c := range s.z {
		s.gradient[k] = (c - v[k]) / t
	}
	for i, term := range s.terms {
		prox, next := s.block(s.proxes, i), s.block(s.next, i)
		if smooth := s.smooth[i]; smooth != nil {
			smooth.Expand(next, s.jacobian, s.z)
			setScaled(next, next, s.weights[i])
			kernel.Axpy(s.gradient, 1, next)
			kernel.Axpy(s.curvature, s.weights[i], s.jacobian)
			continue
		}
		term.Prox(prox, s.shift(i), s.smoothing*s.weights[i])
		for k, c := range s.shifted {
			next[k] = (c - prox[k]) / s.smoothing
			s.gradient[k] += next[k]
			s.gap, s.size = max(s.gap, math.Abs(s.z[k]-prox[k])), max(s.size, math.Abs(c))
		}
	}
}

func (s *splitting) shift(term int) []float64 {
	for k, u := range s.slope(term) {
		s.shifted[k] = s.z[k] + s.smoothing*u
	}
	return s.shifted
}

// newtonDirection sets the direction that would take the gradient to 0.
func (s *splitting) newtonDirection(t float64) {
	width, envelopes := len(s.z), 0.0
	setScaled(s.hessian, s.curvature, s.smoothing)
	for i := range s.terms {
		if s.smooth[i] == nil {
			s.proxJacobian(i)
			kernel.Axpy(s.hessian, -1, s.jacobian)
			envelopes++
		}
	}
	for k := range width {
		s.hessian[k*width+k] += envelopes + max(s.smoothing/t, 10*rounding)
	}
	setScaled(s.direction, s.gradient, -s.smoothing)
	// Differences can spoil a nearly singular Hessian, and then a ridge mends it.
	for ridge := 0.0; ridge < 1e3; ridge = max(100*ridge, 1e-9) {
		copy(s.jacobian, s.hessian)
		for k := range width {
			s.jacobian[k*width+k] += ridge
		}
		if linalg.Cholesky(s.jacobian, width, 1) {
			linalg.CholeskySolve(s.jacobian, width, s.direction)
			return
		}
	}
}

func (s *splitting) proxJacobian(i int) {
	prox, at, t := s.block(s.proxes, i), s.shift(i), s.smoothing*s.weights[i]
	if term, ok := s.terms[i].(differentiable); ok {
		term.ProxJacobian(s.jacobian, prox, at, t)
		return
	}
	step := 1e-8*s.size + math.SmallestNonzeroFloat64
	for k := range at {
		copy(s.nudged, at)
		s.nudged[k] += step
		row := s.block(s.jacobian, k)
		s.terms[i].Prox(row, s.nudged, t)
		for j := range row {
			row[j] = (row[j] - prox[j]) / (s.nudged[k] - at[k])
		}
	}
}

// lineSearch moves z to where the slope along the direction has nearly vanished.
// That slope only grows, so secants and halvings can take turns on a bracket.
func (s *splitting) lineSearch(v []float64, t float64) {
	copy(s.from, s.z)
	first := kernel.Dot(s.gradient, s.direction)
	low, high, atLow, atHigh, length := 0.0, 1.0, first, 0.0, 1.0
	for step := range maxLineSteps {
		copy(s.z, s.from)
		kernel.Axpy(s.z, length, s.direction)
		s.differentiate(v, t)
		slope := kernel.Dot(s.gradient, s.direction)
		if math.Abs(slope) <= -first/4 || (step == 0 && slope < 0) || !(first < 0) {
			return
		}
		if slope < 0 {
			low, atLow = length, slope
		} else {
			high, atHigh = length, slope
		}
		if length = low - atLow*(high-low)/(atHigh-atLow); step%2 == 1 || !(length > low && length < high) {
			length = (low + high) / 2
		}
	}
}

// descent returns the rate at which the sum at the prox falls as t grows. It is
// approximate at a kink, whose curvature the envelopes make finite.
func (s *splitting) descent(v []float64, t float64) float64 {
	for k, c := range s.z {
		s.gradient[k] = (v[k] - c) / t
	}
	s.newtonDirection(t)
	return -kernel.Dot(s.gradient, s.direction) / t
}
