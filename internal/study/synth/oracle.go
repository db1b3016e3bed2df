package synth

import "gonum.org/v1/gonum/floats"

// At returns f_m(x) and adds a subgradient to slope, as an oracle does. It takes
// a real design and a convex link.
func (p *Problem) At(slope []float64, m int, x []float64) (float64, error) {
	group, units := p.group(), p.Units()
	z, pull := make([]float64, group*units), make([]float64, group*units)
	row := func(r int) []float64 { return p.A[(m*group+r)*p.Cols:][:p.Cols] }
	for r := range group {
		p.multiply(z[r*units:][:units], row(r), x)
	}
	p.Link.Subgradient(pull, z)
	for r := range group {
		if units == 1 {
			floats.AddScaled(slope, pull[r], row(r))
			continue
		}
		for j, a := range row(r) {
			floats.AddScaled(slope[j*units:][:units], a, pull[r*units:][:units])
		}
	}
	return p.Link.Value(z), nil
}
