package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// normalMatrix is that of both second-order methods:
//
//	sum A_m^T W_m A_m + c c^T / stiffness + the regulariser's curvature + ridge,
//
// where the term of rank 1 comes from the budget.
type normalMatrix struct {
	p                         *problem.Reduced
	matrix, weights, coupling []float64
	// A stiffness of 0 leaves the budget out. The ridge is in the scaled coordinates.
	stiffness, ridge float64
	// products is the number that conjugate gradients may still take in place of a factor.
	products int
	// stop, if not nil, ends them early.
	stop func() bool
	// lift is the share by which the diagonal is raised to outweigh rounding.
	lift float64
}

func newNormalMatrix(p *problem.Reduced) *normalMatrix {
	n, w := p.A.Len(), p.A.Width()
	return &normalMatrix{
		p: p, coupling: make([]float64, n),
		weights: make([]float64, p.A.Rows()*w*w), lift: 2e-15,
	}
}

// factorise forms and factors the matrix.
func (s *normalMatrix) factorise(addCurvature func(matrix []float64)) bool {
	p, n, stiffness, ridge := s.p, s.p.A.Len(), s.stiffness, s.ridge
	if s.matrix == nil {
		s.matrix = make([]float64, n*n)
	}
	for lift := s.lift; lift < 1; lift *= 100 {
		p.A.Gram(s.matrix, s.weights)
		if stiffness > 0 {
			for i, c := range s.coupling {
				kernel.Axpy(s.matrix[i*n:], c/stiffness, s.coupling[:i+1])
			}
		}
		addCurvature(s.matrix)
		for i, unit := range p.Column {
			s.matrix[i*n+i] += lift*s.matrix[i*n+i] + ridge/(unit*unit)
			if p.IsFixed(i) {
				s.isolate(i)
			}
		}
		if p.A.Cholesky(s.matrix, n) {
			s.lift = min(lift, 1e-12)
			return true
		}
	}
	return false
}

func (s *normalMatrix) isolate(i int) {
	n := s.p.A.Len()
	clear(s.matrix[i*n : i*n+i])
	for below := i + 1; below < n; below++ {
		s.matrix[below*n+i] = 0
	}
}

// solve sets direction to the Newton step for a gradient.
func (s *normalMatrix) solve(direction, gradient []float64) {
	kernel.ScaleTo(direction, -1, gradient)
	linalg.CholeskySolve(s.matrix, len(direction), direction)
}

// condition estimates that of the factored matrix, with its diagonal at 1, by inverse iteration.
func (s *normalMatrix) condition() float64 {
	n := s.p.A.Len()
	v, units := make([]float64, n), make([]float64, n)
	for i := range v {
		v[i], units[i] = math.Sin(float64(1+i*i)), kernel.Norm(s.matrix[i*n:][:i+1])
	}
	for range 2 {
		kernel.Normalize(v)
		floats.Mul(v, units)
		linalg.CholeskySolve(s.matrix, n, v)
		floats.Mul(v, units)
	}
	return kernel.Norm(v)
}
