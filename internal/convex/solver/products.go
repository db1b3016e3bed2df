package solver

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// Fewer products than fewestProducts are not worth trying before a factor.
	fewestProducts = 15
	// mostProducts bounds one solve where there can be no factor. Even a rough direction descends.
	mostProducts = 400
	// A thin factor is of heavyShare rows for each unknown, and has failed if it needs more than thinProducts.
	heavyShare, thinProducts = 1.5, 40
	// coarseForcing is the least share of a residual that products in float32 can leave.
	coarseForcing = 1e-5
)

// iterate is solve by conjugate gradients, which need only passes. They are
// preconditioned by the thin factor or, without one, by the diagonal.
func (s *normalMatrix) iterate(direction, gradient []float64, forcing float64, limit int) (taken int, converged bool) {
	p, w, a := s.p, s.p.A.Width(), s.p.A
	if s.held == noFactor {
		if a = a.Coarse(); a != p.A {
			forcing = max(forcing, coarseForcing)
		}
	}
	// The system is solved with its diagonal at about 1.
	units, x := s.diagonal(), make([]float64, len(direction))
	for i, entry := range units {
		units[i] = 1 / math.Sqrt(entry)
	}
	p.ZeroFixed(units)
	weigh := func(lo, hi int, z, _ []float64) { applyBlocks(z, s.weights[lo*w*w:hi*w*w], w) }
	bends := s.terms.products()
	cg := linalg.CG{Tol: forcing, MaxIter: limit, Stop: s.stop, Apply: func(dst, v []float64) {
		a.Pass(dst, nil, floats.MulTo(x, units, v), weigh)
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
	if s.held == thinFactor {
		cg.Precondition = func(dst, v []float64) {
			linalg.CholeskySolve(s.matrix, len(dst), over(dst, v, units))
			over(dst, dst, units)
		}
	}
	right := floats.MulTo(make([]float64, len(direction)), units, gradient)
	kernel.Scale(right, -1)
	clear(direction)
	taken, converged = cg.Solve(direction, right)
	floats.Mul(direction, units)
	return taken, converged
}

// over sets dst to v divided by units, and to 0 where they are.
func over(dst, v, units []float64) []float64 {
	for i, unit := range units {
		if entry := v[i]; unit > 0 {
			dst[i] = entry / unit
		} else {
			dst[i] = 0
		}
	}
	return dst
}

// heft is the mean weight of a real of local equation m, in the scaled coordinates.
func (s *normalMatrix) heft(m int) (mean float64) {
	w := s.p.A.Width()
	for i := range w {
		mean += s.weights[(m*w+i)*w+i]
	}
	return mean * s.p.RowStep[m] / float64(w)
}

// diagonal returns about that of the matrix. A column of a dense design sees the rows'
// mean weight, and one of a sparse design that of its own few.
func (s *normalMatrix) diagonal() []float64 {
	p := s.p
	diagonal, mean := make([]float64, p.A.Len()), 0.0
	if sparse, ok := p.A.Operator().(*matrix.Sparse); ok && p.A.Width() == 1 {
		for m, weight := range s.weights {
			columns, values := sparse.Entries(m)
			for i, j := range columns {
				diagonal[j] += weight * values[i] * values[i]
			}
		}
		p.A.Sum(diagonal)
	} else {
		mean = p.Total(s.heft) / p.Count
	}
	for i, unit := range p.Column {
		diagonal[i] += (mean + s.ridge) / (unit * unit)
	}
	s.terms.addDiagonal(diagonal)
	return diagonal
}

// heavyRows returns the weights of the heaviest equations, with the others at zero,
// and the ridge that stands for those.
func (s *normalMatrix) heavyRows() (weights []float64, rest float64) {
	p, size := s.p, s.p.A.Width()*s.p.A.Width()
	hefts := make([]float64, p.A.Rows())
	for m := range hefts {
		hefts[m] = s.heft(m)
	}
	sorted := p.A.Gather(hefts)
	slices.Sort(sorted)
	least := sorted[max(len(sorted)-int(heavyShare*float64(p.A.Len())), 0)]
	weights = slices.Clone(s.weights)
	return weights, p.Total(func(m int) float64 {
		if hefts[m] >= least {
			return 0
		}
		clear(weights[m*size:][:size])
		return hefts[m]
	}) / p.Count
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
