package anchored

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// Predict returns the expected observation at each equation of a design, for the
// unknown x. offsets is nil, or has for each equation what to add to A x.
func Predict(op linop.Operator, g link.Link, x Point, offsets []float64) (_ []float64, err error) {
	defer recoverInput(&err)
	if err := checkPrediction(op, g, x, offsets); err != nil {
		return nil, err
	}
	flat, config := x.flat, design.Config{Units: x.units, Group: g.Traits().Group}
	switch {
	case op.IsComplex() && !x.complex:
		flat = make([]float64, 2*len(flat))
		for j, v := range x.flat {
			flat[2*j] = v
		}
	case x.complex && !op.IsComplex():
		// A real design acts on the real and the imaginary parts as on two units.
		config.Units = 2
	}
	a := design.New(op, config)
	defer a.Close()
	z, y := make([]float64, a.Rows()*a.Width()), make([]float64, 0, a.Rows())
	a.Apply(z, flat)
	for block := range slices.Chunk(z, a.Width()) {
		for k := 0; offsets != nil && k < len(block); k++ {
			block[k] += offsets[len(y)]
		}
		y = append(y, link.Predict(g, block))
	}
	return y, nil
}

// Predict returns the expected observations at the rows of a design, such as new
// ones. offsets is nil unless the problem had them.
func (e Estimate) Predict(op linop.Operator, offsets []float64) ([]float64, error) {
	return Predict(op, e.Link, e.X, offsets)
}

func checkPrediction(op linop.Operator, g link.Link, x Point, offsets []float64) error {
	if op == nil || g == nil || x.IsEmpty() {
		return fault.Inputf("a prediction needs a design, a link and a point")
	}
	rows, cols := op.Dims()
	n, units := x.Dims()
	traits, isComplex := g.Traits(), op.IsComplex() || x.complex
	group := max(traits.Group, 1)
	switch {
	case op.IsComplex() && !traits.Radial:
		return fault.Inputf("the design is complex, and the %s model takes only a real one", traits.Name)
	case x.complex && !traits.Radial:
		return fault.Inputf("the point is complex, and the %s model takes only a real one", traits.Name)
	case n != cols || units != max(traits.Units, 1) || !x.isWhole():
		return fault.Inputf("the point is %d x %d, but the design has %d columns and the %s model %d units", n, units, cols, traits.Name, max(traits.Units, 1))
	case rows%group != 0:
		return fault.Inputf("the %s model takes %d rows for each equation, but the design has %d rows", traits.Name, group, rows)
	case offsets != nil && (len(offsets) != rows/group || isComplex):
		return fault.Inputf("there are %d offsets for %d equations: give one for each, and only for a real design and point", len(offsets), rows/group)
	}
	return nil
}
