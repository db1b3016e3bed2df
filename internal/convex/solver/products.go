package solver

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	// Fewer products than fewestProducts are not worth trying before a factor.
	fewestProducts = 15
	// mostProducts bounds one solve. Even a rough direction descends.
	mostProducts = 400
	// coarseForcing is the least share of a residual that products in float32 can leave.
	coarseForcing = 1e-5
)

// iterate sets direction to the Newton step by conjugate gradients, which need
// only passes, until they leave the given share of the gradient. It reports false
// if they have used up their products, and a factor must serve.
func (s *normalMatrix) iterate(direction, gradient []float64, forcing float64, terms termDuals) bool {
	if s.p.A.Len() > largestNormal {
		s.products = math.MaxInt
	}
	if s.products < fewestProducts {
		return false
	}
	p, w, a := s.p, s.p.A.Width(), s.p.A.Coarse()
	if a != p.A {
		forcing = max(forcing, coarseForcing)
	}
	// The system is solved with its diagonal at about 1.
	units, x := s.diagonal(), make([]float64, len(direction))
	terms.addDiagonal(units)
	for i, entry := range units {
		units[i] = 1 / math.Sqrt(entry)
	}
	p.ZeroFixed(units)
	weigh := func(lo, hi int, z, _ []float64) { applyBlocks(z, s.weights[lo*w*w:hi*w*w], w) }
	bends := terms.products()
	cg := linalg.CG{Tol: forcing, MaxIter: min(s.products, mostProducts), Stop: s.stop, Apply: func(dst, v []float64) {
		for i, unit := range units {
			x[i] = unit * v[i]
		}
		a.Pass(dst, nil, x, weigh)
		if s.stiffness > 0 {
			kernel.Axpy(dst, kernel.Dot(s.coupling, x)/s.stiffness, s.coupling)
		}
		for _, bend := range bends {
			bend(dst, x)
		}
		for i, unit := range units {
			dst[i] = unit * (dst[i] + s.ridge*x[i]/(p.Column[i]*p.Column[i]))
		}
	}}
	right := make([]float64, len(direction))
	for i, unit := range units {
		right[i], direction[i] = -unit*gradient[i], 0
	}
	taken, converged := cg.Solve(direction, right)
	for i, unit := range units {
		direction[i] *= unit
	}
	s.products -= taken
	return converged || s.products >= fewestProducts
}

// diagonal returns about that of the matrix, without the regulariser: as if all rows had their mean weight.
func (s *normalMatrix) diagonal() []float64 {
	p, w := s.p, s.p.A.Width()
	mean := p.Total(func(m int) (trace float64) {
		for i := range w {
			trace += s.weights[(m*w+i)*w+i]
		}
		return trace * p.RowStep[m]
	}) / (p.Count * float64(w))
	diagonal := make([]float64, p.A.Len())
	for i, unit := range p.Column {
		diagonal[i] = (mean + s.ridge) / (unit * unit)
	}
	return diagonal
}

// applyBlocks multiplies each block of z, of width w, by its own matrix.
func applyBlocks(z, weights []float64, w int) {
	switch w {
	case 1:
		for i, weight := range weights {
			z[i] *= weight
		}
	case 2:
		for ; len(z) >= 2; z, weights = z[2:], weights[4:] {
			z[0], z[1] = weights[0]*z[0]+weights[1]*z[1], weights[2]*z[0]+weights[3]*z[1]
		}
	default:
		block := make([]float64, w)
		for ; len(z) > 0; z, weights = z[w:], weights[w*w:] {
			copy(block, z)
			for i := range block {
				z[i] = dot(block, weights[i*w:])
			}
		}
	}
}
