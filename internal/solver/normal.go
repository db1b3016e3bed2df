package solver

import (
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/linalg"
	"github.com/anchored/anchored/internal/problem"
)

// normalSystem forms and solves the Newton equations. Only the equations on or
// beyond their kink add to the matrix, and the budget adds one of rank 1.
type normalSystem struct {
	p               *problem.Reduced
	matrix, weights []float64
	coupling        []float64
	rows            *rowDual
	stiffness       [1]float64
	scratch         []float64
}

func newNormalSystem(p *problem.Reduced) *normalSystem {
	n, w := p.A.Len(), p.A.Width()
	return &normalSystem{
		p: p, matrix: make([]float64, n*n), coupling: make([]float64, n),
		weights: make([]float64, p.A.Rows()*w*w), scratch: make([]float64, p.A.Rows()*3*w),
	}
}

// weigh sets each equation's derivative of u+ in z, and leaves in pull its derivative in mu.
func (s *normalSystem) weigh(lo, hi int, pull, sums []float64) {
	p, d, w := s.p, s.rows, s.p.Rows.Width
	point, scratch := s.scratch[lo*3*w:][:w], s.scratch[(lo*3+1)*w:][:2*w]
	for m := lo; m < hi; m++ {
		v, weight := d.blocks(d.v, m, m+1), s.weights[m*w*w:(m+1)*w*w]
		sigma := d.sigma / p.RowStep[m]
		t := d.mu / d.sigma * p.RowStep[m]
		step := p.Rows.Prox(m, point, v, t)
		sums[0] += p.Rows.Curvature(weight, pull[(m-lo)*w:(m-lo+1)*w], point, v, step, t, scratch) / sigma
		for i := range weight {
			weight[i] *= sigma
		}
	}
}

// solve sets direction to the Newton step, with at least the given ridge in the
// scaled coordinates.
func (s *normalSystem) solve(direction, gradient []float64, rows *rowDual, terms []*termDual, ridge float64) {
	p, n := s.p, s.p.A.Len()
	s.rows = rows
	if rows.coupled() {
		p.A.Pass(s.coupling, s.stiffness[:], nil, s.weigh)
	} else {
		p.A.Pass(nil, s.stiffness[:], nil, s.weigh)
	}
	// Below this the ridge drowns in the rounding of the matrix.
	ridge = max(ridge, 1e-15*rows.sigma)
	for range 12 {
		s.form(terms, ridge)
		if linalg.Cholesky(s.matrix, n, p.A.Threads()) {
			for i, g := range gradient {
				direction[i] = -g
			}
			linalg.CholeskySolve(s.matrix, n, direction)
			return
		}
		ridge = max(100*ridge, 1e-12*rows.sigma)
	}
	clear(direction)
}

func (s *normalSystem) form(terms []*termDual, ridge float64) {
	p, n := s.p, s.p.A.Len()
	p.A.Gram(s.matrix, s.weights)
	if s.rows.coupled() && s.stiffness[0] > 0 {
		for i, c := range s.coupling {
			kernel.Axpy(s.matrix[i*n:], c/s.stiffness[0], s.coupling[:i+1])
		}
	}
	for _, d := range terms {
		d.addCurvature(s.matrix)
	}
	for i, unit := range p.Column {
		s.matrix[i*n+i] += ridge / (unit * unit)
		if !p.IsFixed(i) {
			continue
		}
		clear(s.matrix[i*n : i*n+i])
		for below := i + 1; below < n; below++ {
			s.matrix[below*n+i] = 0
		}
	}
}
