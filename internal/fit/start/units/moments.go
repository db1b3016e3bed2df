package units

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// moments is what the first two moments of a sample say about the units. For
// Gaussian rows, E[y a] and the range of E[y (a a^T - I)] lie in their span.
type moments struct {
	// linear is E[y a], the best linear fit.
	linear []float64
	// span holds the top eigenvectors of the two moments together.
	span [][]float64
}

func (s *sample) moments(units int, seed uint64, stop func() bool) moments {
	linear, rows := make([]float64, s.cols), float64(s.rows)
	for m, y := range s.y {
		kernel.Axpy(linear, s.fenced(y)/rows, s.row(m))
	}
	// The linear part adds only variance to the second moment, and so does the mean.
	curved, mean := make([]float64, s.rows), 0.0
	for m, y := range s.y {
		curved[m] = (s.fenced(y) - kernel.Dot(linear, s.row(m))) / s.spread
		mean += curved[m] / rows
	}
	direction := slices.Clone(linear)
	weight := math.Min(kernel.Normalize(direction)/s.spread, 1)
	both := func(dst, x []float64) {
		clear(dst)
		kernel.Axpy(dst, weight*kernel.Dot(direction, x), direction)
		for m, c := range curved {
			kernel.Axpy(dst, (c-mean)*kernel.Dot(x, s.row(m))/rows, s.row(m))
		}
	}
	eigen := linalg.TopEigen(both, s.cols, units, linalg.EigenOptions{Tol: 1e-2, Seed: seed, Stop: stop})
	return moments{linear, eigen.Vectors}
}
