package nnls

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/anchored/anchored/internal/num/kernel"
)

// factors is a thin QR factorisation whose columns come and go, with one
// right-hand side. Column k is the sum over j <= k of r[k][j] q[j].
type factors struct {
	q, r [][]float64
	// coordinates holds the target's product with each q.
	coordinates []float64
}

// aim sets the right-hand side.
func (f *factors) aim(target []float64) {
	for j, q := range f.q {
		f.coordinates[j] = kernel.Dot(q, target)
	}
}

// push appends the column v/length, unless the others nearly span it.
func (f *factors) push(v []float64, length float64, target []float64) bool {
	k := len(f.q)
	if k == len(v) {
		return false
	}
	q, r := slices.Clone(v), make([]float64, k+1)
	kernel.Scale(q, 1/length)
	for range 2 { // the second round of Gram-Schmidt removes the rounding of the first
		for j, other := range f.q {
			part := kernel.Dot(other, q)
			kernel.Axpy(q, -part, other)
			r[j] += part
		}
	}
	if r[k] = kernel.Normalize(q); r[k] < 1e-13 {
		return false
	}
	f.q, f.r, f.coordinates = append(f.q, q), append(f.r, r), append(f.coordinates, kernel.Dot(q, target))
	return true
}

// remove deletes column k, and restores the triangle by Givens rotations.
func (f *factors) remove(k int) {
	f.r = slices.Delete(f.r, k, k+1)
	last := len(f.r)
	for j := k; j < last; j++ {
		cos, sin, _, _ := blas64.Rotg(f.r[j][j], f.r[j][j+1])
		rotate := func(pair []float64) {
			pair[0], pair[1] = cos*pair[0]+sin*pair[1], cos*pair[1]-sin*pair[0]
		}
		for _, column := range f.r[j:] {
			rotate(column[j:])
		}
		rotate(f.coordinates[j:])
		f.r[j] = f.r[j][:j+1]
		blas64.Implementation().Drot(len(f.q[j]), f.q[j], 1, f.q[j+1], 1, cos, sin)
	}
	f.q, f.coordinates = f.q[:last], f.coordinates[:last]
}

// solve sets x to the least-squares weights of the columns.
func (f *factors) solve(x []float64) {
	copy(x, f.coordinates)
	for k := len(x) - 1; k >= 0; k-- {
		x[k] /= f.r[k][k]
		kernel.Axpy(x, -x[k], f.r[k][:k])
	}
}

// residual sets dst to the part of the target that the columns do not span.
func (f *factors) residual(dst, target []float64) {
	copy(dst, target)
	for j, q := range f.q {
		kernel.Axpy(dst, -f.coordinates[j], q)
	}
}
