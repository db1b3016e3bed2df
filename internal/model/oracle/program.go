package oracle

import (
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Program is problem.Program for an oracle.
type Program struct {
	*Equations
	Anchor     []float64
	Budget     float64
	Multiplier float64
}

// Cut is the tangent of equation M at a point, with its multiplier.
type Cut struct {
	M      int
	At     []float64
	Weight float64
}

// Proof is the evidence that X solves a program. The checker trusts none of it:
// it asks the oracle for each tangent again.
type Proof struct {
	X    []float64
	Cuts []Cut
	// Terms holds the multiplier of each term of the regulariser.
	Terms [][]float64
}

// LeastExcess returns the program whose optimum is minus the smallest budget
// that p could meet.
func (p *Program) LeastExcess() *Program {
	e := *p.Equations
	e.Terms, e.Passes = problem.Constraints(p.Terms, p.Dim), 0
	return &Program{Equations: &e, Anchor: make([]float64, p.Dim), Multiplier: 1 / float64(len(p.Y))}
}

// Tangent returns a cut's value at its point, and sets its slope. It holds the
// tangent against another sample, for a contradiction of convexity.
func (e *Equations) Tangent(slope []float64, cut Cut, other *Sample) (float64, error) {
	value, err := e.call(slope, cut.M, cut.At)
	if err != nil {
		return 0, err
	}
	return value, e.checkTangent(cut.M, cut.At, value, slope, other.X, other.Values[cut.M])
}

// Scaled returns the equations, each multiplied by the factor at the oracle's number for it.
func (e *Equations) Scaled(factors []float64) (*Equations, error) {
	scaled := &Equations{Dim: e.Dim, Index: e.Index, Rows: e.Rows, Terms: e.Terms, NonNeg: e.NonNeg, Passes: e.Passes, Threads: e.Threads}
	for m, y := range e.Y {
		scaled.Y = append(scaled.Y, factors[e.Index[m]]*y)
	}
	scaled.Func = func(slope []float64, m int, x []float64) (float64, error) {
		value, err := e.Func(slope, m, x)
		kernel.Scale(slope, factors[m])
		return factors[m] * value, err
	}
	return scaled, scaled.Survey()
}
