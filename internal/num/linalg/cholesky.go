package linalg

import (
	"math"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Cholesky overwrites the lower triangle of a, which is n x n by rows, with L such
// that L L^T = a. The upper triangle is scratch. It reports whether a is positive definite.
func Cholesky(a []float64, n, threads int) bool { return CholeskyUntil(nil, a, n, threads) }

// CholeskyUntil is Cholesky for a matrix that may be too large to wait for.
func CholeskyUntil(stop halt.Signal, a []float64, n, threads int) bool {
	if n <= smallest {
		return factorSmall(ByRows(a, n, n))
	}
	w := borrow(threads)
	defer w.release()
	return w.factor(ByRows(a, n, n), halt.Meter{Signal: stop})
}

// smallest is the size of the diagonal blocks that are factored without kernels.
const smallest = 12

// factor takes a block of columns at a time: it factors the diagonal block,
// solves for the rows below, and takes their outer product from the rest.
func (w *workspace) factor(a Matrix, meter halt.Meter) bool {
	step := 96
	switch {
	case a.Rows <= smallest:
		return factorSmall(a)
	case a.Rows <= 48:
		step = smallest
	case a.Rows <= 400:
		step = 48
	}
	for k := 0; ; k += step {
		size := min(step, a.Rows-k)
		pivots, rest := a.Block(k, k, size, size), a.Rows-k-size
		if !w.factor(pivots, halt.Meter{}) {
			return false
		}
		if rest == 0 {
			return true
		}
		meter.Spend(rest * rest * size / 2)
		w.pivots, w.c = pivots, a.Block(k+size, k, rest, size)
		w.right.reset(size, rest)
		w.run(rest*size*size, blocks(rest, kernel.PanelWidth()), w.solveTask)
		w.multiply(a.Block(k+size, k+size, rest, rest), -1, &w.right, size)
	}
}

// solveStrip multiplies a panel's worth of the rows of w.c by the inverse transpose
// of w.pivots, whose size is a multiple of 4, and leaves them both in place and packed.
func (w *workspace) solveStrip(strip int) {
	l, width := w.pivots, kernel.PanelWidth()
	rows := w.c.Block(strip*width, 0, min(width, w.c.Rows-strip*width), l.Rows)
	panel := w.right.column(strip * width)
	clear(panel[:l.Rows*width])
	p := kernel.Product{Rows: 4, Cols: width, Alpha: -1, CRow: width, SRow: l.RowStride, SDepth: 1, BDepth: width}
	for k := 0; k < l.Rows; k += 4 {
		p.C, p.S, p.Depth = panel[k*width:], l.Data[k*l.RowStride:], k
		kernel.Update(&p, panel)
		substituteFour(rows.Block(0, k, rows.Rows, 4), l.Block(k, k, 4, 4), p.C, width)
	}
}

// substituteFour solves with a 4 x 4 diagonal block l for each row of b, to which it
// first adds the row's column of packed. It leaves the solution in both.
func substituteFour(b, l Matrix, packed []float64, width int) {
	l1, l2, l3 := l.Data[l.RowStride:], l.Data[2*l.RowStride:], l.Data[3*l.RowStride:]
	l10, l20, l21, l30, l31, l32 := l1[0], l2[0], l2[1], l3[0], l3[1], l3[2]
	d0, d1, d2, d3 := 1/l.Data[0], 1/l1[1], 1/l2[2], 1/l3[3]
	p0, p1, p2, p3 := packed[:b.Rows], packed[width:][:b.Rows], packed[2*width:][:b.Rows], packed[3*width:][:b.Rows]
	for r, at := 0, 0; r < len(p0); r, at = r+1, at+b.RowStride {
		row := b.Data[at : at+4 : at+4]
		x0 := (row[0] + p0[r]) * d0
		x1 := (row[1] + p1[r] - l10*x0) * d1
		x2 := (row[2] + p2[r] - l20*x0 - l21*x1) * d2
		x3 := (row[3] + p3[r] - l30*x0 - l31*x1 - l32*x2) * d3
		row[0], row[1], row[2], row[3] = x0, x1, x2, x3
		p0[r], p1[r], p2[r], p3[r] = x0, x1, x2, x3
	}
}

func factorSmall(a Matrix) bool {
	for j := range a.Rows {
		done, inverse := a.Data[j*a.RowStride:][:j], 0.0
		for i := j; i < a.Rows; i++ {
			row := a.Data[i*a.RowStride:][:j+1]
			rest := row[j]
			for k, v := range done {
				rest -= v * row[k]
			}
			if i > j {
				row[j] = rest * inverse
				continue
			}
			if positive := rest > 0 && rest <= math.MaxFloat64; !positive {
				return false
			}
			row[j] = math.Sqrt(rest)
			inverse = 1 / row[j]
		}
	}
	return true
}
