package subspace

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/singular"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// Tangent returns the tangent space at x, a matrix of at most the given rank,
// of the matrices of the rank that x has. It returns nil if x is zero. The
// design of the space has one unit, and blocks as wide as before.
//
// If Fixed is set it must mark the imaginary parts and nothing else.
func (m *Maker) Tangent(shape singular.Shape, rank int, x []float64) *Space {
	basis := newTangent(shape, rank, x)
	if basis == nil {
		return nil
	}
	group := m.A.Width() / basis.Parts()
	var op linop.Operator
	if m.stores(group * basis.RealCols()) {
		op = m.multiplyOut(basis, group)
	} else {
		op = newProduct(m.A, basis)
	}
	s := &Space{A: m.design(op, 1, group), Coordinates: make([]float64, basis.RealCols()), Fixed: basis.gauge(), expand: basis.Apply}
	basis.Adjoint(s.Coordinates, x)
	for k := range basis.left {
		_, column := basis.split(s.Coordinates, k)
		clear(column)
	}
	for i := 1; m.Fixed != nil && i < len(s.Fixed); i += 2 {
		s.Fixed[i], s.Coordinates[i] = true, 0
	}
	return s
}

// multiplyOut stores A B. Design.Row gives the conjugate of a complex row.
func (m *Maker) multiplyOut(basis *tangent, group int) linop.Operator {
	_, cols := basis.Dims()
	dense, row := m.dense(m.A.Rows()*group, cols), make([]float64, m.A.Len())
	for r := range dense.Rows {
		m.A.Row(row, r/group, r%group*dense.Parts())
		basis.Adjoint(dense.Data[r*dense.RealCols():][:dense.RealCols()], row)
	}
	basis.conjugate(dense.Data)
	return dense
}

// tangent is the basis B(w, l) = sum_k u_k w_k^T + l_k v_k^T, for orthonormal
// u_k that span the columns of a matrix and v_k that span its rows.
type tangent struct {
	matrix.Shape
	of          singular.Shape
	left, right [][]float64
	// pivots are rows in which the u_k are independent. Holding the l_k at zero
	// there removes the overlap of the two sums.
	pivots []int
	// spreadRight holds each conj(v_k) as kernel.Project takes it.
	spreadRight [][]float64
	room        []float64
}

func newTangent(shape singular.Shape, rank int, x []float64) *tangent {
	t := &tangent{of: shape, room: make([]float64, 2*shape.Cols*shape.Reals())}
	t.Complex = shape.Complex
	t.right, t.pivots = t.orthonormalRows(x, shape.Rows, rank)
	if len(t.right) == 0 {
		return nil
	}
	// x = sum_k (x conj(v_k)) v_k^T, so those products span its columns.
	size := shape.Rows * t.Parts()
	columns := make([]float64, len(t.right)*size)
	for k, v := range t.right {
		conjugate := slices.Clone(v)
		t.conjugate(conjugate)
		t.spreadRight = append(t.spreadRight, t.rowShape().Spread(make([]float64, 2*len(v)), conjugate, 1))
		kernel.Project(columns[k*size:][:size], x, t.spreadRight[k], len(v), t.Parts())
	}
	t.left, _ = t.orthonormalRows(columns, len(t.right), rank)
	t.Rows, t.Cols = shape.Rows*shape.Cols, len(t.left)*(shape.Rows+shape.Cols)
	return t
}

// orthonormalRows returns a basis of at most rank vectors for the rows of a, by
// Gram-Schmidt on the longest remaining row, and the rows that it took.
func (t *tangent) orthonormalRows(a []float64, rows, rank int) (basis [][]float64, taken []int) {
	a, size := slices.Clone(a), len(a)/rows
	negligible := 1e-11 * kernel.Norm(a)
	for range rank {
		longest, length := 0, 0.0
		for r := range rows {
			if l := kernel.Norm(a[r*size:][:size]); l > length {
				longest, length = r, l
			}
		}
		if !(length > negligible) || math.IsInf(length, 1) {
			break
		}
		v := slices.Clone(a[longest*size:][:size])
		kernel.Normalize(v)
		basis, taken = append(basis, v), append(taken, longest)
		for r := range rows {
			row := a[r*size:][:size]
			t.addMultiple(row, -t.inner(v, row), v)
		}
	}
	return basis, taken
}

// split returns w_k and l_k.
func (t *tangent) split(c []float64, k int) (row, column []float64) {
	rowLen, size := t.of.Cols*t.Parts(), (t.of.Rows+t.of.Cols)*t.Parts()
	return c[k*size:][:rowLen], c[k*size+rowLen : (k+1)*size]
}

func (t *tangent) gauge() []bool {
	fixed := make([]bool, t.RealCols())
	for k := range t.left {
		for _, pivot := range t.pivots[:len(t.left)] {
			at := (k*(t.of.Rows+t.of.Cols) + t.of.Cols + pivot) * t.Parts()
			fixed[at], fixed[at+t.Parts()-1] = true, true
		}
	}
	return fixed
}

func (t *tangent) Apply(x, c []float64) {
	clear(x)
	for k, u := range t.left {
		w, l := t.split(c, k)
		for r := range t.of.Rows {
			row := x[r*len(w):][:len(w)]
			t.addMultiple(row, t.entry(u, r), w)
			t.addMultiple(row, t.entry(l, r), t.right[k])
		}
	}
}

func (t *tangent) Adjoint(c, x []float64) {
	for k, u := range t.left {
		w, l := t.split(c, k)
		// The matrix's own adjoint gives x^H u, the conjugate of w.
		sums := t.room[:t.Parts()*len(w)]
		clear(sums)
		kernel.Accumulate(sums, x, u, len(w), t.Parts())
		t.rowShape().Collect(w, sums, 1)
		t.conjugate(w)
		kernel.Project(l, x, t.spreadRight[k], len(w), t.Parts())
	}
}

func (t *tangent) rowShape() matrix.Shape { return matrix.Shape{Cols: t.of.Cols, Complex: t.Complex} }

func (t *tangent) entry(v []float64, i int) complex128 {
	if t.Complex {
		return complex(v[2*i], v[2*i+1])
	}
	return complex(v[i], 0)
}

// inner returns a^H b.
func (t *tangent) inner(a, b []float64) complex128 {
	turned := 0.0
	for i := 0; t.Complex && i < len(a); i += 2 {
		turned += a[i]*b[i+1] - a[i+1]*b[i]
	}
	return complex(kernel.Dot(a, b), turned)
}

func (t *tangent) addMultiple(dst []float64, factor complex128, v []float64) {
	kernel.Axpy(dst, real(factor), v)
	for i := 0; t.Complex && i < len(v); i += 2 {
		dst[i] -= imag(factor) * v[i+1]
		dst[i+1] += imag(factor) * v[i]
	}
}

func (t *tangent) conjugate(v []float64) {
	for i := 1; t.Complex && i < len(v); i += 2 {
		v[i] = -v[i]
	}
}
