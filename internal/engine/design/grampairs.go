package design

import "github.com/anchored/anchored/internal/num/kernel"

// addPairs uses both symmetries of a K-unit Gram matrix. Entry (ik, jl) is the sum
// of a_i a_j W_kl, so one product, of the pairs k >= l by the pairs i >= j, gives them
// all. Whatever the rank of W, that is half the work of Syrk at rank one.
func (d *Design) addPairs(sum []float64, s *shard, lo, hi int) {
	cols, units := d.shape.Cols, d.cfg.Units
	colPairs, unitPairs := cols*(cols+1)/2, units*(units+1)/2
	batch := min(max((32<<10)/colPairs, 16), 64)
	products := grow(&s.gram.mixed, batch*colPairs)
	p := kernel.Product{
		Rows: unitPairs, Cols: colPairs, Alpha: 1, C: grow(&s.gram.sums, unitPairs*colPairs), CRow: colPairs,
		S: grow(&s.gram.factors, batch*unitPairs), SRow: 1, SDepth: unitPairs, BDepth: colPairs, BPanel: kernel.PanelWidth(),
	}
	clear(p.C)
	s.gram.places = s.gram.places[:0]
	for k := range units {
		for l := range k + 1 {
			s.gram.places = append(s.gram.places, k*units+l)
		}
	}
	for m := lo; m < hi; m++ {
		if !pick(p.S[p.Depth*unitPairs:], d.gram.weights[m*units*units:], s.gram.places) {
			continue
		}
		pairProducts(products[p.Depth*colPairs:], s.stored.View(m, s.gram.row))
		if p.Depth++; p.Depth == batch {
			kernel.Update(&p, products)
			p.Depth = 0
		}
	}
	kernel.Update(&p, products)
	for row := range d.Len() {
		i, k := row/units, row%units
		for j := range i + 1 {
			for l := range units {
				sum[row*d.Len()+j*units+l] += p.C[pairIndex(k, l)*colPairs+pairIndex(i, j)]
			}
		}
	}
}

func pairIndex(i, j int) int { return max(i, j)*(max(i, j)+1)/2 + min(i, j) }

// pick copies the given places of src to dst, and reports whether any is not zero.
func pick(dst, src []float64, places []int) (nonzero bool) {
	dst = dst[:len(places)]
	for i, place := range places {
		dst[i] = src[place]
	}
	for _, v := range dst {
		if v != 0 {
			return true
		}
	}
	return false
}

// pairProducts lists a_i a_j for i >= j.
func pairProducts(dst, a []float64) {
	for i, scale := range a {
		if i >= 8 {
			kernel.ScaleTo(dst, scale, a[:i+1])
		} else {
			for j, v := range a[:i+1] {
				dst[j] = scale * v
			}
		}
		dst = dst[i+1:]
	}
}
