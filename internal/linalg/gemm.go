// Package linalg holds the dense products, factorisations and Krylov methods that the solvers share.
package linalg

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
	multiply(c, alpha, a, b, false, threads)
}

// Syrk adds alpha a a^T to the lower triangle of c, whose ColStride must be 1.
// The upper triangle is scratch.
func Syrk(c Matrix, alpha float64, a Matrix, threads int) {
	multiply(c, alpha, a, a.T(), true, threads)
}

func multiply(c Matrix, alpha float64, a, b Matrix, _ bool, _ int) {
	for i := range c.Rows {
		for k := range a.Cols {
			v := alpha * a.Data[i*a.RowStride+k*a.ColStride]
			for j := range c.Cols {
				c.Data[i*c.RowStride+j] += v * b.Data[k*b.RowStride+j*b.ColStride]
			}
		}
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
