// Package infer says how uncertain the coefficients of a fit are: their standard
// errors, intervals and p-values.
//
// It needs only the fit's Jacobian and what each row adds to the gradient, so one
// sandwich serves every link and loss, on streamed designs and over ranks alike.
package infer

import (
	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Jacobian holds the derivative of each row's mean in the unknown.
type Jacobian struct {
	A *design.Design
	// Slopes has the derivative of each local row's mean in its block of A x. If it is
	// nil, blocks hold one real and the Jacobian is A itself, which is read faster.
	Slopes []float64
	// Fixed marks the reals that are not estimated. It may be nil.
	Fixed []bool
	// Gram, if not nil, is the lower triangle of J^T W J for the weights of its basis.
	Gram []float64
}

// tileRows rows are multiplied at a time, and stay in the cache meanwhile.
const tileRows = 96

// stored returns a Jacobian whose rows can be read. That of an operator takes a
// product for each column.
func (j Jacobian) stored() Jacobian {
	a, n, w := j.A, j.A.Len(), j.A.Width()
	if a.HasRows() {
		return j
	}
	dense := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: a.Rows(), Cols: n}, Data: make([]float64, a.Rows()*n)}
	unit, z := make([]float64, n), make([]float64, a.Rows()*w)
	for c := range n {
		unit[c] = 1
		a.Apply(z, unit)
		unit[c] = 0
		for i, v := range z {
			if j.Slopes != nil {
				v *= j.Slopes[i]
			}
			dense.Data[i/w*n+c] += v
		}
	}
	return Jacobian{A: a.Sibling(design.Distribute(dense, a.Ranks()), design.Config{Threads: a.Threads()}), Fixed: j.Fixed, Gram: j.Gram}
}

// gram returns the lower triangle of J^T W J, over all ranks. A rough one has seven digits.
func (j Jacobian) gram(weights []float64, rough bool) []float64 {
	n, w, blocks := j.A.Len(), j.A.Width(), weights
	if j.Slopes != nil {
		blocks = make([]float64, len(weights)*w*w)
		for i, slope := range j.Slopes {
			for c, other := range j.Slopes[i/w*w:][:w] {
				blocks[i*w+c] = weights[i/w] * slope * other
			}
		}
	}
	gram := make([]float64, n*n)
	if rough {
		j.A.RoughGram(gram, blocks)
	} else {
		j.A.Gram(gram, blocks)
	}
	return gram
}

// shards is the number of threads that a sweep over the rows repays.
func (j Jacobian) shards() int {
	const leastEntries = 1 << 16
	return max(min(j.A.Threads(), j.A.Rows()*j.A.Len()/leastEntries), 1)
}

// sweep visits the local rows a tile at a time, on several threads. Each shard calls
// begin once, for the function that is given its tiles, and must not change them.
func (j Jacobian) sweep(shards int, begin func(shard int) func(lo, hi int, rows []float64)) {
	parallel.For(shards, shards, func(shard int) {
		visit, read := begin(shard), j.reader()
		lo, end := parallel.Split(j.A.Rows(), shards, shard)
		for meter := (halt.Meter{Signal: j.A.Stopping}); lo < end; lo += tileRows {
			meter.Spend(tileRows * j.A.Len() * j.A.Len())
			hi := min(lo+tileRows, end)
			visit(lo, hi, read(lo, hi))
		}
	})
	j.A.AddPasses(1)
}

// reader returns a function that gives up to tileRows rows, end to end, until its next call.
func (j Jacobian) reader() func(lo, hi int) []float64 {
	n, w := j.A.Len(), j.A.Width()
	tile := make([]float64, min(tileRows, j.A.Rows())*n)
	if j.Slopes != nil {
		a, component := j.A.Fork(1), make([]float64, n)
		return func(lo, hi int) []float64 {
			clear(tile)
			for i := lo * w; i < hi*w; i++ {
				a.Row(component, i/w, i%w)
				kernel.Axpy(tile[(i/w-lo)*n:][:n], j.Slopes[i], component)
			}
			return tile[:(hi-lo)*n]
		}
	}
	source := matrix.Reader(j.A.Operator().(matrix.Stored))
	return func(lo, hi int) []float64 { return matrix.ViewRows(source, lo, hi, tile[:(hi-lo)*n]) }
}
