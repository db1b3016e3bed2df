package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/model/hinge"
)

// Reduced is a program with its scales, and with each observation raised to the
// infimum of the link. What that takes from the excess no x could avoid.
type Reduced struct {
	*Program
	*Scaling
	Rows *hinge.Rows
	// Count is the number of equations that bound anything.
	Count float64
	// Share is the weight of each local equation in the excess, at a mean of 1.
	Share []float64
	// Floor is the sum of the excesses that no x avoids.
	Floor float64
	// Spare is what the budget allows beyond Floor, as a sum. It may be negative.
	Spare float64
	Scales
	// Wild is set if the rows differ so much in length that their scaling is in doubt.
	Wild bool

	// Basis is nil unless the program has been restated in it, from Given.
	Basis *basis.Basis
	Given *Reduced
	// origin is the point that a recentred program measures from, or nil.
	origin []float64
}

// Reduce works out what the solvers and the checker need to know about p.
func Reduce(p *Program) *Reduced {
	h := hinge.New(p.Link, p.A.Width())
	r := &Reduced{Program: p, Scaling: equilibrateRows(p.A), Share: make([]float64, len(p.Y))}
	upper, totals := make([]float64, len(p.Y)), make([]float64, 3)
	for m, y := range p.Y {
		if upper[m], r.Share[m] = max(y, h.Infimum), 1; p.Weights != nil {
			r.Share[m] = p.Weights[m]
		}
		if p.Kind(m) != Measured || r.Share[m] == 0 {
			upper[m], r.Share[m] = math.Inf(1), 0
			continue
		}
		totals[0], totals[1], totals[2] = totals[0]+1, totals[1]+r.Share[m], totals[2]+r.Share[m]*(upper[m]-y)
	}
	p.A.Sum(totals)
	mean := totals[1] / totals[0]
	for m := range r.Share {
		r.Share[m] /= mean
	}
	r.Rows, r.Count, r.Floor = hinge.NewRows(h, upper), totals[0], totals[2]/mean
	r.Spare = p.Budget*r.Count - r.Floor
	r.measureScales()
	return r
}

// Hard reports whether every equation must hold by itself.
func (r *Reduced) Hard() bool { return r.Multiplier == 0 && r.Spare <= 0 }

// Absent reports whether local equation m bounds nothing.
func (r *Reduced) Absent(m int) bool { return math.IsInf(r.Rows.Y[m], 1) }

// Total adds f over the equations of all ranks that are not absent.
func (r *Reduced) Total(f func(m int) float64) float64 {
	total := []float64{0}
	for m := range r.Rows.Y {
		if !r.Absent(m) {
			total[0] += f(m)
		}
	}
	r.A.Sum(total)
	return total[0]
}

// CountOnly takes the equations from count on out of the excess. They still bound x.
func (r *Reduced) CountOnly(count int) {
	r.Share = slices.Clone(r.Share)
	clear(r.Share[count:])
	r.measureScales()
}

// Stated returns the program in the user's coordinates.
func (r *Reduced) Stated() *Reduced {
	if r.Given != nil {
		return r.Given
	}
	return r
}

// Derive returns a copy of r that change has altered, and so too its Given.
func (r *Reduced) Derive(change func(*Reduced)) *Reduced {
	derived, program, equations := *r, *r.Program, *r.Equations
	derived.Program, program.Equations = &program, &equations
	if r.Given != nil {
		derived.Given = r.Given.Derive(change)
	}
	change(&derived)
	return &derived
}

// Recession returns a program with the same feasible directions as r, in which
// each equation must hold by itself and 0 is feasible.
func (r *Reduced) Recession() *Reduced {
	upper, atZero := slices.Clone(r.Rows.Y), r.Link.Value(make([]float64, r.Rows.Width))
	for m := range upper {
		if !r.Absent(m) {
			upper[m] = atZero
		}
	}
	rows := hinge.NewRows(r.Rows.Hinge, upper)
	return r.Derive(func(cone *Reduced) {
		cone.Rows, cone.Spare, cone.Budget, cone.Multiplier, cone.origin = rows, 0, 0, 0, nil
	})
}

// LeastExcess returns the program whose optimum is minus the least summed excess
// that r's constraints on x allow, with the given shares of the equations.
func (r *Reduced) LeastExcess(shares []float64) *Reduced {
	floor := r.Total(func(m int) float64 { return shares[m] * (r.Rows.Y[m] - r.Y[m]) })
	return r.Derive(func(least *Reduced) {
		least.Terms = Constraints(least.Terms, r.A.Len())
		least.Anchor, least.Budget, least.Multiplier = make([]float64, r.A.Len()), 0, 1
		least.Share, least.Floor = shares, floor
		least.setPrices(shares)
		least.DualScale = least.Count * least.YScale / least.XScale
	})
}
