package linalg

import "github.com/anchored/anchored/internal/num/kernel"

// solveRows is the number of rows that a triangular solve takes at once.
const solveRows = 8

// CholeskySolve overwrites b with the solution of L L^T x = b.
func CholeskySolve(l []float64, n int, b []float64) {
	SolveLower(l, n, b)
	SolveLowerT(l, n, b)
}

// SolveLower overwrites b with the solution of L x = b.
func SolveLower(l []float64, n int, b []float64) {
	var given [solveRows]float64
	for first := 0; first < n; first += solveRows {
		part := b[first:min(first+solveRows, n)]
		copy(given[:], part)
		kernel.Block[float64]{Data: l[first*n:], Rows: len(part), Cols: first, Stride: n}.Project(part, b, 1)
		for i := range part {
			rest := given[i] - part[i]
			row := l[(first+i)*n+first:][:i+1]
			for j, x := range part[:i] {
				rest -= row[j] * x
			}
			part[i] = rest / row[i]
		}
	}
}

// SolveLowerT overwrites b with the solution of L^T x = b.
func SolveLowerT(l []float64, n int, b []float64) {
	for first := (n - 1) &^ (solveRows - 1); first >= 0; first -= solveRows {
		part := b[first:min(first+solveRows, n)]
		for i := len(part) - 1; i >= 0; i-- {
			row := l[(first+i)*n+first:][:i+1]
			x := part[i] / row[i]
			part[i] = x
			for j, v := range row[:i] {
				part[j] -= v * x
			}
		}
		kernel.Update(&kernel.Product{
			Rows: 1, Cols: first, Depth: len(part), Alpha: -1, C: b, S: part, SDepth: 1, BDepth: n, BPanel: kernel.PanelWidth(),
		}, l[first*n:])
	}
}
