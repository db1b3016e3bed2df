package subspace

import (
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// Columns returns the space of the unknowns that are zero outside some columns
// of the design, at the point x.
func (m *Maker) Columns(columns []int, x []float64) *Space {
	columns = slices.Clone(columns)
	rows, cols := m.A.Operator().Dims()
	size := m.A.Len() / cols
	parts := size / m.A.Units()

	var op linop.Operator
	if m.stores(m.A.Group() * len(columns) * parts) {
		dense := m.dense(rows, len(columns))
		switch a := m.A.Operator().(type) {
		case *matrix.Dense[float64]:
			gather(dense, a, columns)
		case *matrix.Dense[float32]:
			gather(dense, a, columns)
		}
		op = dense
	} else {
		shape := matrix.Shape{Rows: cols, Cols: len(columns), Complex: m.A.IsComplex()}
		op = newProduct(m.A.With(1, 1), selection{shape, columns})
	}
	return &Space{
		A:           m.design(op, m.A.Units(), m.A.Group()),
		Coordinates: pick(x, columns, size),
		Fixed:       pick(m.Fixed, columns, size),
		KeepsFirst:  columns[0] == 0,
		expand:      func(x, c []float64) { scatter(x, c, columns, size) },
	}
}

func gather[T kernel.Float](dst *matrix.Dense[float64], a *matrix.Dense[T], columns []int) {
	for r := range a.Rows {
		from, to := a.Data[r*a.RealCols():], dst.Data[r*dst.RealCols():]
		for k, j := range columns {
			if a.Complex {
				to[2*k], to[2*k+1] = float64(from[2*j]), float64(from[2*j+1])
			} else {
				to[k] = float64(from[j])
			}
		}
	}
}

// pick joins the chosen runs of size values. It returns nil for nil.
func pick[T any](values []T, chosen []int, size int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, 0, len(chosen)*size)
	for _, j := range chosen {
		picked = append(picked, values[j*size:][:size]...)
	}
	return picked
}

func scatter(x, c []float64, chosen []int, size int) {
	clear(x)
	for k, j := range chosen {
		copy(x[j*size:], c[k*size:][:size])
	}
}

// selection is the basis of some coordinates.
type selection struct {
	matrix.Shape
	chosen []int
}

func (s selection) Apply(x, c []float64) { scatter(x, c, s.chosen, s.Parts()) }

func (s selection) Adjoint(c, x []float64) {
	for k, j := range s.chosen {
		copy(c[k*s.Parts():], x[j*s.Parts():][:s.Parts()])
	}
}
