package linalg

import (
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// OuterSum adds the outer products of rows, given one at a time, to a lower
// triangle, at the speed of Syrk.
type OuterSum struct {
	w           *workspace
	sum         Matrix
	held, limit int
	// waiting is set while the first of a pair of rough rows is in w.single.
	waiting bool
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
	o.count()
}

// AddRough adds the outer product of scale times the row, in float32: to about 1e-7, in half
// the time. The squares of its entries must be far within that type's range. Add must not be used too.
func (o *OuterSum) AddRough(row []float64, scale float64) {
	w := o.w
	if o.waiting = !o.waiting; o.waiting {
		w.single = slices.Grow(w.single[:0], len(row))[:len(row)]
		kernel.ScaleTo(w.single, scale, row)
		return
	}
	w.paired = true
	kernel.PackPairs(w.right.data[o.held*kernel.PanelWidth():], w.right.step, w.single, row, scale)
	o.count()
}

func (o *OuterSum) count() {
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
	if o.waiting {
		o.AddRough(o.w.single, 0)
	}
	o.flush()
	o.w.release()
}
