package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// curvature is the regulariser's part of a normal matrix.
type curvature interface {
	// addCurvature adds it to a lower triangle, and addDiagonal adds about its diagonal to a vector.
	addCurvature(matrix []float64)
	addDiagonal(diagonal []float64)
	// products returns functions that together add it times a direction to sum.
	products() []func(sum, direction []float64)
}

// normalMatrix is that of both second-order methods:
//
//	sum A_m^T W_m A_m + c c^T / stiffness + the regulariser's curvature + ridge,
//
// where the term of rank 1 comes from the budget.
type normalMatrix struct {
	p                         *problem.Reduced
	matrix, weights, coupling []float64
	terms                     curvature
	// A stiffness of 0 leaves the budget out. The ridge is in the scaled coordinates.
	stiffness, ridge float64
	// lift is the share by which the diagonal is raised to outweigh rounding.
	lift float64

	// held is what matrix holds for the present weights.
	held factorKind
	// rough allows a factor to be good to only seven digits.
	rough bool
	// products is the number that conjugate gradients may still take in place of a factor.
	// It is the largest int where there can be none.
	products int
	// thinned is set where a factor of the heavy rows, with conjugate gradients, is cheaper than one of all.
	thinned bool
	// stop, if not nil, ends conjugate gradients early.
	stop func() bool
}

type factorKind int

const (
	noFactor factorKind = iota
	thinFactor
	wholeFactor
)

func newNormalMatrix(p *problem.Reduced) *normalMatrix {
	n, w := p.A.Len(), p.A.Width()
	return &normalMatrix{p: p, coupling: make([]float64, n), weights: make([]float64, p.A.Rows()*w*w), lift: 2e-15}
}

// renew takes the present weights and coupling.
func (s *normalMatrix) renew(stiffness, ridge float64) {
	s.stiffness, s.ridge, s.held = stiffness, ridge, noFactor
}

// solve sets direction to the Newton step for a gradient, of which conjugate
// gradients may leave the share forcing. It takes the cheapest way that still works,
// and reports false if there is none.
func (s *normalMatrix) solve(direction, gradient []float64, forcing float64) bool {
	if s.held == noFactor && s.products >= fewestProducts {
		if s.products == math.MaxInt {
			s.iterate(direction, gradient, forcing, mostProducts)
			return true
		}
		taken, converged := s.iterate(direction, gradient, forcing, s.products)
		if s.products -= taken; converged {
			return true
		}
	}
	if s.held == noFactor && s.thinned {
		s.factorise(thinFactor)
	}
	if s.held == thinFactor {
		if _, s.thinned = s.iterate(direction, gradient, forcing, thinProducts); s.thinned {
			return true
		}
	}
	if s.held != wholeFactor && !s.factorise(wholeFactor) {
		clear(direction)
		return false
	}
	kernel.ScaleTo(direction, -1, gradient)
	linalg.CholeskySolve(s.matrix, len(direction), direction)
	return true
}

// factorise forms and factors the matrix.
func (s *normalMatrix) factorise(kind factorKind) bool {
	p, n, weights, ridge := s.p, s.p.A.Len(), s.weights, s.ridge
	if s.matrix == nil {
		s.matrix = pages.Make[float64](n * n)
	}
	if kind == thinFactor {
		var rest float64
		weights, rest = s.heavyRows()
		ridge += rest
	}
	for lift, rough := s.lift, s.rough; lift < 1; {
		if rough {
			p.A.RoughGram(s.matrix, weights)
		} else {
			p.A.Gram(s.matrix, weights)
		}
		if s.stiffness > 0 {
			for i, c := range s.coupling {
				kernel.Axpy(s.matrix[i*n:], c/s.stiffness, s.coupling[:i+1])
			}
		}
		s.terms.addCurvature(s.matrix)
		for i, unit := range p.Column {
			s.matrix[i*n+i] += lift*s.matrix[i*n+i] + ridge/(unit*unit)
			if p.IsFixed(i) {
				s.isolate(i)
			}
		}
		if p.A.Cholesky(s.matrix, n) {
			s.lift, s.held = min(lift, 1e-12), kind
			return true
		}
		if !rough {
			lift *= 100
		}
		rough = false
	}
	s.held = noFactor
	return false
}

func (s *normalMatrix) isolate(i int) {
	n := s.p.A.Len()
	clear(s.matrix[i*n : i*n+i])
	for below := i + 1; below < n; below++ {
		s.matrix[below*n+i] = 0
	}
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
