package design

import "github.com/anchored/anchored/internal/operator/matrix"

// Density is the work of a pass over that of a dense design of the same shape,
// roughly, and the same on all ranks. An opaque operator counts as dense.
func (d *Design) Density() float64 {
	// An FFT and what goes with it cost about as much for each value as this many entries.
	const framedEntries = 24
	density := []float64{1}
	if sparse, ok := d.stored.(*matrix.Sparse); ok {
		density[0] = float64(sparse.RowBytes()) / float64(8*d.shape.RealCols())
	} else if d.stored == nil && d.framed != nil {
		density[0] = framedEntries / float64(d.shape.Cols)
	}
	d.Max(density)
	return density[0]
}
