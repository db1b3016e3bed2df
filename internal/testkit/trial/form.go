package trial

import (
	"github.com/anchored/anchored"
	"github.com/anchored/anchored/linop"
)

// opaque hides all of an operator but its products.
type opaque struct{ linop.Operator }

// inForm gives the equations of a dense program the form that it names.
func (p *Program) inForm(stated anchored.Problem) (_ anchored.Problem, err error) {
	switch p.Form {
	case "operator":
		stated.Design = opaque{stated.Design}
	case "sparse":
		starts, columns, values := []int{0}, []int{}, []float64{}
		for m := range p.Rows {
			for j, entry := range p.row(m) {
				if entry != 0 {
					columns, values = append(columns, j), append(values, entry)
				}
			}
			starts = append(starts, len(values))
		}
		stated.Design, err = linop.CSR(p.Rows, p.Cols, starts, columns, values)
	case "oracle":
		g, pull := p.Link(), make([]float64, p.units())
		stated.Design, stated.Link = nil, nil
		stated.Oracle = &anchored.Oracle{Dim: len(p.Anchor), At: func(slope []float64, m int, x []float64) (float64, error) {
			z := p.block(m, x)
			g.Subgradient(pull, z)
			p.addPulledBack(slope, m, pull)
			return g.Value(z), nil
		}}
	}
	return stated, err
}
