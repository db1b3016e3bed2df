// Package linalg holds the dense products, factorisations and Krylov methods that the solvers share.
package linalg

import "github.com/anchored/anchored/internal/num/kernel"

// Matrix views a slice as a matrix: entry (i, j) is Data[i*RowStride+j*ColStride].
type Matrix struct {
	Data                 []float64
	Rows, Cols           int
	RowStride, ColStride int
}

// ByRows views data as a matrix stored row after row.
func ByRows(data []float64, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// T views the transpose.
func (a Matrix) T() Matrix { return Matrix{a.Data, a.Cols, a.Rows, a.ColStride, a.RowStride} }

// Block views the rows x cols entries whose corner is (i, j).
func (a Matrix) Block(i, j, rows, cols int) Matrix {
	return Matrix{a.Data[i*a.RowStride+j*a.ColStride:], rows, cols, a.RowStride, a.ColStride}
}

// Gemm adds alpha a b to c, whose ColStride must be 1.
func Gemm(c Matrix, alpha float64, a, b Matrix, threads int) {
	if b.ColStride == 1 && (c.Rows <= 16 || b.Rows*b.Cols <= 2048) {
		// Packing would cost more than it saves.
		kernel.Update(&kernel.Product{
			Rows: c.Rows, Cols: c.Cols, Depth: a.Cols, Alpha: alpha, C: c.Data, CRow: c.RowStride,
			S: a.Data, SRow: a.RowStride, SDepth: a.ColStride, BDepth: b.RowStride, BPanel: kernel.PanelWidth(),
		}, b.Data)
		return
	}
	w := borrow(threads)
	defer w.release()
	const side = 8 * blockCols
	for k := 0; k < a.Cols; k += blockDepth {
		depth := min(blockDepth, a.Cols-k)
		for j := 0; j < c.Cols; j += side {
			w.right.fill(b.Block(k, j, depth, min(side, c.Cols-j)))
			for i := 0; i < c.Rows; i += side {
				w.left.fill(a.Block(i, k, min(side, c.Rows-i), depth).T())
				w.multiply(c.Block(i, j, w.left.cols, w.right.cols), alpha, &w.left, depth)
			}
		}
	}
}

// Syrk adds alpha a a^T to the lower triangle of c, whose ColStride must be 1.
// The upper triangle is scratch.
func Syrk(c Matrix, alpha float64, a Matrix, threads int) {
	w := borrow(threads)
	defer w.release()
	for k := 0; k < a.Cols; k += blockDepth {
		depth := min(blockDepth, a.Cols-k)
		w.right.fill(a.Block(0, k, a.Rows, depth).T())
		w.multiply(c, alpha, &w.right, depth)
	}
}

// Symmetrize copies the lower triangle of a, which is n x n by rows, to the upper.
func Symmetrize(a []float64, n int) {
	for i := range n {
		for j := range i {
			a[j*n+i] = a[i*n+j]
		}
	}
}
