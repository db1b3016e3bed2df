package hinge

import "math"

// Root finds where a non-increasing function of s >= 0 comes down to zero, by
// secants inside a shrinking bracket. The function may stay at zero beyond
// that point, and then the least root is found.
type Root struct {
	// Low and High bracket the root. High may be +Inf.
	Low, High float64
	// AtLow is the function's value at Low, or NaN if that is unknown.
	AtLow float64
	// Slope, if negative, guides the first step. Find updates it.
	Slope float64
	// Tolerance is relative to the root.
	Tolerance float64
}

const (
	maxRootSteps = 200
	largestRoot  = 1e150
)

// Find starts from s and returns the last point at which it called f.
func (r *Root) Find(s float64, f func(float64) float64) float64 {
	last, atLast := r.Low, r.AtLow
	growth, lastMove, moveBefore := 4.0, math.Inf(1), math.Inf(1)
	for range maxRootSteps {
		value := f(s)
		if value > 0 {
			r.Low = s
		} else {
			r.High = s
		}
		if !math.IsNaN(atLast) {
			r.Slope = (value - atLast) / (s - last)
		}
		next := math.NaN()
		switch {
		case r.Slope < 0 && !math.IsInf(r.Slope, -1):
			next = s - value/r.Slope
		case math.IsNaN(atLast):
			next = s * (1 + math.Copysign(0.01, value))
		}
		if value == 0 && f(s*(1-1e3*r.Tolerance)) == 0 {
			next = math.NaN()
		} else if value == 0 {
			f(s)
			return s
		}
		if math.Abs(next-s) <= r.Tolerance*s || r.High-r.Low <= r.Tolerance*s || s >= largestRoot {
			return s
		}
		if !(next > r.Low && next < r.High) || math.Abs(next-s) > moveBefore/2 {
			next, growth = r.split(next, growth), min(growth*growth, 1e20)
		}
		moveBefore, lastMove = lastMove, math.Abs(next-s)
		last, atLast, s = s, value, min(next, largestRoot)
	}
	f(s)
	return s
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
