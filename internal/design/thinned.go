package design

import "github.com/anchored/anchored/internal/matrix"

// FirstAtStride is the first local equation whose number over all ranks is a multiple of stride.
func (d *Design) FirstAtStride(stride int) int { return (stride - d.FirstRow()%stride) % stride }

// Thinned returns a dense copy of every stride-th equation, counted over all ranks.
// It needs stored rows, and one row an equation.
func (d *Design) Thinned(stride int) *Design {
	first, n, reader := d.FirstAtStride(stride), d.shape.RealCols(), d.prepare().shards[0].stored
	few := &matrix.Dense[float64]{Shape: d.shape}
	few.Rows = (d.Rows() - first + stride - 1) / stride
	few.Data = make([]float64, few.Rows*n)
	for r := range few.Rows {
		row := few.Data[r*n:][:n]
		copy(row, reader.View(first+r*stride, row))
	}
	return New(Distribute(few, d.ranks), d.cfg)
}
