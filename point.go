package anchored

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/engine/design"
)

// Point is a value of the unknown: N real or complex entries, or N x K for a
// link of K units. The zero Point is empty. Its methods return copies.
type Point struct {
	flat    []float64
	units   int
	complex bool
}

func newPoint(a *design.Design, flat []float64) Point {
	return Point{flat, a.Units(), a.IsComplex()}
}

// NewPoint returns the point with a copy of these entries, laid out as [Point.Flat] is.
func NewPoint(flat []float64, units int, isComplex bool) Point {
	return Point{slices.Clone(flat), max(units, 1), isComplex}
}

// IsEmpty reports whether there is no point.
func (p Point) IsEmpty() bool { return len(p.flat) == 0 }

// IsComplex reports whether the entries are complex.
func (p Point) IsComplex() bool { return p.complex }

// Dims returns N and K.
func (p Point) Dims() (n, units int) {
	switch {
	case p.IsEmpty():
		return 0, 0
	case p.complex:
		return len(p.flat) / (2 * p.units), p.units
	}
	return len(p.flat) / p.units, p.units
}

// Flat returns the entries by rows, with complex ones as interleaved reals. That
// is how operators, regularisers and anchors see the unknown.
func (p Point) Flat() []float64 { return slices.Clone(p.flat) }

// Real returns the real parts as an N x K matrix, or nil if p is empty.
func (p Point) Real() *mat.Dense {
	if p.IsEmpty() {
		return nil
	}
	n, units := p.Dims()
	data := make([]float64, n*units)
	for i := range data {
		data[i] = p.flat[i*len(p.flat)/len(data)]
	}
	return mat.NewDense(n, units, data)
}

// Complex returns the entries by rows.
func (p Point) Complex() []complex128 {
	n, units := p.Dims()
	values := make([]complex128, n*units)
	for i := range values {
		if p.complex {
			values[i] = complex(p.flat[2*i], p.flat[2*i+1])
		} else {
			values[i] = complex(p.flat[i], 0)
		}
	}
	return values
}

// isWhole reports whether the reals fill their last row.
func (p Point) isWhole() bool {
	rows := len(p.flat) / max(p.units, 1)
	return rows*p.units == len(p.flat) && (!p.complex || rows%2 == 0)
}
