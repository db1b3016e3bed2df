package modelfile

import (
	"github.com/anchored/anchored"
	"github.com/anchored/anchored/linop"
)

// Evaluate returns, for each fit, the expected observation at every row of a
// design with Unknowns columns. A model fitted in logs gives logs. offsets may be nil.
func (f *File) Evaluate(op linop.Operator, offsets []float64) ([][]float64, error) {
	columns := make([][]float64, len(f.Fits))
	for i, fit := range f.Fits {
		g, err := fit.Model.Link()
		if err == nil {
			columns[i], err = anchored.Predict(op, g, anchored.NewPoint(fit.Coefficients, g.Traits().Units, f.Complex), offsets)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}
