package singular

import (
	"math"
	"math/rand/v2"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	// Subspace iteration repays a matrix whose shorter side is at least leastSide, and
	// sidesPerVector times the number of vectors.
	leastSide, sidesPerVector = 200, 8
	// spareVectors make the leading ones converge faster.
	spareVectors = 6
	// After mostSweeps the values that are still confused are all but equal, so that it
	// matters little to a truncation which of them it keeps.
	mostSweeps = 30
	settled    = 1e-14
)

// FactorLeading is Factor for a caller that needs only the first rank values. Those after
// them may come out as 0. On a large matrix it takes a small part of the time.
func (s *SVD) FactorLeading(x []float64, rank int) {
	count, size := (rank+spareVectors)*s.Reals(), kernel.MaxAbs(x)
	// Far from 1, the squares of the entries could leave the range of float64.
	if s.short < max(leastSide, sidesPerVector*count) || !(size > 1e-100 && size < 1e100) {
		s.Factor(x)
		return
	}
	s.unfold(s.tall, x)
	s.known, s.meter = 0, halt.Meter{}
	basis, images := linalg.ByRows(s.scratch, count, s.short), s.left[:s.long*count]
	small := New(Shape{Rows: s.long, Cols: count})
	small.Stop = s.Stop
	random, long := rand.New(rand.NewPCG(1, 1)), halt.Meter{Signal: s.Stop}
	clear(basis.Data)
	for sweep, before := 0, 0.0; ; sweep++ {
		s.orthonormalize(basis.Data, random)
		kernel.Project(images, s.tall, basis.Data, s.short, count)
		small.Factor(images)
		kept := kernel.Norm(small.values[:rank*s.Reals()])
		// A stop ends the sweeps and not the work: the matrix still gets its rank.
		if sweep == mostSweeps || sweep > 1 && (math.Abs(kept-before) <= settled*kept || !halt.Try(func() { long.Spend(2 * halt.VectorCost * count * len(s.tall)) })) {
			break
		}
		before = kept
		clear(basis.Data)
		kernel.Accumulate(basis.Data, s.tall, images, s.short, count)
	}
	clear(s.values[copy(s.values, small.values):])
	clear(s.right[:count*s.short])
	linalg.Gemm(linalg.ByRows(s.right, count, s.short), 1, linalg.ByRows(small.right, count, count), basis, 1)
}

// orthonormalize makes the rows of basis orthonormal, and draws those that vanish. For a
// complex matrix each second row is i times the one before, so that they span complex vectors.
func (s *SVD) orthonormalize(basis []float64, random *rand.Rand) {
	for at := 0; at < len(basis); at += s.short * s.Reals() {
		v := basis[at:][:s.short]
		for !s.orthogonalize(v, basis[:at]) {
			for i := range v {
				v[i] = random.NormFloat64()
			}
		}
		for i := 0; s.Complex && i < len(v); i += 2 {
			basis[at+s.short+i], basis[at+s.short+i+1] = -v[i+1], v[i]
		}
	}
}

// orthogonalize takes the earlier rows out of v twice, and reports whether more than rounding is left.
func (s *SVD) orthogonalize(v, earlier []float64) bool {
	var length float64
	for range 2 {
		for at := 0; at < len(earlier); at += s.short {
			row := earlier[at:][:s.short]
			kernel.Axpy(v, -kernel.Dot(v, row), row)
		}
		length = kernel.Normalize(v)
	}
	return length > 0.5
}
