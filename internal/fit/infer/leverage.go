package infer

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
)

// wideColumns is the number of columns from which float32 saves more than its conversions cost.
const wideColumns = 40

// leverages returns the share that each local row has in its own fitted value.
func (b *Basis) leverages() []float64 {
	// An error of a millionth of a leverage below this is as small a share of what is left.
	const modest = 0.5
	if b.n >= wideColumns && !b.refined && kernel.PairsPay() {
		if h := b.roughLeverages(); !b.j.A.Any(!(kernel.MaxAbs(h) < modest)) {
			return h
		}
	}
	b.rough = false // what rests on a row of high leverage cancels finely
	h, ones := pages.Make[float64](len(b.weights)), slices.Repeat([]float64{1}, b.stride())
	b.sweep(b.j.shards(), func(int) func(lo, hi int, q []float64) {
		return func(lo, hi int, q []float64) {
			kernel.Project(h[lo:hi], kernel.Multiply.Each(q, q, q), ones, len(ones), 1)
			kernel.Multiply.Each(h[lo:], h[lo:hi], b.weights[lo:])
		}
	})
	return h
}

// roughLeverages multiplies in float32, with the weighted columns scaled to unit length.
// Neighbouring entries of a row make the pairs of a paired kernel.Product.
func (b *Basis) roughLeverages() []float64 {
	const stripRows = 32
	n, pairs, width := b.n, (b.n+1)/2, kernel.PanelWidth()
	inverses, step := make([]float64, n), pairs*width
	panels, scaled := make([]float64, (b.rank+width-1)/width*step), make([]float64, 2*b.rank)
	for j := range 2 * pairs {
		column := scaled[j%2*b.rank:][:b.rank]
		if clear(column); j < n && b.lengths[j] > 0 {
			inverses[j] = 1 / b.lengths[j]
			for k := range column {
				column[k] = b.t[k*n+j] * b.lengths[j]
			}
		}
		if j%2 == 1 {
			kernel.PackPairs(panels[j/2*width:], step, scaled[:b.rank], column, 1)
		}
	}
	h := pages.Make[float64](len(b.weights))
	b.j.sweep(b.j.shards(), func(int) func(lo, hi int, rows []float64) {
		strip, q := make([]float64, stripRows*pairs), make([]float64, stripRows*b.stride())
		p := kernel.Product{Alpha: 1, CRow: b.stride(), S: strip, SRow: pairs, SDepth: 1, BDepth: width, BPanel: step, Paired: true}
		return func(lo, hi int, rows []float64) {
			for ; lo < hi; lo, rows = lo+p.Rows, rows[p.Rows*n:] {
				p.Rows = min(stripRows, hi-lo)
				for r := range p.Rows {
					kernel.Narrow(strip[r*pairs:], math.Sqrt(b.weights[lo+r]), rows[r*n:][:n], inverses)
				}
				clear(q)
				for k := 0; k < b.rank; k += width {
					// The directions of a panel are zero beyond the last one's own real.
					p.Cols = min(width, b.rank-k)
					p.C, p.Depth = q[k:], b.last[k+p.Cols-1]/2+1
					kernel.Update(&p, panels[k/width*step:])
				}
				for r := range p.Rows {
					h[lo+r] = kernel.Dot(q[r*p.CRow:][:p.CRow], q[r*p.CRow:])
				}
			}
		}
	})
	return h
}
