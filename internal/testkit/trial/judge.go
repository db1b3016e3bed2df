package trial

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
)

// Case is a program with what its construction tells about it.
type Case struct {
	Program
	// Want is the true status, or empty if that is unknown.
	Want anchored.Status
	// Optimum is NaN if it is unknown.
	Optimum float64
	// Feasible is a point that keeps to the budget, or nil.
	Feasible []float64
	// WellScaled is set unless the units are extreme or differ greatly.
	WellScaled bool
	// Plain is the well-conditioned program that this one restates, or nil. toPlain
	// maps a point to it, and reach is the natural size of this one's objective.
	Plain   *Program
	toPlain func(x []float64) []float64
	reach   float64
}

// Proven reports whether a status is one that comes with a proof.
func Proven(s anchored.Status) bool {
	return s == anchored.Optimal || s == anchored.Infeasible || s == anchored.Unbounded
}

// Judge returns what is false in a solution at the tolerance tol, or nil. A
// status that claims nothing is never false.
func (c *Case) Judge(s *anchored.Solution, tol float64) error {
	if !Proven(s.Status) {
		return nil
	}
	if (c.Want != "" && s.Status != c.Want) || (c.Feasible != nil && s.Status == anchored.Infeasible) {
		return fmt.Errorf("the status is %s", s.Status)
	}
	x := s.X.Flat()
	if s.Status == anchored.Infeasible {
		return nil
	}
	overdraft, reach := c.Overdraft(x)/1.01, max(floats.Norm(c.Feasible, 2), floats.Norm(x, 2))
	if c.Plain != nil {
		// Each row has its own scale, which the plain program's mean gives only roughly.
		overdraft, reach = c.Plain.Overdraft(c.toPlain(x))/5, c.reach
	}
	if overdraft > tol || (c.NonNeg && floats.Min(x) < 0) {
		return fmt.Errorf("the %s point overdraws the budget by %.2g, or is negative", s.Status, overdraft)
	}
	if s.Status == anchored.Unbounded {
		return nil
	}
	// An optimum near 0 has no relative error, so the anchor's reach stands in.
	objective := c.Objective(x)
	slack := 10 * tol * max(math.Abs(objective), 1e-2*reach)
	switch {
	case math.Abs(objective-s.Objective) > slack:
		return fmt.Errorf("the objective is given as %.9g, but is %.9g", s.Objective, objective)
	case math.Abs(objective-c.Optimum) > slack:
		return fmt.Errorf("the objective is %.9g, but the optimum %.9g", objective, c.Optimum)
	case c.Feasible != nil && min(objective+slack, s.Bound+slack/20) < c.Objective(c.Feasible):
		return fmt.Errorf("the objective %.9g or the bound %.9g is below a feasible point's %.9g", objective, s.Bound, c.Objective(c.Feasible))
	}
	return nil
}
