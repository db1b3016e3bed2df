package hinge

import "math"

// Root finds where a non-increasing function of s >= 0 comes down to zero, by
// secants inside a shrinking bracket. The function may stay at zero beyond
// that point, and then the least root is found.
type Root struct {
	// Low and High bracket the root. High may be +Inf.
	Low, High float64
	// AtLow is the function's value at Low. It may be NaN, for unknown, when Low
	// is 0, and the root is then 0 if the function starts at or below zero.
	AtLow float64
	// Slope, if negative, guides the first step. Find updates it.
	Slope float64
	// Tolerance is relative to the root.
	Tolerance float64
	// Enough is a magnitude below which the function counts as zero.
	Enough float64
	// Steps, if positive, bounds the calls of f.
	Steps int
	// Best is set by Find to its last estimate, at which f has not been called.
	Best float64
}

const (
	maxRootSteps = 200
	largestRoot  = 1e150
)

// Find starts from s and returns the last point at which it called f.
func (r *Root) Find(s float64, f func(float64) float64) float64 {
	last, atLast := r.Low, r.AtLow
	growth, lastMove, moveBefore := 4.0, math.Inf(1), math.Inf(1)
	for step := 0; ; step++ {
		value := f(s)
		r.Best = s
		if value > 0 {
			r.Low = s
		} else {
			r.High = s
		}
		if math.Abs(value) < r.Enough || r.High-r.Low <= r.Tolerance*s || s >= largestRoot || step == maxRootSteps || step+1 == r.Steps {
			return s
		}
		next := r.secant(s, value, last, atLast)
		if value == 0 {
			// Only a step back tells a root from a level stretch beyond one.
			if f(s*(1-max(r.Tolerance, 1e-11))) > 0 {
				f(s)
				return s
			}
			next = math.NaN()
		}
		// A secant through a distant point can be far too steep to trust.
		if near := math.IsNaN(atLast) || math.Abs(s-last) <= s/8; near && math.Abs(next-s) <= r.Tolerance*s {
			r.Best = next
			return s
		}
		if math.Abs(next-s) <= r.Tolerance*s {
			next = s * (1 + math.Copysign(max(r.Tolerance, 1e-15), value))
		}
		if !(next > r.Low && next < r.High) || math.Abs(next-s) > moveBefore/2 {
			if r.Low == 0 && math.IsNaN(r.AtLow) {
				if r.AtLow = f(0); r.AtLow <= 0 {
					r.Best = 0
					return 0
				}
			}
			next, growth = r.split(next, growth), min(growth*growth, 1e20)
		}
		moveBefore, lastMove = lastMove, math.Abs(next-s)
		last, atLast, s = s, value, min(next, largestRoot)
	}
}

// secant returns the next estimate of the root, or NaN if there is none.
func (r *Root) secant(s, value, last, atLast float64) float64 {
	if !math.IsNaN(atLast) {
		r.Slope = (value - atLast) / (s - last)
	}
	switch {
	case r.Slope < 0 && !math.IsInf(r.Slope, -1):
		return s - value/r.Slope
	case math.IsNaN(atLast):
		return s * (1 + math.Copysign(0.01, value))
	}
	return math.NaN()
}

// split halves the bracket, in logs where it is wide, or extends an open one.
func (r *Root) split(secant, growth float64) float64 {
	switch {
	case math.IsInf(r.High, 1) && secant > r.Low:
		return secant + (secant-r.Low)*(growth-1)/3
	case math.IsInf(r.High, 1):
		return r.Low * growth
	case r.Low == 0:
		return r.High / growth
	case r.High > 4*r.Low:
		return math.Sqrt(r.Low) * math.Sqrt(r.High)
	}
	return (r.Low + r.High) / 2
}
