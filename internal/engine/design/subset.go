package design

import (
	"slices"

	"github.com/anchored/anchored/internal/operator/matrix"
)

// FirstAtStride is the first local equation whose number over all ranks is a multiple of stride.
func (d *Design) FirstAtStride(stride int) int { return (stride - d.FirstRow()%stride) % stride }

// EveryNth lists the local equations whose numbers over all ranks are multiples of stride.
func (d *Design) EveryNth(stride int) []int {
	rows := make([]int, 0, d.Rows()/stride+1)
	for i := d.FirstAtStride(stride); i < d.Rows(); i += stride {
		rows = append(rows, i)
	}
	return rows
}

// Subset returns a dense copy of some local equations, followed by any further rows.
// It needs stored rows, and one row an equation. Every rank must call it.
func (d *Design) Subset(rows []int, further ...[]float64) *Design {
	n, reader := d.shape.RealCols(), d.prepare().shards[0].stored
	few := &matrix.Dense[float64]{Shape: d.shape}
	few.Rows = len(rows) + len(further)
	few.Data = make([]float64, few.Rows*n)
	for r, i := range rows {
		row := few.Data[r*n:][:n]
		copy(row, reader.View(i, row))
	}
	copy(few.Data[len(rows)*n:], slices.Concat(further...))
	return New(Distribute(few, d.ranks), d.cfg)
}
