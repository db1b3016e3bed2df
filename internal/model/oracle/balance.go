package oracle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/basis"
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

// Balanced is a program in coordinates, and with equations, of like scales.
type Balanced struct {
	*Program
	Stated *Program
	// The stated x is this one times units, or its point in change. Either may be nil.
	units  []float64
	change *basis.Basis
	// rowUnits, if not nil, holds what each equation is divided by, and signUnits
	// what x is divided by before its signs are tested.
	rowUnits, signUnits []float64
}

// Balance returns p in the units that Survey chose. Close it after use.
func (p *Program) Balance() *Balanced {
	if p.balanced == nil {
		return &Balanced{Program: p, Stated: p}
	}
	e, inner := *p.balanced, *p
	e.Passes, inner.Equations = 0, &e
	b := &Balanced{Program: &inner, Stated: p, units: p.units, signUnits: p.units}
	inner.Anchor = b.ToStated(p.Anchor)
	return b
}

// ScalesRows reports whether the excess differs from the stated one.
func (b *Balanced) ScalesRows() bool { return b.rowUnits != nil }

// LeastExcess is that of the balanced program, as a means to a proof about the stated one.
func (b *Balanced) LeastExcess() *Balanced {
	least := *b
	least.Program = b.Program.LeastExcess()
	return &least
}

// Close counts the passes as the stated program's.
func (b *Balanced) Close() {
	if b.Equations != b.Stated.Equations {
		b.Stated.Passes += b.Passes
	}
}

// ToStated returns a copy of a point, in the user's coordinates.
func (b *Balanced) ToStated(v []float64) []float64 {
	x := slices.Clone(v)
	if b.change != nil {
		b.change.Point(x, x)
	} else if b.units != nil {
		floats.Mul(x, b.units)
	}
	return x
}

// FromStated is the inverse of ToStated. It leaves nil as it is.
func (b *Balanced) FromStated(x []float64) []float64 {
	v := slices.Clone(x)
	if v != nil && b.change != nil {
		b.change.Coordinates(v, v)
	} else if v != nil && b.units != nil {
		floats.Div(v, b.units)
	}
	return v
}

// Restate turns a proof, in place, into one for the stated program. near is the prox
// of the first term, or nil. It makes the answer's zeros exact.
func (b *Balanced) Restate(proof Proof, near []float64) Proof {
	// The cuts of one sample share their point.
	points := map[*float64][]float64{}
	for j, cut := range proof.Cuts {
		if points[&cut.At[0]] == nil {
			points[&cut.At[0]] = b.ToStated(cut.At)
		}
		if proof.Cuts[j].At = points[&cut.At[0]]; b.rowUnits != nil {
			proof.Cuts[j].Weight /= b.rowUnits[cut.M]
		}
	}
	switch proof.X = b.ToStated(proof.X); {
	case near != nil && b.signUnits != nil:
		floats.MulTo(proof.X, near, b.signUnits)
		floats.Div(proof.Terms[0], b.signUnits)
	case near != nil && b.Terms[0].Map == nil:
		copy(proof.X, near)
	case near != nil && b.Stated.NonNeg:
		b.Stated.Terms[0].Nearest(proof.X, slices.Clone(proof.X))
	}
	return proof
}
