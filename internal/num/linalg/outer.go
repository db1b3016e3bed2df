package linalg

import "github.com/anchored/anchored/internal/num/kernel"

// OuterSum adds the outer products of rows, given one at a time, to a lower
// triangle, at the speed of Syrk.
type OuterSum struct {
	w           *workspace
	sum         Matrix
	held, limit int
}

// NewOuterSum returns an OuterSum into sum, which is n x n by rows, and whose upper triangle is scratch.
func NewOuterSum(sum []float64, n, threads int) OuterSum {
	o := OuterSum{w: borrow(threads), sum: ByRows(sum, n, n), limit: blockDepth}
	if n <= 2*kernel.PanelWidth() {
		o.limit = 64 // so that narrow rows stay in the first-level cache
	}
	o.w.right.reset(o.limit, n)
	return o
}

// Add adds the outer product of the mixed row.
func (o *OuterSum) Add(row []float64, mix kernel.Mix) {
	kernel.Pack(o.w.right.data[o.held*kernel.PanelWidth():], o.w.right.step, row, mix)
	if o.held++; o.held == o.limit {
		o.flush()
	}
}

func (o *OuterSum) flush() {
	o.w.multiply(o.sum, 1, &o.w.right, o.held)
	o.held = 0
}

// Close completes the sum.
func (o *OuterSum) Close() {
	o.flush()
	o.w.release()
}
