package job

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/linop"
)

// readDesign reads --design as a matrix. It may hold NaN. The caller's memory is
// shared, unless an option would have it changed.
func (c *call) readDesign(f dataOptions) (design *dataio.Array, err error) {
	if borrowed := c.held[f.design].Values; borrowed != nil && !f.dropMissing {
		design = borrow(f.design, borrowed)
	} else {
		design, err = c.readArray("--design", f.design)
	}
	if err != nil {
		return nil, err
	}
	if err := asMatrix(design); err != nil {
		return nil, err
	}
	if f.phases {
		err = exponentiate(design)
	}
	return design, err
}

// asMatrix gives an array exactly two axes, neither of them empty.
func asMatrix(a *dataio.Array) error {
	rows, cols, err := a.Matrix()
	if err != nil {
		return err
	}
	if rows == 0 || cols == 0 {
		return fault.Inputf("%s is empty (%s); it needs a row for each equation", a.Source, dataio.ShapeText(a.Shape))
	}
	a.Shape = []int{rows, cols}
	return nil
}

// asDense puts all of an array's values in Data.
func asDense(a *dataio.Array) error {
	data, err := a.Dense()
	a.Data, a.Data32, a.RowStart, a.Index = data, nil, nil, nil
	return err
}

// asReal is asDense for an array that must have no imaginary parts, for a reason.
func asReal(a *dataio.Array, reason string) error {
	if err := asDense(a); err != nil || !a.Complex {
		return err
	}
	reals := make([]float64, len(a.Data)/2)
	for i := range reals {
		if math.Abs(a.Data[2*i+1]) > 0 {
			return fault.Inputf("%s is complex, but %s", a.Source, reason)
		}
		reals[i] = a.Data[2*i] + a.Data[2*i+1]
	}
	a.Data, a.Complex = reals, false
	return nil
}

// exponentiate replaces each angle by its point on the unit circle.
func exponentiate(a *dataio.Array) error {
	if err := asReal(a, "--phases takes angles in radians; leave the flag out if the design is exp(iA) already"); err != nil {
		return err
	}
	if err := limits.Memory(16*float64(len(a.Data)), "exp(iA) for the %s angles of %s", dataio.ShapeText(a.Shape), a.Source); err != nil {
		return err
	}
	points := pages.Make[float64](2 * len(a.Data))
	for i, angle := range a.Data {
		points[2*i+1], points[2*i] = math.Sincos(angle)
	}
	a.Data, a.Complex = points, true
	return nil
}

// operatorOf returns a matrix as a design. A dense one shares its values.
func operatorOf(a *dataio.Array) (linop.Operator, error) {
	rows, cols := a.Shape[0], a.Shape[1]
	switch {
	case a.IsSparse() && a.Complex:
		return linop.ComplexCSR(rows, cols, a.RowStart, a.Index, a.Data)
	case a.IsSparse():
		return linop.CSR(rows, cols, a.RowStart, a.Index, a.Data)
	case a.Data32 != nil:
		return denseOperator(a, a.Data32)
	}
	return denseOperator(a, a.Data)
}

func denseOperator[T float32 | float64](a *dataio.Array, data []T) (linop.Operator, error) {
	if a.Complex {
		return linop.FromComplexRows(a.Shape[0], a.Shape[1], data)
	}
	return linop.FromRows(a.Shape[0], a.Shape[1], data)
}

// complexOf returns real values as interleaved complex ones.
func complexOf(values []float64) []float64 {
	pairs := slices.Grow([]float64(nil), 2*len(values))
	for _, v := range values {
		pairs = append(pairs, v, 0)
	}
	return pairs
}

// hasShape compares shapes without their axes of length 1.
func hasShape(a *dataio.Array, shape []int) bool {
	return slices.Equal(a.Squeezed(), (&dataio.Array{Shape: shape}).Squeezed())
}
