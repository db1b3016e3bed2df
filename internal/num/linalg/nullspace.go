package linalg

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// NullSpace is that of a matrix whose columns have the squared lengths Squares.
type NullSpace struct {
	Vectors [][]float64
	Squares []float64
}

// shares returns what each column adds to the product with v, over the most that any does.
func (s NullSpace) shares(v []float64) []float64 {
	shares := make([]float64, len(v))
	for i, c := range v {
		shares[i] = math.Abs(c) * math.Sqrt(cmp.Or(s.Squares[i], 1))
	}
	kernel.Scale(shares, 1/kernel.MaxAbs(shares))
	return shares
}

// Involved lists the coordinates that take part in the null space, in order.
func (s NullSpace) Involved() (list []int) {
	const negligible = 1e-5
	for _, v := range s.Vectors {
		for i, share := range s.shares(v) {
			if share > negligible {
				list = append(list, i)
			}
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Shorten removes from x its part in the null space.
func (s NullSpace) Shorten(x []float64) {
	const rounding = 1e-10
	var basis [][]float64
	for _, v := range s.Vectors {
		null := slices.Clone(v)
		for i, share := range s.shares(v) {
			if share < rounding {
				null[i] = 0 // a column of tiny values would magnify it
			}
		}
		for range 2 {
			for _, other := range basis {
				kernel.Axpy(null, -kernel.Dot(null, other), other)
			}
		}
		kernel.Normalize(null)
		kernel.Axpy(x, -kernel.Dot(x, null), null)
		basis = append(basis, null)
	}
}
