package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/hinge"
)

// Program is the convex program
//
//	maximise <Anchor, x> - Omega(x)  subject to  mean (g(z_m) - y_m)+ <= Budget,
//
// over the measured equations. With a positive Multiplier there is no
// constraint, and Multiplier times the sum of (g(z_m) - y_m)+ is subtracted.
type Program struct {
	*Equations
	Anchor     []float64
	Budget     float64
	Multiplier float64
}

// Status is how the work on a program ended.
type Status string

// Only the checker gives the first three.
const (
	Optimal        Status = "optimal"
	Infeasible     Status = "infeasible"
	Unbounded      Status = "unbounded"
	IterationLimit Status = "iteration_limit"
	TimeLimit      Status = "time_limit"
	Stalled        Status = "stalled"
	Canceled       Status = "canceled"
)

// Reduced is a program with its scales, and with each observation raised to the
// infimum of the link. What that takes from the excess no x could avoid.
type Reduced struct {
	*Program
	*Scaling
	Rows *hinge.Rows
	// Count is the number of measured equations.
	Count float64
	// Floor is the sum of the excesses that no x avoids.
	Floor float64
	// Spare is what the budget allows beyond Floor, as a sum. It may be negative.
	Spare float64
	// YScale is the mean of |y|, or a stand-in if all y are 0.
	YScale float64
	// XScale is the likely length of x in the scaled coordinates x/Column.
	XScale float64
}

// Reduce works out what the solvers and the checker need to know about p.
func Reduce(p *Program) *Reduced {
	h := hinge.New(p.Link, p.A.Width())
	upper := make([]float64, len(p.Y))
	for m, y := range p.Y {
		upper[m] = max(y, h.Infimum)
		if p.Kind(m) != Measured {
			upper[m] = math.Inf(1)
		}
	}
	r := &Reduced{Program: p, Scaling: Equilibrate(p.A), Rows: hinge.NewRows(h, upper), Count: p.Count()}
	r.Floor = p.Sum(func(m int, y float64) float64 { return upper[m] - y })
	r.Spare = p.Budget*r.Count - r.Floor
	r.YScale = p.MeanMagnitude()
	if r.YScale == 0 {
		r.YScale = p.Budget
	}
	if r.YScale == 0 {
		r.YScale = 1
	}
	r.XScale = r.likelyLength()
	return r
}

// Hard reports whether every equation must hold by itself.
func (r *Reduced) Hard() bool { return r.Multiplier == 0 && r.Spare <= 0 }

// likelyLength is the length of a row-scaled z that would explain the data. The
// scaled design has unit columns, so the scaled x is about as long.
func (r *Reduced) likelyLength() float64 {
	degree := r.Link.Traits().Degree
	var squares float64
	if degree > 0 {
		squares = r.Sum(func(m int, y float64) float64 {
			return magnitudeSquared(math.Abs(y)+r.Budget, degree) / r.RowStep[m]
		})
	}
	if squares == 0 {
		z := BlockScale(r.Equations)
		squares = z * z * r.Sum(func(m int, _ float64) float64 { return 1 / r.RowStep[m] })
	}
	return math.Sqrt(squares)
}

func magnitudeSquared(y, degree float64) float64 {
	switch degree {
	case 1:
		return y * y
	case 2:
		return y
	}
	return math.Pow(y, 2/degree)
}

// Recession returns a program with the same feasible directions as r, in which
// each equation must hold by itself and 0 is feasible.
func (r *Reduced) Recession() *Reduced {
	upper, atZero := slices.Clone(r.Rows.Y), r.Link.Value(make([]float64, r.Rows.Width))
	for m, y := range upper {
		upper[m] = max(y, atZero)
	}
	cone := *r
	cone.Program = &Program{Equations: r.Equations, Anchor: r.Anchor}
	cone.Rows, cone.Spare = hinge.NewRows(r.Rows.Hinge, upper), 0
	return &cone
}
