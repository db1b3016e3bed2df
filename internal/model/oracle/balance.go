package oracle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/problem"
)

// HasCost reports whether Omega is more than non-negativity.
func (e *Equations) HasCost() bool {
	favors, others := problem.Favored(e.Terms)
	return len(favors)+others > 0
}

// chooseUnits rescales the entries of x if the slopes, at the survey's last
// point, differ greatly between them. A regulariser's prox allows no such change.
func (e *Equations) chooseUnits() error {
	const tolerated = 10
	if e.HasCost() {
		return nil
	}
	units := make([]float64, e.Dim)
	for i, slope := range e.last.Slopes {
		units[i%e.Dim] += math.Abs(slope)
	}
	steepest := slices.Max(units)
	for i, sum := range units {
		if units[i] = 1; sum > 1e-15*steepest {
			units[i] = steepest / sum
		}
	}
	if slices.Max(units) <= tolerated {
		return nil
	}
	balanced := *e
	balanced.Passes, balanced.lent, balanced.last = 0, nil, nil
	balanced.Func = func(slope []float64, m int, x []float64) (float64, error) {
		floats.Mul(x, units)
		value, err := e.Func(slope, m, x)
		floats.Mul(slope, units)
		return value, err
	}
	err := balanced.measure()
	e.balanced, e.units, e.Passes = &balanced, units, e.Passes+balanced.Passes
	return err
}

// Balanced is a program in units that make all entries of x matter about equally.
type Balanced struct {
	*Program
	Stated *Program
}

// Balance returns p in those units. Close it after use.
func (p *Program) Balance() *Balanced {
	if p.balanced == nil {
		return &Balanced{p, p}
	}
	e, inner := *p.balanced, *p
	e.Passes, inner.Equations = 0, &e
	b := &Balanced{&inner, p}
	inner.Anchor = b.ToStated(p.Anchor)
	return b
}

// Rescales reports whether the units differ from the user's.
func (b *Balanced) Rescales() bool { return b.Program != b.Stated }

// Close counts the passes as the stated program's.
func (b *Balanced) Close() {
	if b.Rescales() {
		b.Stated.Passes += b.Passes
	}
}

// ToStated returns a point in the user's units.
func (b *Balanced) ToStated(x []float64) []float64 {
	if !b.Rescales() {
		return x
	}
	return floats.MulTo(make([]float64, len(x)), x, b.Stated.units)
}

// FromStated is the inverse of ToStated. It leaves nil as it is.
func (b *Balanced) FromStated(x []float64) []float64 {
	if !b.Rescales() || x == nil {
		return x
	}
	return floats.DivTo(make([]float64, len(x)), x, b.Stated.units)
}

// Restate turns a proof, in place, into one for the stated program.
func (b *Balanced) Restate(proof Proof) Proof {
	for j, cut := range proof.Cuts {
		proof.Cuts[j].At = b.ToStated(cut.At)
	}
	// The only term is non-negativity. A point's positive entries are those of x,
	// and its negative ones are slopes, which scale inversely.
	for _, point := range proof.Points {
		for i, unit := range b.Stated.units {
			point[i] = max(point[i], 0)*unit + min(point[i], 0)/unit
		}
	}
	return proof
}
