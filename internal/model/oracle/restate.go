package oracle

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// unevenRows is the ratio to the median from which an equation is of another scale.
const unevenRows = 1e3

// Condition returns p in coordinates in which its slopes are orthonormal, and with
// equations of like scales. It returns nil if they are good enough as they are.
// Close the result after use.
func (p *Program) Condition() (*Balanced, error) {
	b := &Balanced{Stated: p, rowUnits: p.chooseRowUnits()}
	// The slopes on both sides of 0 show every direction that a piecewise linear function sees.
	at, opposite := p.NewSample(), p.NewSample()
	at.CopyFrom(p.last)
	if err := p.Evaluate(opposite, floats.ScaleTo(opposite.X, -1, at.X)); err != nil && !errors.Is(err, ErrOverflow) {
		return nil, err
	} else if err != nil {
		opposite = p.Origin
	}
	slopes := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: 2 * len(p.Y), Cols: p.Dim}, Data: slices.Concat(at.Slopes, opposite.Slopes)}
	for r := range slopes.Rows {
		if b.rowUnits != nil {
			kernel.Scale(slopes.View(r, nil), 1/b.rowUnits[r%len(p.Y)])
		}
	}
	a := design.New(slopes, design.Config{Threads: p.Threads})
	if b.change = basis.Always(a, basis.Options{}); b.change == nil || b.rowUnits == nil && b.change.Condition < unevenRows && !uneven(a.ColumnSquares()) {
		return nil, nil
	}
	return b, b.restate()
}

func uneven(squares []float64) bool {
	return slices.Max(squares) > unevenRows*unevenRows*slices.Min(squares)
}

// chooseRowUnits returns nil unless each equation must hold by itself, and some are of another scale.
func (p *Program) chooseRowUnits() []float64 {
	units := make([]float64, len(p.Y))
	for m, y := range p.Y {
		units[m] = math.Abs(y - p.Origin.Values[m])
	}
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(units)), func(unit float64) bool { return unit == 0 })
	if len(sorted) == 0 {
		return nil
	}
	middle := sorted[len(sorted)/2]
	if sorted[len(sorted)-1] < unevenRows*middle && sorted[len(sorted)/4] > middle/unevenRows {
		return nil
	}
	// An observation that tells no scale leaves it to the slope, at the others' typical reach.
	var reaches []float64
	for m, unit := range units {
		if steepness := kernel.Norm(p.last.Slope(m)); unit > 0 && steepness > 0 {
			reaches = append(reaches, unit/steepness)
		}
	}
	slices.Sort(reaches)
	for m, unit := range units {
		if steepness := max(kernel.Norm(p.last.Slope(m)), kernel.Norm(p.Origin.Slope(m))); unit == 0 && reaches != nil {
			unit = steepness * reaches[len(reaches)/2]
		}
		// Under a budget the equations share a unit, and only one far from its edge may leave it.
		if units[m] = unit / middle; unit == 0 || p.Budget > 0 && (unit < unevenRows*middle || p.Y[m] < p.Origin.Values[m]) {
			units[m] = 1
		}
	}
	return units
}

func (b *Balanced) restate() error {
	p := b.Stated
	e := &Equations{Dim: p.Dim, Y: slices.Clone(p.Y), Rows: len(p.Y), NonNeg: p.NonNeg, Threads: p.Threads, restated: true}
	units := b.rowUnits
	if units == nil {
		units = slices.Repeat([]float64{1}, len(p.Y))
	}
	for m, unit := range units {
		e.Y[m], e.Index = e.Y[m]/unit, append(e.Index, m)
	}
	var v, x []float64
	e.Func = func(slope []float64, m int, at []float64) (float64, error) {
		if !slices.Equal(at, v) {
			v, x = slices.Clone(at), b.ToStated(at)
		}
		value, err := p.call(slope, m, x)
		b.change.Gradient(slope, slope)
		kernel.Scale(slope, 1/units[m])
		return value / units[m], err
	}
	for _, term := range p.Terms {
		restated := term.Restated(b.change, slices.Repeat([]float64{1}, p.Dim))
		if !p.HasCost() && p.NonNeg && len(p.Terms) == 1 {
			b.signUnits = restated.Units
			restated = withUnitRows(restated, b.change)
		}
		e.Terms = append(e.Terms, restated)
	}
	b.Program = &Program{Equations: e, Anchor: make([]float64, p.Dim), Budget: p.Budget}
	b.change.Gradient(b.Anchor, p.Anchor)
	return e.measure()
}

// withUnitRows scales the rows of a restated test of signs, which that leaves as it is.
func withUnitRows(term problem.Term, change *basis.Basis) problem.Term {
	n := len(term.Units)
	scaled := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: n, Cols: n}, Data: slices.Clone(change.Matrix())}
	for i, unit := range term.Units {
		kernel.Scale(scaled.View(i, nil), 1/unit)
	}
	return problem.Term{Reg: term.Reg, Map: scaled, MapNorm: 1}
}
