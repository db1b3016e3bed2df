// Package subspace restricts a design to a few coordinates: some of its columns,
// or the tangent space of the matrices of one rank. Any method that takes a
// design then works on the structured unknown.
package subspace

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// Space is a subspace x = B c of the unknown, with the design A B.
type Space struct {
	A *design.Design
	// Coordinates are those of the point at which the space was made.
	Coordinates []float64
	// Fixed marks the coordinates that are held at zero. It may be nil.
	Fixed []bool
	// KeepsFirst is set if the space's first column is the design's.
	KeepsFirst bool

	expand func(x, c []float64)
}

// Expand sets x to B c.
func (s *Space) Expand(x, c []float64) { s.expand(x, c) }

// Free returns the number of coordinates that are not fixed.
func (s *Space) Free() int {
	free := s.A.Len()
	for _, fixed := range s.Fixed {
		if fixed {
			free--
		}
	}
	return free
}

// Maker makes subspaces of one design. Each is valid until the next is made,
// which takes over its storage.
type Maker struct {
	A *design.Design
	// Fixed marks the reals of the unknown that are held at zero. It may be nil.
	Fixed []bool

	entries []float64
}

// mostEntries is the size up to which a restricted design is stored, and
// threadedEntries that from which threads speed it up.
const mostEntries, threadedEntries = 1 << 24, 1 << 17

// stores reports whether a restricted design with that many reals for each
// equation is to be stored. The answer is the same on all ranks.
func (m *Maker) stores(reals int) bool {
	return IsDense(m.A) && m.A.TotalRows()*reals <= mostEntries
}

// IsDense reports whether a row of a costs no more to read than to multiply by.
func IsDense(a *design.Design) bool {
	switch a.Operator().(type) {
	case *matrix.Dense[float64], *matrix.Dense[float32]:
		return true
	}
	return false
}

// dense returns a matrix whose entries are yet to be set.
func (m *Maker) dense(rows, cols int) *matrix.Dense[float64] {
	shape := matrix.Shape{Rows: rows, Cols: cols, Complex: m.A.IsComplex()}
	size := rows * shape.RealCols()
	if cap(m.entries) < size {
		m.entries = make([]float64, size)
	}
	return &matrix.Dense[float64]{Shape: shape, Data: m.entries[:size]}
}

func (m *Maker) design(op linop.Operator, units, group int) *design.Design {
	threads := m.A.Threads()
	if rows, cols := op.Dims(); rows*cols < threadedEntries {
		threads = 1
	}
	if m.A.Ranks().Size() > 1 {
		op = design.Distribute(op, m.A.Ranks())
	}
	return m.A.Sibling(op, design.Config{Threads: threads, Units: units, Group: group})
}

// product is a design times a basis, for this process's rows.
type product struct {
	matrix.Shape
	a     *design.Design
	basis linop.Operator
	x     []float64
}

func newProduct(a *design.Design, basis linop.Operator) *product {
	if a.Ranks().Size() > 1 {
		a = design.New(a.Operator(), design.Config{Threads: a.Threads(), Units: a.Units(), Group: a.Group()})
	}
	p := &product{a: a, basis: basis, x: make([]float64, a.Len())}
	p.Complex = a.IsComplex()
	p.Rows = a.Rows() * a.Width() / p.Parts()
	_, p.Cols = basis.Dims()
	return p
}

func (p *product) Apply(dst, c []float64) {
	p.basis.Apply(p.x, c)
	p.a.Apply(dst, p.x)
}

func (p *product) Adjoint(dst, u []float64) {
	p.a.Adjoint(p.x, u)
	p.basis.Adjoint(dst, p.x)
}
