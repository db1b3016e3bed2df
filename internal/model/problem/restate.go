package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// FindBasis returns a basis for the rows at like lengths, or nil if the columns
// need none. Unless it is thorough, it looks only as far as costs next to nothing.
func (r *Reduced) FindBasis(thorough bool) *basis.Basis {
	find, o := basis.Quick, basis.Options{Fixed: r.Fixed}
	if thorough {
		find = basis.Of
	}
	if r.Balanced || int(r.Count) < r.A.TotalRows() {
		o.RowWeights = make([]float64, len(r.Y))
		for m, step := range r.RowStep {
			if !r.Absent(m) {
				o.RowWeights[m] = 1 / step
			}
		}
	}
	return find(r.A, o)
}

// Restate returns the program in the coordinates v of b, with x = T v.
func (r *Reduced) Restate(b *basis.Basis) *Reduced {
	s := r.Derive(func(s *Reduced) {
		s.A, s.Basis, s.Given, s.Anchor = b.Design, b, r, slices.Clone(r.Anchor)
	})
	s.Scaling = &Scaling{Column: slices.Repeat([]float64{1}, r.A.Len()), RowStep: r.RowStep, Balanced: r.Balanced, empty: r.empty}
	for i, fixed := range r.Fixed {
		if fixed {
			s.Anchor[i] = 0
		}
	}
	// A column that is not mixed keeps its unit.
	for i, unit := range r.Column {
		if b.Keeps(i) {
			s.Column[i] = unit
		}
	}
	b.Gradient(s.Anchor, s.Anchor)
	s.Terms = nil
	for _, term := range r.Terms {
		s.Terms = append(s.Terms, term.Restated(b, s.Column))
	}
	s.measureRows(s.A)
	s.measureScales()
	return s
}

// Restated returns the term composed with the T of b, for coordinates of the given units.
func (t Term) Restated(b *basis.Basis, column []float64) Term {
	n, units := len(column), b.Design.Units()
	change := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: n / units, Cols: n / units}, Data: b.Matrix()}
	composed := &composedMap{t, design.New(change, design.Config{Threads: 1, Units: units}), make([]float64, n)}
	lengths := make([]float64, n)
	for i := range lengths {
		for k, entry := range change.View(i/units, nil) {
			lengths[i] = math.Hypot(lengths[i], entry*column[k*units])
		}
	}
	restated := Term{Reg: t.Reg, Map: composed, MapNorm: t.MapNorm * kernel.Norm(lengths) / slices.Max(column)}
	if t.Map == nil {
		restated.Units = lengths
	}
	return restated
}

// composedMap is a term's map after T. One goroutine may use it at a time.
type composedMap struct {
	term   Term
	change *design.Design
	x      []float64
}

func (c *composedMap) Dims() (rows, cols int) { return c.term.Len(len(c.x)), len(c.x) }
func (*composedMap) IsComplex() bool          { return false }

func (c *composedMap) Apply(dst, v []float64) {
	c.change.Apply(c.x, v)
	c.term.Apply(dst, c.x)
}

func (c *composedMap) Adjoint(dst, w []float64) {
	c.term.Adjoint(c.x, w)
	c.change.Adjoint(dst, c.x)
}

// ToGiven turns a point of r, in place, into one in the user's coordinates.
func (r *Reduced) ToGiven(x []float64) []float64 {
	if r.origin != nil && x != nil {
		kernel.Axpy(x, 1, r.origin)
	}
	if r.Basis != nil && x != nil {
		r.Basis.Point(x, x)
	}
	return x
}

// FromGiven is the inverse of ToGiven.
func (r *Reduced) FromGiven(x []float64) []float64 {
	if r.Basis != nil && x != nil {
		r.Basis.Coordinates(x, x)
	}
	if r.origin != nil && x != nil {
		kernel.Axpy(x, -1, r.origin)
	}
	return x
}
