package linalg

import (
	"math"

	"github.com/anchored/anchored/internal/kernel"
)

// Cholesky overwrites the lower triangle of a, which is n x n by rows, with L such
// that L L^T = a. The upper triangle is scratch. It reports whether a is positive definite.
func Cholesky(a []float64, n, threads int) bool {
	if n <= smallest {
		return factorSmall(ByRows(a, n, n))
	}
	w := borrow(threads)
	defer w.release()
	return w.factor(ByRows(a, n, n))
}

// smallest is the size of the diagonal blocks that are factored without kernels.
const smallest = 12

// factor takes a block of columns at a time: it factors the diagonal block,
// solves for the rows below, and takes their outer product from the rest.
func (w *workspace) factor(a Matrix) bool {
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
		if !w.factor(pivots) {
			return false
		}
		if rest == 0 {
			return true
		}
		w.pivots, w.c = pivots, a.Block(k+size, k, rest, size)
		w.right.reset(size, rest)
		w.run(rest*size*size, blocks(rest, kernel.PanelWidth()), w.solveTask)
		w.multiply(a.Block(k+size, k+size, rest, rest), -1, &w.right, size)
	}
}

// solveStrip multiplies a panel's worth of the rows of w.c by the inverse transpose
// of w.pivots, and leaves them both in place and packed.
func (w *workspace) solveStrip(strip int) {
	l, width := w.pivots, kernel.PanelWidth()
	rows := w.c.Block(strip*width, 0, min(width, w.c.Rows-strip*width), l.Rows)
	panel := w.right.column(strip * width)
	for r := range rows.Rows {
		copyStrided(panel[r:], width, rows.Data[r*rows.RowStride:], 1, l.Rows)
	}
	p := kernel.Product{Cols: rows.Rows, Alpha: -1, CRow: width, SRow: l.RowStride, SDepth: 1, BDepth: width}
	for k := range l.Rows {
		// Every eighth step takes the earlier rows from the next eight at once.
		first := k &^ 7
		p.C, p.S, p.Rows, p.Depth = panel[k*width:], l.Data[k*l.RowStride:], min(8, l.Rows-k), k
		if k == first {
			kernel.Update(&p, panel)
		} else {
			p.S, p.Rows, p.Depth = p.S[first:], 1, k-first
			kernel.Update(&p, panel[first*width:])
		}
		kernel.ScaleTo(p.C, 1/l.Data[k*l.RowStride+k], p.C[:rows.Rows])
	}
	for r := range rows.Rows {
		copyStrided(rows.Data[r*rows.RowStride:], 1, panel[r:], width, l.Rows)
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
