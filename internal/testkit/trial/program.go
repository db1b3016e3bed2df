// Package trial holds whole programs as plain data, so that the same ones can be
// given to Solve and to a conic solver, and draws programs whose answers are known.
package trial

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// Program is one convex program. bench/peers/conic.py reads its JSON.
type Program struct {
	Name    string       `json:"name"`
	Model   catalog.Spec `json:"model"`
	Rows    int          `json:"rows"`
	Cols    int          `json:"cols"`
	Complex bool         `json:"complex"`
	// Design holds the entries by rows or, with RowStart, those of a sparse design.
	Design   []float64 `json:"design"`
	RowStart []int     `json:"row_start,omitempty"`
	Columns  []int     `json:"columns,omitempty"`
	Y        []float64 `json:"y"`
	// Anchor has unit length.
	Anchor  []float64 `json:"anchor"`
	Budget  float64   `json:"budget"`
	L1      float64   `json:"l1"`
	GroupL1 float64   `json:"group_l1"`
	Nuclear float64   `json:"nuclear"`
	TV      float64   `json:"tv"`
	// Shape is that of the unknown as a matrix.
	Shape  [2]int `json:"shape"`
	Real   bool   `json:"real"`
	NonNeg bool   `json:"nonneg"`
	// Form is how a dense design reaches the library: as it is, "sparse", "operator" or "oracle".
	Form string `json:"-"`
}

// Link returns the program's link. Programs name only valid models.
func (p *Program) Link() link.Link {
	g, err := p.Model.Link()
	if err != nil {
		panic(err)
	}
	return g
}

func (p *Program) units() int { return max(p.Model.Units, 1) }

func (p *Program) parts() int {
	if p.Complex {
		return 2
	}
	return 1
}

// regularizers returns those with a weight, bound to the unknown's layout.
func (p *Program) regularizers() []reg.Regularizer {
	rows, cols := p.Shape[0], p.Shape[1]
	all := []reg.Regularizer{reg.L1(p.L1), reg.GroupL1(p.GroupL1, rows, cols), reg.Nuclear(p.Nuclear, rows, cols), reg.TV(p.TV, rows, cols)}
	var used []reg.Regularizer
	for i, weight := range []float64{p.L1, p.GroupL1, p.Nuclear, p.TV} {
		if weight > 0 {
			bound, err := all[i].(reg.Binder).Bind(reg.Layout{N: p.Cols, Units: p.units(), Complex: p.Complex})
			if err != nil {
				panic(err)
			}
			used = append(used, bound)
		}
	}
	return used
}

// Problem states the program's equations to the library.
func (p *Program) Problem() (anchored.Problem, error) {
	var design linop.Operator
	var err error
	switch {
	case p.RowStart != nil:
		design, err = linop.CSR(p.Rows, p.Cols, p.RowStart, p.Columns, p.Design)
	case p.Complex:
		design, err = linop.FromComplexRows(p.Rows, p.Cols, p.Design)
	default:
		design, err = linop.FromRows(p.Rows, p.Cols, p.Design)
	}
	stated := anchored.Problem{
		Design: design, Link: p.Link(), Observed: mat.NewVecDense(p.Rows, p.Y),
		Regularizers: p.regularizers(), Real: p.Real, NonNeg: p.NonNeg,
	}
	if err != nil {
		return stated, err
	}
	return p.inForm(stated)
}

// Solve runs the library on the program.
func (p *Program) Solve(o anchored.Options) (*anchored.Solution, error) {
	problem, err := p.Problem()
	if err != nil {
		return nil, err
	}
	return anchored.Solve(context.Background(), problem, anchored.SolveOptions{Options: o, Anchor: anchored.GivenAnchor(p.Anchor), Budget: p.Budget})
}

// Objective is <anchor, x> - Omega(x).
func (p *Program) Objective(x []float64) float64 {
	value, _ := exact.Dot(p.Anchor, x)
	for _, r := range p.regularizers() {
		value -= r.Value(x)
	}
	return value
}

// block returns z_m for a dense design, by plain loops.
func (p *Program) block(m int, x []float64) []float64 {
	z, row := make([]float64, p.units()*p.parts()), p.row(m)
	for j := range p.Cols {
		if p.Complex {
			z[0] += row[2*j]*x[2*j] - row[2*j+1]*x[2*j+1]
			z[1] += row[2*j]*x[2*j+1] + row[2*j+1]*x[2*j]
			continue
		}
		floats.AddScaled(z, row[j], x[j*len(z):(j+1)*len(z)])
	}
	return z
}

// addPulledBack adds A_m^T u to g.
func (p *Program) addPulledBack(g []float64, m int, u []float64) {
	row := p.row(m)
	for j := range p.Cols {
		if p.Complex {
			g[2*j] += row[2*j]*u[0] + row[2*j+1]*u[1]
			g[2*j+1] += row[2*j]*u[1] - row[2*j+1]*u[0]
			continue
		}
		floats.AddScaled(g[j*len(u):(j+1)*len(u)], row[j], u)
	}
}

// MeanGradient returns the direction of the mean gradient at x, for a dense design.
func (p *Program) MeanGradient(x []float64) []float64 {
	g, sum, slope := p.Link(), make([]float64, len(x)), make([]float64, p.units()*p.parts())
	for m := range p.Rows {
		g.Subgradient(slope, p.block(m, x))
		p.addPulledBack(sum, m, slope)
	}
	floats.Scale(1/floats.Norm(sum, 2), sum)
	return sum
}

func (p *Program) row(m int) []float64 {
	n := p.Cols * p.parts()
	return p.Design[m*n : (m+1)*n]
}

// Overdraft is the mean excess at x beyond the budget, over the mean of |y|, for
// a dense design.
func (p *Program) Overdraft(x []float64) float64 {
	g, y := p.Link(), p.Y
	if transformer, ok := g.(link.Transformer); ok {
		g, y, _ = transformer.Transform(y)
	}
	excess := 0.0
	for m := range p.Rows {
		excess += max(g.Value(p.block(m, x))-y[m], 0)
	}
	scale := floats.Norm(y, 1)
	if scale == 0 {
		scale = float64(p.Rows)
	}
	return math.Max(excess-p.Budget*float64(p.Rows), 0) / scale
}
