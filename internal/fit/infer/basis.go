package infer

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Lengths here are those of a direction in the unknown, with each column of the
// Jacobian scaled to unit length, whose image has unit length.
const (
	// accurateLength is the longest direction that one Gram matrix, which squares the
	// condition number, still gives to about seven digits.
	accurateLength = 1e3
	// roughLength is the longest at which single precision leaves six digits.
	roughLength = 3
	// nullLength marks a direction whose image is rounding error.
	nullLength = 1e13
	// negligibleShare is the part of a direction below which a real is not said to be in it.
	negligibleShare = 1e-6
	// maxRounds suffices, since each round resolves about six digits of the condition number.
	maxRounds = 5
)

// Basis holds directions in the unknown whose images under the weighted Jacobian are
// orthonormal. With T their matrix, by rows, the inverse of J^T W J is T^T T.
//
// An ill-conditioned Jacobian is orthogonalised again in the directions found so far
// (shifted Cholesky QR), so that it loses no more digits than Householder's QR would.
type Basis struct {
	j       Jacobian
	weights []float64
	pins    [][]float64
	n, rank int
	// t is rank x n. A row is zero beyond the real that it stands for, which is in last.
	t    []float64
	last []int
	// lengths holds those of the weighted columns.
	lengths []float64
	// nulls spans the directions that no weighted row sees.
	nulls [][]float64
	// refined is set if one Gram matrix was not accurate enough, and rough if a rough one would be.
	refined, rough bool
}

// NewBasis orthogonalises the columns of a Jacobian in order, and skips those that
// earlier ones determine. Pins are further rows, which hold a symmetry in place.
func NewBasis(j Jacobian, weights []float64, pins ...[]float64) *Basis {
	n := j.A.Len()
	b := &Basis{j: j.stored(), weights: weights, pins: pins, n: n, rank: n, t: make([]float64, n*n), lengths: make([]float64, n)}
	gram := slices.Clone(j.Gram)
	if gram == nil {
		gram = b.j.gram(weights, false)
	}
	for i := range n {
		b.t[i*n+i], b.last = 1, append(b.last, i)
	}
	b.addPins(gram)
	for i := range n {
		b.lengths[i] = math.Sqrt(gram[i*n+i])
	}
	b.orthogonalise(gram)
	longest := 0.0
	for k := range b.rank {
		longest = max(longest, b.length(b.direction(k)))
	}
	b.refined, b.rough = longest > accurateLength, longest < roughLength
	for round, settled := 1, !b.refined; !settled && round < maxRounds; round++ {
		gram = b.gram(weights)
		b.addPins(gram)
		settled = b.orthogonalise(gram)
	}
	return b
}

// Rank is the number of independent columns.
func (b *Basis) Rank() int { return b.rank }

func (b *Basis) direction(k int) []float64 { return b.t[k*b.n:][:b.n] }

func (b *Basis) matrix() linalg.Matrix { return linalg.ByRows(b.t, b.rank, b.n) }

func (b *Basis) length(direction []float64) float64 {
	squares := 0.0
	for i, v := range direction {
		squares += v * v * b.lengths[i] * b.lengths[i]
	}
	return math.Sqrt(squares)
}

func (b *Basis) addPins(gram []float64) {
	for _, pin := range b.pins {
		q := b.coordinates(pin)
		for k, v := range q {
			kernel.Axpy(gram[k*b.rank:][:k+1], v, q[:k+1])
		}
	}
}

// orthogonalise is Cholesky's method by rows on the directions' Gram matrix, which it
// overwrites. It reports whether they were nearly orthogonal already.
func (b *Basis) orthogonalise(gram []float64) (settled bool) {
	size, shift := b.rank, 4e-16*float64(b.rank+100)
	var kept []int
	settled = true
	meter := halt.Meter{Signal: b.j.A.Stopping}
	for k := range size {
		meter.Spend(k * k)
		rank, own, end := len(kept), gram[k*size+k], b.last[k]+1
		if b.j.Fixed != nil && b.j.Fixed[b.last[k]] {
			continue
		}
		row, t := gram[rank*size:][:rank+1], b.direction(k)
		for r, c := range kept {
			row[r] = (gram[k*size+c] - kernel.Dot(row[:r], gram[r*size:][:r])) / gram[r*size+r]
			kernel.Axpy(t[:b.last[r]+1], -row[r], b.direction(r)[:b.last[r]+1])
		}
		left := max(own-kernel.Dot(row[:rank], row[:rank]), 0) + shift*own
		settled = settled && left >= own/4
		if row[rank] = math.Sqrt(left); !(row[rank]*nullLength > b.length(t)) {
			b.addNull(t)
			continue
		}
		kernel.Scale(t[:end], 1/row[rank])
		copy(b.direction(rank), t)
		b.last[rank], kept = b.last[k], append(kept, k)
	}
	b.rank = len(kept)
	return settled
}

func (b *Basis) addNull(direction []float64) {
	null, length := slices.Clone(direction), b.length(direction)
	for i, v := range null {
		if b.lengths[i] > 0 && math.Abs(v)*b.lengths[i] < negligibleShare*length {
			null[i] = 0
		}
	}
	b.nulls = append(b.nulls, null)
}

// coordinates returns T row.
func (b *Basis) coordinates(row []float64) []float64 {
	q := make([]float64, b.rank)
	for k := range q {
		q[k] = kernel.Dot(b.direction(k), row)
	}
	return q
}

// combine returns T^T q.
func (b *Basis) combine(q []float64) []float64 {
	x := make([]float64, b.n)
	for k, v := range q {
		kernel.Axpy(x, v, b.direction(k))
	}
	return x
}

// Solve returns the coefficients of the weighted least-squares fit of y, for a
// Jacobian without slopes.
func (b *Basis) Solve(y []float64) []float64 {
	x, gradient := make([]float64, b.n), make([]float64, b.n)
	// The second round refines the first against the data.
	for range 2 {
		b.j.A.Pass(gradient, nil, x, func(lo, hi int, z, _ []float64) {
			for i := lo; i < hi; i++ {
				z[i-lo] = b.weights[i] * (y[i] - z[i-lo])
			}
		})
		kernel.Axpy(x, 1, b.combine(b.coordinates(gradient)))
	}
	return x
}

// Whiten returns a row in the coordinates of the basis, where its squared length is
// the variance of its fitted value. It is nil if the weighted rows leave that value open.
func (b *Basis) Whiten(row []float64) []float64 {
	for _, null := range b.nulls {
		scale := 0.0
		for i, v := range null {
			scale += math.Abs(v * row[i])
		}
		if math.Abs(kernel.Dot(null, row)) > negligibleShare*scale {
			return nil
		}
	}
	return b.coordinates(row)
}

// stride is the length of a row in sweep, which ends in zeros. Rows that shared a vector would wait for each other.
func (b *Basis) stride() int { return max((b.rank+7)/8*8, 8) }

// sweep is Jacobian.sweep with the rows in the coordinates of the basis.
func (b *Basis) sweep(shards int, begin func(shard int) func(lo, hi int, q []float64)) {
	// Each panel holds some directions as its columns, without the zeros that they all end in.
	width := kernel.PanelWidth()
	var panels [][]float64
	for k := 0; k < b.rank; k += width {
		count := min(width, b.rank-k)
		panel := make([]float64, (b.last[k+count-1]+1)*width)
		for c := range count {
			for i, v := range b.direction(k + c)[:len(panel)/width] {
				panel[i*width+c] = v
			}
		}
		panels = append(panels, panel)
	}
	b.j.sweep(shards, func(shard int) func(lo, hi int, rows []float64) {
		visit, tile := begin(shard), make([]float64, min(tileRows, b.j.A.Rows())*b.stride())
		p := kernel.Product{Alpha: 1, CRow: b.stride(), SRow: b.n, SDepth: 1, BDepth: width, BPanel: width}
		return func(lo, hi int, rows []float64) {
			q := tile[:(hi-lo)*p.CRow]
			clear(q)
			for k, panel := range panels {
				p.Rows, p.Cols, p.Depth, p.C, p.S = hi-lo, min(width, b.rank-k*width), len(panel)/width, q[k*width:], rows
				kernel.Update(&p, panel)
			}
			visit(lo, hi, q)
		}
	})
}

// gram returns the lower triangle of T J^T W J T^T, over all ranks.
func (b *Basis) gram(weights []float64) []float64 {
	r, threads := b.rank, b.j.A.Threads()
	if !b.refined {
		plain, half, gram := b.j.gram(weights, b.rough), make([]float64, r*b.n), make([]float64, r*r)
		linalg.Symmetrize(plain, b.n)
		linalg.Gemm(linalg.ByRows(half, r, b.n), 1, b.matrix(), linalg.ByRows(plain, b.n, b.n), threads)
		linalg.Gemm(linalg.ByRows(gram, r, r), 1, linalg.ByRows(half, r, b.n), b.matrix().T(), threads)
		return gram
	}
	sums := make([][]float64, b.j.shards())
	b.sweep(len(sums), func(shard int) func(lo, hi int, q []float64) {
		sums[shard] = make([]float64, r*r)
		return func(lo, hi int, q []float64) {
			for i, w := range weights[lo:hi] {
				kernel.ScaleTo(q[i*r:], math.Sqrt(w), q[i*b.stride():][:r])
			}
			linalg.Syrk(linalg.ByRows(sums[shard], r, r), 1, linalg.ByRows(q, hi-lo, r).T(), 1)
		}
	})
	for _, sum := range sums[1:] {
		kernel.Axpy(sums[0], 1, sum)
	}
	b.j.A.Sum(sums[0])
	return sums[0]
}

// variances returns the diagonal of T^T M T. A nil M is the identity.
func (b *Basis) variances(middle []float64) []float64 {
	mixed, diagonal := b.t, make([]float64, b.n)
	if middle != nil {
		mixed = make([]float64, b.rank*b.n)
		linalg.Symmetrize(middle, b.rank)
		linalg.Gemm(linalg.ByRows(mixed, b.rank, b.n), 1, linalg.ByRows(middle, b.rank, b.rank), b.matrix(), b.j.A.Threads())
	}
	for k := range b.rank {
		for i, v := range b.direction(k) {
			diagonal[i] += v * mixed[k*b.n+i]
		}
	}
	return diagonal
}
