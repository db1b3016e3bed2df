package link

import "github.com/anchored/anchored/internal/num/kernel"

// A sum has the form that the interior-point method needs if all its terms share it.

// Pieces returns those of all the terms, or nil if one has none.
func (g *sum) Pieces(width int) (groups [][][]float64) {
	for t, term := range g.terms {
		if term == ReLU() {
			// Beside other terms its piece 0 counts.
			term, _ = Network(term, []float64{1})
		}
		polyhedral, ok := term.(interface{ Pieces(int) [][][]float64 })
		if !ok || polyhedral.Pieces(width) == nil {
			return nil
		}
		for _, group := range polyhedral.Pieces(width) {
			for _, slope := range group {
				setScaled(slope, slope, g.weights[t])
			}
			groups = append(groups, group)
		}
	}
	return groups
}

// smoothForm returns nil unless g has a known Hessian everywhere.
func smoothForm(g Link) expandable {
	if smooth, ok := g.(expandable); ok && g != Abs() {
		return smooth
	}
	return nil
}

type smoothSum struct{ *sum }

func (g smoothSum) Expand(gradient, hessian, z []float64) (value float64) {
	s := g.borrow(len(z))
	defer g.work.Put(s)
	clear(gradient)
	clear(hessian)
	for t, term := range g.smooth {
		value += g.weights[t] * term.Expand(s.gradient, s.hessian, z)
		kernel.Axpy(gradient, g.weights[t], s.gradient)
		kernel.Axpy(hessian, g.weights[t], s.hessian)
	}
	return value
}
