package design

import "github.com/anchored/anchored/internal/kernel"

// Gram sets the lower triangle of dst, which is Len x Len by rows, to the sum over
// all ranks of A_m^T W_m A_m. weights holds the positive semidefinite blocks W_m,
// Rows x Width x Width, or is nil for identities. The upper triangle is scratch.
func (d *Design) Gram(dst, weights []float64) {
	n, w := d.Len(), d.Width()
	clear(dst[:n*n])
	if d.stored == nil {
		d.gramByProducts(dst, weights)
		return
	}
	rows, mixed := make([]float64, w*n), make([]float64, n)
	for m := range d.Rows() {
		for c := range w {
			d.Row(rows[c*n:], m, c)
		}
		for c := range w {
			copy(mixed, rows[c*n:])
			if weights != nil {
				clear(mixed)
				kernel.Accumulate(mixed, rows, weights[(m*w+c)*w:][:w], n, 1)
			}
			for i, v := range mixed {
				if v != 0 {
					kernel.Axpy(dst[i*n:], v, rows[c*n:][:i+1])
				}
			}
		}
	}
	d.Sum(dst[:n*n])
}

// gramByProducts finds each row of the Gram matrix with one pass.
func (d *Design) gramByProducts(dst, weights []float64) {
	n, w := d.Len(), d.Width()
	var weigh RowFunc
	if weights != nil {
		weighted := make([]float64, d.Rows()*w)
		weigh = func(lo, hi int, z, _ []float64) {
			for i := lo * w; i < hi*w; i++ {
				weighted[i] = kernel.Dot(weights[i*w:][:w], z[(i/w-lo)*w:])
			}
			copy(z, weighted[lo*w:hi*w])
		}
	}
	basis := make([]float64, n)
	for i := range n {
		basis[i] = 1
		d.Pass(dst[i*n:][:n], nil, basis, weigh)
		basis[i] = 0
	}
}
