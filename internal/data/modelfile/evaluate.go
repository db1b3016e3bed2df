package modelfile

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// Evaluate returns, for each fit, the expected observation at every row of a
// design with Unknowns columns. A model fitted in logs gives logs.
func (f *File) Evaluate(op linop.Operator) ([][]float64, error) {
	columns := make([][]float64, len(f.Fits))
	for i, fit := range f.Fits {
		g, err := fit.Model.Link()
		if err != nil {
			return nil, err
		}
		x, units := fit.Coefficients, g.Traits().Units
		switch {
		case op.IsComplex() && !g.Traits().Radial:
			return nil, fmt.Errorf("the design is complex, and the %s model takes only a real one", fit.Model.Name)
		case op.IsComplex() && !f.Complex:
			x = make([]float64, 2*len(x))
			for j, v := range fit.Coefficients {
				x[2*j] = v
			}
		case f.Complex && !op.IsComplex():
			// A real design acts on the real and the imaginary parts as on two units.
			units = 2
		}
		columns[i] = predict(design.New(op, design.Config{Units: units}), g, x)
	}
	return columns, nil
}

func predict(a *design.Design, g link.Link, x []float64) []float64 {
	defer a.Close()
	z, y := make([]float64, a.Rows()*a.Width()), make([]float64, 0, a.Rows())
	a.Apply(z, x)
	for block := range slices.Chunk(z, a.Width()) {
		y = append(y, link.Predict(g, block))
	}
	return y
}
