package basis

import (
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/linalg"
)

// NullSpace returns the directions along which the dependent columns of the given
// design cancel the others, with -1 for each real of each in turn.
func (b *Basis) NullSpace(a *design.Design) linalg.NullSpace {
	q, z, size := b.Design, make([]float64, a.Rows()*a.Width()), b.parts*b.units
	null := linalg.NullSpace{Squares: a.ColumnSquares()}
	for _, column := range b.Dependent {
		for i := column * size; i < (column+1)*size; i++ {
			v := make([]float64, a.Len())
			v[i] = 1
			a.Apply(z, v)
			q.Adjoint(v, z)
			b.Point(v, v)
			v[i] = -1
			null.Vectors = append(null.Vectors, v)
		}
	}
	return null
}
