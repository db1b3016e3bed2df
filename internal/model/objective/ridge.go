package objective

import (
	"slices"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Ridge is the penalty Weight |x|^2 / 2 on the user's unknown, less any intercept. It
// is smooth, so it counts as part of the loss, and stays when a regulariser is set aside.
type Ridge struct {
	Weight float64
	// Basis, if not nil, takes the model's unknown to the user's.
	Basis *basis.Basis
}

// addRidge adds the ridge's gradient to grad, unless that is nil, and returns its value.
func (m *Model) addRidge(grad, x []float64) float64 {
	if m.Ridge.Weight == 0 {
		return 0
	}
	users, b := slices.Clone(x), m.Ridge.Basis
	if b != nil {
		b.Point(users, users)
	}
	clear(users[:m.Exempt()])
	value := m.Ridge.Weight * kernel.Dot(users, users) / 2
	if grad != nil {
		if b != nil {
			b.Gradient(users, users)
		}
		kernel.Axpy(grad, m.Ridge.Weight, users)
	}
	return value
}

// Hessian is Design.Gram for the blocks of Gradient, with the ridge.
func (m *Model) Hessian(dst, blocks []float64) {
	m.A.Gram(dst, blocks)
	if m.Ridge.Weight == 0 {
		return
	}
	n := m.A.Len()
	unit := make([]float64, n)
	for i := range n {
		unit[i] = 1
		m.addRidge(dst[i*n:][:n], unit)
		unit[i] = 0
	}
}

// RidgeDiagonal returns the diagonal of the ridge's Hessian, or nil unless that is all of it.
func (m *Model) RidgeDiagonal() []float64 {
	if m.Ridge.Weight == 0 || m.Ridge.Basis != nil {
		return nil
	}
	diagonal := slices.Repeat([]float64{m.Ridge.Weight}, m.A.Len())
	clear(diagonal[:m.Exempt()])
	return diagonal
}
