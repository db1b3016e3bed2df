package basis

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/exact"
)

// Apply sets z to this process's blocks of A x, each rounded once, however much
// its terms cancel. It takes about as long as thirty passes. Without stored rows
// it is the operator's own product.
func Apply(a *design.Design, z, x []float64) {
	if !a.HasRows() {
		a.Apply(z, x)
		return
	}
	a.CountPass()
	row, width := make([]float64, a.Len()), a.Width()
	for i := range a.Rows() * width {
		a.Row(row, i/width, i%width)
		z[i], _ = exact.Dot(row, x)
	}
}
