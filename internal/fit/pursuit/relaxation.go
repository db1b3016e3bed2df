package pursuit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Relaxation keeps the largest entries on the diagonal of the matrix P that solves
//
//	maximise <H, P> - rho |P|_1  over P >= 0 with a nuclear norm of 1.
func Relaxation(m *monitor.Monitor, h *hessian, set Sparse) ([]int, error) {
	n := len(h.units)
	if n > mostReals {
		return nil, fault.Inputf("the relaxation anchor works on a matrix of %d x %d reals, and its limit is %d a side: use the diagonal or the auto anchor", n, n, mostReals)
	}
	whole := h.matrix()
	// Most entries are noise, whose size sets the weight.
	const noiseMultiple, steps, tol = 1.5, 150, 1e-3
	noise := kernel.Norm(whole) / float64(n/set.Size)
	p := relax(m, whole, n, set.Size, noiseMultiple*noise, steps, tol)
	diagonal := make([]float64, n)
	for i := range diagonal {
		diagonal[i] = p[i*n+i]
	}
	return largest(sumRuns(diagonal, set.Size), set.Count), nil
}

// relax solves the relaxation by ADMM. The l1 norm sums over blocks of size x
// size, which hold a complex entry if size is 2.
func relax(m *monitor.Monitor, h []float64, n, size int, rho float64, steps int, tol float64) []float64 {
	p, sparse, dual := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	step := 0.2 / max(kernel.MaxAbs(h), 1e-300)
	projection := spectraplex{n: n, paired: size == 2, rank: 2}
	for change := math.NaN(); steps > 0 && !(change < tol) && m.Tick("relaxation", change); steps-- {
		floats.SubTo(p, sparse, dual)
		kernel.Axpy(p, step, h)
		projection.project(p)
		floats.Add(dual, p)
		change = floats.Distance(p, sparse, 2)
		shrinkBlocks(sparse, dual, n, size, step*rho)
		floats.Sub(dual, sparse)
	}
	return p
}

func shrinkBlocks(dst, v []float64, n, size int, cut float64) {
	for i := 0; i < n; i += size {
		for j := 0; j < n; j += size {
			squares := 0.0
			for r := i; r < i+size; r++ {
				for _, c := range v[r*n+j:][:size] {
					squares += c * c
				}
			}
			keep := 0.0
			if squares > cut*cut {
				keep = 1 - cut/math.Sqrt(squares)
			}
			for r := i; r < i+size; r++ {
				for at := r*n + j; at < r*n+j+size; at++ {
					dst[at] = keep * v[at]
				}
			}
		}
	}
}

// spectraplex projects on the positive semidefinite matrices of trace 1. The
// result has low rank, so a few eigenvectors suffice.
type spectraplex struct {
	n int
	// paired is set for the real form of a complex matrix, where each eigenvector
	// v has the twin i v.
	paired bool
	rank   int
}

func (s *spectraplex) project(p []float64) {
	const mostRank = 40
	multiply := func(dst, v []float64) { kernel.Project(dst, p, v, s.n, 1) }
	var values []float64
	var vectors [][]float64
	var level float64
	for {
		values, vectors = s.distinct(linalg.TopEigen(multiply, s.n, s.rank, linalg.EigenOptions{Tol: 1e-6}))
		level = math.Inf(-1)
		for k := range values {
			level = max(level, (floats.Sum(values[:k+1])-1)/float64(k+1))
		}
		if values[len(values)-1] <= level || s.rank >= min(s.n, mostRank) {
			break
		}
		s.rank = min(2*s.rank, mostRank)
	}
	clear(p)
	add := func(weight float64, v []float64) {
		for i, c := range v {
			kernel.Axpy(p[i*s.n:], weight*c, v)
		}
	}
	for k, v := range vectors {
		switch share := values[k] - level; {
		case share <= 0:
		case s.paired:
			add(share/2, v)
			add(share/2, twin(v))
		default:
			add(share, v)
		}
	}
}

// distinct drops the twins that Lanczos happened to find.
func (s *spectraplex) distinct(top linalg.Eigen) (values []float64, vectors [][]float64) {
	for k, v := range top.Vectors {
		if !s.paired || len(vectors) == 0 || math.Abs(kernel.Dot(twin(v), vectors[len(vectors)-1])) < 0.5 {
			values, vectors = append(values, top.Values[k]), append(vectors, v)
		}
	}
	return values, vectors
}

func twin(v []float64) []float64 {
	turned := make([]float64, len(v))
	for i := 0; i < len(v); i += 2 {
		turned[i], turned[i+1] = -v[i+1], v[i]
	}
	return turned
}
