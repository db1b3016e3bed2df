package matrix

import (
	"cmp"
	"slices"
	"unsafe"
)

// Sparse is a matrix in compressed sparse rows. Columns count reals, so that a
// complex entry takes two places, and they rise strictly within a row.
type Sparse struct {
	Shape
	start   []int
	columns []int32
	values  []float64
}

// NewSparse copies valid CSR arrays, sorting each row and summing repeated entries.
func NewSparse(shape Shape, rowStart, columns []int, values []float64) *Sparse {
	type entry struct {
		column int32
		value  float64
	}
	a := &Sparse{shape, make([]int, shape.Rows+1), make([]int32, 0, len(values)), make([]float64, 0, len(values))}
	parts := shape.Parts()
	var row []entry
	for r := range shape.Rows {
		if lo, hi := rowStart[r], rowStart[r+1]; parts == 1 && risesStrictly(columns[lo:hi]) {
			for _, j := range columns[lo:hi] {
				a.columns = append(a.columns, int32(j))
			}
			a.values = append(a.values, values[lo:hi]...)
			a.start[r+1] = len(a.values)
			continue
		}
		row = row[:0]
		for i := rowStart[r] * parts; i < rowStart[r+1]*parts; i++ {
			row = append(row, entry{int32(columns[i/parts]*parts + i%parts), values[i]})
		}
		slices.SortStableFunc(row, func(p, q entry) int { return cmp.Compare(p.column, q.column) })
		for i, e := range row {
			if i > 0 && e.column == row[i-1].column {
				a.values[len(a.values)-1] += e.value
				continue
			}
			a.columns, a.values = append(a.columns, e.column), append(a.values, e.value)
		}
		a.start[r+1] = len(a.values)
	}
	return a
}

func risesStrictly(columns []int) bool {
	for i := 1; i < len(columns); i++ {
		if columns[i] <= columns[i-1] {
			return false
		}
	}
	return true
}

// Entries returns the stored part of row r, which the caller must not change.
func (a *Sparse) Entries(r int) (columns []int32, values []float64) {
	lo, hi := a.start[r], a.start[r+1]
	return a.columns[lo:hi], a.values[lo:hi]
}

// Apply sets dst to A x.
func (a *Sparse) Apply(dst, x []float64) { a.apply(a, dst, x) }

// Adjoint sets dst to A^H u.
func (a *Sparse) Adjoint(dst, u []float64) { a.adjoint(a, dst, u) }

// Project implements Stored.
func (a *Sparse) Project(z, x []float64, lo, hi, vectors int) {
	n := a.RealCols()
	for r := lo; r < hi; r++ {
		columns, values := a.Entries(r)
		switch block := z[(r-lo)*vectors:][:vectors]; vectors {
		case 1:
			block[0] = gather(columns, values, x[:n])
		case 2:
			block[0], block[1] = gather(columns, values, x[:n]), gather(columns, values, x[n:2*n])
		default:
			clear(block)
			for i, value := range values[:len(columns)] {
				for v, entry := range x[int(columns[i])*vectors:][:len(block)] {
					block[v] += value * entry
				}
			}
		}
	}
}

// at is &x[column]. A check of its bounds would take a third of a pass, so callers cut x to the matrix's width.
func at(x []float64, column int32) *float64 {
	return (*float64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 8*uintptr(uint32(column))))
}

// gather keeps four sums, so that no addition waits for the one before.
func gather(columns []int32, values, x []float64) float64 {
	var s0, s1, s2, s3 float64
	values = values[:len(columns)]
	i := 0
	for ; i < len(columns)-3; i += 4 {
		s0 += values[i] * *at(x, columns[i])
		s1 += values[i+1] * *at(x, columns[i+1])
		s2 += values[i+2] * *at(x, columns[i+2])
		s3 += values[i+3] * *at(x, columns[i+3])
	}
	for ; i < len(columns); i++ {
		s0 += values[i] * *at(x, columns[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// Accumulate implements Stored.
func (a *Sparse) Accumulate(g, u []float64, lo, hi, vectors int) {
	n := a.RealCols()
	for r := lo; r < hi; r++ {
		columns, values := a.Entries(r)
		for v, weight := range u[(r-lo)*vectors:][:vectors] {
			if weight != 0 {
				scatter(g[v*n:][:n], weight, columns, values)
			}
		}
	}
}

// AddOuterRow adds to sums, which is as long as a row, the products of the weight,
// the stored entry at a place in row r, and each entry up to that one.
func (a *Sparse) AddOuterRow(sums []float64, weight float64, r, place int) {
	columns, values := a.Entries(r)
	scatter(sums[:a.RealCols()], weight*values[place], columns[:place+1], values)
}

func scatter(sums []float64, weight float64, columns []int32, values []float64) {
	values = values[:len(columns)]
	i := 0
	for ; i < len(columns)-3; i += 4 {
		*at(sums, columns[i]) += weight * values[i]
		*at(sums, columns[i+1]) += weight * values[i+1]
		*at(sums, columns[i+2]) += weight * values[i+2]
		*at(sums, columns[i+3]) += weight * values[i+3]
	}
	for ; i < len(columns); i++ {
		*at(sums, columns[i]) += weight * values[i]
	}
}

// View implements Stored.
func (a *Sparse) View(r int, scratch []float64) []float64 {
	row := scratch[:a.RealCols()]
	clear(row)
	columns, values := a.Entries(r)
	for i, j := range columns {
		row[j] = values[i]
	}
	return row
}

// RowBytes implements Stored.
func (a *Sparse) RowBytes() int { return 8 + 12*(a.start[a.Rows]-a.start[0])/max(a.Rows, 1) }
