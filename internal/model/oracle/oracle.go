// Package oracle holds equations y_m = f_m(x) whose functions are known only by
// their values and subgradients, and the programs made from them.
package oracle

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Func returns f_m(x) and puts a subgradient in slope, which starts as zeros.
type Func func(slope []float64, m int, x []float64) (float64, error)

// Equations are the measured equations of an oracle, and what is known about x.
// One goroutine may use them at a time.
type Equations struct {
	Func Func
	// Dim is the length of x.
	Dim int
	// Y holds the observations, and Index the oracle's number for each.
	Y     []float64
	Index []int
	// Rows counts the oracle's equations, with those that were not measured.
	Rows int
	// Terms sum to Omega.
	Terms []problem.Term
	// NonNeg repeats what Terms enforce.
	NonNeg bool
	// Passes counts the evaluations of all equations.
	Passes int
	// Threads is the most that the methods use. The oracle itself is called from one.
	Threads int
	// Origin is the sample at 0, and Length the likely length of x. Survey sets them.
	Origin *Sample
	Length float64

	// balanced, if not nil, restates the equations in x / units. Survey sets both.
	balanced *Equations
	units    []float64

	// restated is set where the coordinates hide how much the oracle rounds, so that
	// only the checker can test convexity.
	restated bool

	lent []float64 // the copy of x that the oracle sees
	last *Sample
}

// Sample holds all equations at one point.
type Sample struct {
	X, Values []float64
	// Slopes holds one subgradient a row.
	Slopes []float64
}

// NewSample returns room for a sample.
func (e *Equations) NewSample() *Sample {
	return &Sample{make([]float64, e.Dim), make([]float64, len(e.Y)), make([]float64, len(e.Y)*e.Dim)}
}

// Slope returns the subgradient of equation m.
func (s *Sample) Slope(m int) []float64 { return s.Slopes[m*len(s.X):][:len(s.X)] }

// CopyFrom overwrites s with another sample.
func (s *Sample) CopyFrom(other *Sample) {
	copy(s.X, other.X)
	copy(s.Values, other.Values)
	copy(s.Slopes, other.Slopes)
}

// ErrOverflow matches the error for a value of +Inf or an infinite slope. A
// method that chose the point may try a nearer one.
var ErrOverflow = errors.New("the function must be finite everywhere")

// Evaluate samples every equation at x, and compares each with its last sample
// for a contradiction of convexity.
func (e *Equations) Evaluate(dst *Sample, x []float64) error {
	e.Passes++
	copy(dst.X, x)
	for m := range e.Y {
		var err error
		if dst.Values[m], err = e.call(dst.Slope(m), m, dst.X); err != nil {
			return err
		}
	}
	if e.last == nil {
		e.last = e.NewSample()
	} else if err := e.compare(e.last, dst); err != nil && !e.restated {
		return err
	}
	e.last.CopyFrom(dst)
	return nil
}

func (e *Equations) call(slope []float64, m int, x []float64) (float64, error) {
	if !(kernel.MaxAbs(x) <= math.MaxFloat64) {
		return 0, fault.Inputf("the search left the range of float64: %w", ErrOverflow)
	}
	e.lent = append(e.lent[:0], x...)
	clear(slope)
	value, err := e.Func(slope, e.Index[m], e.lent)
	if err != nil {
		return 0, fmt.Errorf("the oracle failed on equation %d: %w", e.Index[m], err)
	}
	switch steepest := kernel.MaxAbs(slope); {
	case math.IsInf(value, 1):
		return 0, fault.Inputf("the oracle gave equation %d the value +Inf at a point of length %.3g: %w", e.Index[m], kernel.Norm(x), ErrOverflow)
	case math.IsNaN(value) || math.IsInf(value, -1):
		return 0, fault.Inputf("the oracle gave equation %d the value %g at a point of length %.3g: the function must be finite everywhere", e.Index[m], value, kernel.Norm(x))
	case math.IsNaN(steepest) && !e.restated:
		return 0, fault.Inputf("the oracle gave equation %d a subgradient with NaN at a point of length %.3g: at a corner, such as that of a norm at 0, return any one subgradient", e.Index[m], kernel.Norm(x))
	case !(steepest <= math.MaxFloat64): // a change of coordinates turns an overflow into NaN
		return 0, fault.Inputf("the oracle gave equation %d an infinite subgradient at a point of length %.3g: %w", e.Index[m], kernel.Norm(x), ErrOverflow)
	}
	return value, nil
}

func (e *Equations) compare(a, b *Sample) error {
	for m := range e.Y {
		if err := e.checkTangent(m, a.X, a.Values[m], a.Slope(m), b.X, b.Values[m]); err != nil {
			return err
		}
		if err := e.checkTangent(m, b.X, b.Values[m], b.Slope(m), a.X, a.Values[m]); err != nil {
			return err
		}
	}
	return nil
}

// checkTangent demands that f_m lie above its tangent at x, at another point.
func (e *Equations) checkTangent(m int, x []float64, value float64, slope, other []float64, otherValue float64) error {
	// Room for an oracle that rounds, or that takes its slopes by differences.
	const slack = 1e-7
	tangent, size := value, math.Abs(value)+math.Abs(otherValue)+math.Abs(e.Y[m])
	for i, s := range slope {
		tangent += s * (other[i] - x[i])
		size += math.Abs(s) * (math.Abs(other[i]) + math.Abs(x[i]))
	}
	if tangent-otherValue > slack*size {
		return fault.Inputf("equation %d is not convex, or its subgradient is wrong: its tangent at one point reaches %.9g at another, where its value is only %.9g",
			e.Index[m], tangent, otherValue)
	}
	return nil
}

// Excess returns the mean of (f_m(x) - y_m)+.
func (e *Equations) Excess(s *Sample) float64 {
	sum := 0.0
	for m, y := range e.Y {
		sum += max(0, s.Values[m]-y)
	}
	return sum / float64(len(e.Y))
}

// YScale returns the mean of |y|, or 1 if that is 0.
func (e *Equations) YScale() float64 {
	if mean := floats.Norm(e.Y, 1) / float64(len(e.Y)); mean > 0 {
		return mean
	}
	return 1
}

// MeanSlope returns the mean subgradient.
func (e *Equations) MeanSlope(s *Sample) []float64 {
	mean := make([]float64, e.Dim)
	kernel.Accumulate(mean, s.Slopes, slices.Repeat([]float64{1 / float64(len(e.Y))}, len(e.Y)), e.Dim, 1)
	return mean
}

// Omega returns the regulariser's value at x.
func (e *Equations) Omega(x []float64) float64 {
	return (&problem.Equations{Terms: e.Terms}).Omega(x)
}

// Sum adds f over the equations.
func (e *Equations) Sum(f func(m int, y float64) float64) float64 {
	total := 0.0
	for m, y := range e.Y {
		total += f(m, y)
	}
	return total
}

// Count is the number of equations.
func (e *Equations) Count() float64 { return float64(len(e.Y)) }
