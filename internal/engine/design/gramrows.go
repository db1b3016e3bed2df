package design

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/operator/matrix"
)

func (d *Design) addPlainRows(outer *linalg.OuterSum, s *shard, lo, hi int) {
	weights, size := d.gram.weights, d.Width()*d.Width()
	for m := lo; m < hi; m++ {
		scale := 1.0
		if weights != nil {
			if weights[m*size] <= 0 {
				continue
			}
			scale = math.Sqrt(weights[m*size])
		}
		if row := s.stored.View(m, s.gram.row); d.gram.rough {
			outer.AddRough(row, scale)
		} else {
			outer.Add(row, kernel.Times(scale))
		}
	}
}

// complexGramFromParts turns the products of real and imaginary parts into the real form of A^H A.
func complexGramFromParts(p []float64, n int) {
	for i := 0; i < n; i += 2 {
		upper, lower := p[i*n:][:i+2], p[(i+1)*n:][:i+2]
		upper[i+1] = lower[i]
		for j := 0; j <= i; j += 2 {
			re, im := upper[j]+lower[j+1], upper[j+1]-lower[j]
			upper[j], upper[j+1], lower[j], lower[j+1] = re, -im, im, re
		}
	}
}

func (d *Design) addFactors(outer *linalg.OuterSum, s *shard, lo, hi int) {
	width, group := d.Width(), d.cfg.Group
	sums, mixed := grow(&s.gram.sums, d.vectors()*d.shape.RealCols()), grow(&s.gram.mixed, d.Len())
	for m := lo; m < hi; m++ {
		for factors := d.factorsOf(m, &s.gram); len(factors) > 0; factors = factors[width:] {
			if width == 2 && d.IsComplex() {
				outer.Add(s.stored.View(m, s.gram.row), kernel.ConjugateTimes(factors[0], factors[1]))
				continue
			}
			clear(sums)
			s.stored.Accumulate(sums, factors, m*group, (m+1)*group, d.vectors())
			d.shape.Collect(mixed, sums, d.cfg.Units)
			outer.Add(mixed, kernel.Times(1))
		}
	}
}

// factorsOf returns as few vectors v as it takes for W_m = sum of v v^T, by Cholesky with pivoting.
func (d *Design) factorsOf(m int, s *gramScratch) []float64 {
	const rounding = 1e-14
	width := d.Width()
	factors, rest := grow(&s.factors, width*width), grow(&s.block, width)
	if d.gram.weights == nil {
		clear(factors)
		for c := range width {
			factors[c*width+c] = 1
		}
		return factors
	}
	w := d.gram.weights[m*width*width:][:width*width]
	for c := range rest {
		rest[c] = w[c*width+c]
	}
	for done := 0; done < len(factors); done += width {
		pivot := -1
		for c, left := range rest {
			if spent := left <= 0 || left <= rounding*w[c*width+c]; !spent && (pivot < 0 || left > rest[pivot]) {
				pivot = c
			}
		}
		if pivot < 0 {
			return factors[:done]
		}
		v := factors[done:][:width]
		copy(v, w[pivot*width:])
		for earlier := 0; earlier < done; earlier += width {
			kernel.Axpy(v, -factors[earlier+pivot], factors[earlier:][:width])
		}
		kernel.Scale(v, 1/math.Sqrt(rest[pivot]))
		for c := range rest {
			rest[c] -= v[c] * v[c]
		}
		rest[pivot] = 0
	}
	return factors
}

// addEntries touches only the entries of the sum that a sparse row reaches.
func (d *Design) addEntries(sum []float64, s *shard, lo, hi int) {
	a, n, width, parts := d.stored.(*matrix.Sparse), d.Len(), d.Width(), d.shape.Parts()
	for m := lo; m < hi; m++ {
		columns, values := a.Entries(m)
		compact := matrix.Shape{Cols: len(values) / parts, Complex: d.IsComplex()}
		places := s.gram.places[:0]
		for i := 0; i < len(columns); i += parts {
			for c := range width {
				places = append(places, int(columns[i])/parts*width+c)
			}
		}
		s.gram.places = places
		sums, mixed := grow(&s.gram.sums, width*len(values)), grow(&s.gram.mixed, len(places))
		for factors := d.factorsOf(m, &s.gram); len(factors) > 0; factors = factors[width:] {
			for c, factor := range factors[:width] {
				kernel.ScaleTo(sums[c*len(values):], factor, values)
			}
			compact.Collect(mixed, sums, d.cfg.Units)
			for p, i := range places {
				row, scale := sum[i*n:][:i+1], mixed[p]
				for q, j := range places[:p+1] {
					row[j] += scale * mixed[q]
				}
			}
		}
	}
}
