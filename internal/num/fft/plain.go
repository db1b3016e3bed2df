package fft

//go:generate go run -C ../kernel/gen ./fft -pkg fft -out ../../fft/kernels_amd64.s -stubs ../../fft/kernels_amd64.go

import "math"

// kernels are the inner loops, for one kind of processor.
type kernels struct {
	name string
	// butterflies runs one stage on every block of cells.
	butterflies func(cells []cell, s *stage)
	// load copies term j of a full strip into cells[place[j]].
	load func(cells []cell, src view, place []int32)
	// store copies cells, scaled, into a full strip.
	store    func(dst view, cells []cell, scale float64)
	modulate func(dst, src []cell, p product)
	// multiply and addConjProduct take slices of one length.
	multiply, addConjProduct func(dst, a, b []complex128)
}

// plain is the twin in Go of the vector kernels.
var plain = &kernels{
	name:        "plain",
	butterflies: plainButterflies,
	load:        func(cells []cell, src view, place []int32) { loadLanes(cells, src, place, lanes) },
	store:       func(dst view, cells []cell, scale float64) { storeLanes(dst, cells, scale, lanes) },
	modulate: func(dst, src []cell, p product) {
		for i, w := range p.factors {
			to := &dst[i]
			for l, v := range &src[p.from[i]] {
				to[l] = v * w
			}
		}
	},
	multiply:       plainMultiply,
	addConjProduct: plainAddConjProduct,
}

// active is the fastest set that this processor runs.
var active = available()[0]

func plainMultiply(dst, a, b []complex128) {
	for i, v := range a {
		dst[i] = v * b[i]
	}
}

func plainAddConjProduct(dst, a, b []complex128) {
	for i, v := range a {
		dst[i] += complex(real(v), -imag(v)) * b[i]
	}
}

// loadLanes is kernels.load for the first count lanes. It clears the others.
func loadLanes(cells []cell, src view, place []int32, count int) {
	for j, at := range place {
		c := &cells[at]
		for l := range count {
			c[l] = src.data[j*src.term+l*src.lane]
		}
		clear(c[count:])
	}
}

// storeLanes is kernels.store for the first count lanes.
func storeLanes(dst view, cells []cell, scale float64, count int) {
	for j := range cells {
		for l, v := range cells[j][:count] {
			dst.data[j*dst.term+l*dst.lane] = times(scale, v)
		}
	}
}

func plainButterflies(cells []cell, s *stage) {
	for lo := 0; lo < len(cells); lo += s.radix * s.span {
		for j := range s.span {
			legs, w := cells[lo+j:], s.twiddles[j*(s.radix-1):][:s.radix-1]
			switch s.radix {
			case 2:
				plainRadix2(legs, s.span, w)
			case 4:
				plainRadix4(legs, s.span, w)
			case 8:
				plainRadix8(legs, s.span, w)
			default:
				plainOddRadix(legs, s.span, w, s.roots)
			}
		}
	}
}

func plainRadix2(legs []cell, span int, w []complex128) {
	p, q := &legs[0], &legs[span]
	for l := range lanes {
		a, b := p[l], q[l]*w[0]
		p[l], q[l] = a+b, a-b
	}
}

func plainRadix4(legs []cell, span int, w []complex128) {
	p, q, r, s := &legs[0], &legs[span], &legs[2*span], &legs[3*span]
	for l := range lanes {
		p[l], q[l], r[l], s[l] = dft4(p[l], q[l]*w[0], r[l]*w[1], s[l]*w[2])
	}
}

func plainRadix8(legs []cell, span int, w []complex128) {
	var x [8]*cell
	for k := range x {
		x[k] = &legs[k*span]
	}
	for l := range lanes {
		e0, e1, e2, e3 := dft4(x[0][l], x[2][l]*w[1], x[4][l]*w[3], x[6][l]*w[5])
		o0, o1, o2, o3 := dft4(x[1][l]*w[0], x[3][l]*w[2], x[5][l]*w[4], x[7][l]*w[6])
		o1, o2, o3 = times(math.Sqrt2/2, turn(o1)+o1), turn(o2), times(math.Sqrt2/2, turn(o3)-o3)
		x[0][l], x[1][l], x[2][l], x[3][l] = e0+o0, e1+o1, e2+o2, e3+o3
		x[4][l], x[5][l], x[6][l], x[7][l] = e0-o0, e1-o1, e2-o2, e3-o3
	}
}

// plainOddRadix pairs term k with term radix-k, which halves the products.
func plainOddRadix(legs []cell, span int, w []complex128, roots []root) {
	radix := len(roots)
	var sums, differences [7]cell
	first := legs[0]
	for k := 1; 2*k < radix; k++ {
		for l := range lanes {
			a, b := legs[k*span][l]*w[k-1], legs[(radix-k)*span][l]*w[radix-k-1]
			sums[k][l], differences[k][l] = a+b, turn(a-b)
			legs[0][l] += a + b
		}
	}
	for j := 1; 2*j < radix; j++ {
		even, odd := first, cell{}
		for k := 1; 2*k < radix; k++ {
			r := &roots[j*k%radix]
			for l := range lanes {
				even[l] += times(r.cos[0], sums[k][l])
				odd[l] += times(r.sin[0], differences[k][l])
			}
		}
		for l := range lanes {
			legs[j*span][l], legs[(radix-j)*span][l] = even[l]+odd[l], even[l]-odd[l]
		}
	}
}

func dft4(a, b, c, d complex128) (_, _, _, _ complex128) {
	a, c, b, d = a+c, a-c, b+d, turn(b-d)
	return a + b, c + d, a - b, c - d
}

// turn returns -i v.
func turn(v complex128) complex128 { return complex(imag(v), -real(v)) }

func times(s float64, v complex128) complex128 { return complex(s*real(v), s*imag(v)) }
