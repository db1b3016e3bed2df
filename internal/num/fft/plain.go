package fft

import (
	"math"
	"unsafe"
)

type float interface{ float32 | float64 }

// number is a complex number whose arithmetic stays in F. Go's own multiplies
// complex64 in float64, and its real and imag take no type parameter.
type number[F float] struct{ re, im F }

func (a number[F]) plus(b number[F]) number[F]  { return number[F]{a.re + b.re, a.im + b.im} }
func (a number[F]) minus(b number[F]) number[F] { return number[F]{a.re - b.re, a.im - b.im} }
func (a number[F]) scaled(s F) number[F]        { return number[F]{s * a.re, s * a.im} }

func (a number[F]) times(b number[F]) number[F] {
	return number[F]{a.re*b.re - a.im*b.im, a.re*b.im + a.im*b.re}
}

// turned returns -i a.
func (a number[F]) turned() number[F] { return number[F]{a.im, -a.re} }

// plainOf holds the twins in Go of the vector kernels. F is the type of the parts of C.
type plainOf[C Complex, F float] struct{}

func (plainOf[C, F]) numbers(v []C) []number[F] {
	return unsafe.Slice((*number[F])(unsafe.Pointer(unsafe.SliceData(v))), len(v))
}

func (p plainOf[C, F]) kernels() *kernels[C] {
	return &kernels[C]{
		name:           "plain",
		butterflies:    p.butterflies,
		load:           p.load,
		store:          storeLanes[C],
		modulate:       p.modulate,
		multiply:       p.multiply,
		addConjProduct: p.addConjProduct,
	}
}

func (p plainOf[C, F]) multiply(dst, a, b []C) {
	to, right := p.numbers(dst)[:len(a)], p.numbers(b)[:len(a)]
	for i, v := range p.numbers(a) {
		to[i] = v.times(right[i])
	}
}

func (p plainOf[C, F]) addConjProduct(dst, a, b []C) {
	to, right := p.numbers(dst)[:len(a)], p.numbers(b)[:len(a)]
	for i, v := range p.numbers(a) {
		to[i] = to[i].plus(number[F]{v.re, -v.im}.times(right[i]))
	}
}

func (p plainOf[C, F]) modulate(dst, src []C, by product[C]) {
	lanes := Lanes[C]()
	for i, w := range p.numbers(by.factors) {
		to := p.numbers(dst)[i*lanes:][:lanes]
		for l, v := range p.numbers(src)[int(by.from[i])*lanes:][:lanes] {
			to[l] = v.times(w)
		}
	}
}

func (p plainOf[C, F]) load(cells []C, src View[C], place []int32, count int, scale float64) {
	lanes, from := Lanes[C](), p.numbers(src.Data)
	for j, at := range place {
		cell := p.numbers(cells)[int(at)*lanes:][:lanes]
		for l := range cell[:count] {
			cell[l] = from[j*src.Term+l*src.Lane].scaled(F(scale))
		}
		clear(cell[count:])
	}
}

func storeLanes[C Complex](dst View[C], cells []C, count int) {
	lanes := Lanes[C]()
	for j := range len(cells) / lanes {
		for l, v := range cells[j*lanes:][:count] {
			dst.Data[j*dst.Term+l*dst.Lane] = v
		}
	}
}

func (p plainOf[C, F]) butterflies(cells []C, s *stage[C], _ uintptr) {
	lanes, all, twiddles := Lanes[C](), p.numbers(cells), p.numbers(s.twiddles)
	step := s.span * lanes
	for lo := 0; lo < len(all); lo += s.radix * step {
		for j := range s.span {
			legs, w := all[lo+j*lanes:], twiddles[j*(s.radix-1):][:s.radix-1]
			switch s.radix {
			case 2:
				plainRadix2(legs, step, lanes, w)
			case 4:
				plainRadix4(legs, step, lanes, w)
			case 8:
				plainRadix8(legs, step, lanes, w)
			default:
				plainOddRadix(legs, step, lanes, w, p.numbers(s.roots))
			}
		}
	}
}

func plainRadix2[F float](legs []number[F], step, lanes int, w []number[F]) {
	p, q := legs[:lanes], legs[step:][:lanes]
	for l := range p {
		a, b := p[l], q[l].times(w[0])
		p[l], q[l] = a.plus(b), a.minus(b)
	}
}

func plainRadix4[F float](legs []number[F], step, lanes int, w []number[F]) {
	p, q, r, s := legs[:lanes], legs[step:][:lanes], legs[2*step:][:lanes], legs[3*step:][:lanes]
	for l := range p {
		a, b, c, d := p[l], q[l].times(w[0]), r[l].times(w[1]), s[l].times(w[2])
		a, c, b, d = a.plus(c), a.minus(c), b.plus(d), b.minus(d).turned()
		p[l], q[l], r[l], s[l] = a.plus(b), c.plus(d), a.minus(b), c.minus(d)
	}
}

func plainRadix8[F float](legs []number[F], step, lanes int, w []number[F]) {
	w = w[:7]
	for l := range lanes {
		x := legs[l:]
		a, b, c, d := x[0], x[2*step].times(w[1]), x[4*step].times(w[3]), x[6*step].times(w[5])
		a, c, b, d = a.plus(c), a.minus(c), b.plus(d), b.minus(d).turned()
		e0, e1, e2, e3 := a.plus(b), c.plus(d), a.minus(b), c.minus(d)
		a, b, c, d = x[step].times(w[0]), x[3*step].times(w[2]), x[5*step].times(w[4]), x[7*step].times(w[6])
		a, c, b, d = a.plus(c), a.minus(c), b.plus(d), b.minus(d).turned()
		o0, o1, o2, o3 := a.plus(b), c.plus(d), a.minus(b).turned(), c.minus(d)
		o1, o3 = o1.turned().plus(o1).scaled(math.Sqrt2/2), o3.turned().minus(o3).scaled(math.Sqrt2/2)
		x[0], x[step], x[2*step], x[3*step] = e0.plus(o0), e1.plus(o1), e2.plus(o2), e3.plus(o3)
		x[4*step], x[5*step], x[6*step], x[7*step] = e0.minus(o0), e1.minus(o1), e2.minus(o2), e3.minus(o3)
	}
}

// plainOddRadix pairs term k with term radix-k, which halves the products.
func plainOddRadix[F float](legs []number[F], step, lanes int, w, roots []number[F]) {
	radix := len(w) + 1
	var sums, differences [7]number[F]
	for l := range lanes {
		x, first := legs[l:], legs[l]
		for k := 1; 2*k < radix; k++ {
			a, b := x[k*step].times(w[k-1]), x[(radix-k)*step].times(w[radix-k-1])
			sums[k], differences[k] = a.plus(b), a.minus(b).turned()
			x[0] = x[0].plus(sums[k])
		}
		for j := 1; 2*j < radix; j++ {
			even, odd := first, number[F]{}
			for k, root := 1, j; 2*k < radix; k, root = k+1, root+j {
				if root >= radix {
					root -= radix
				}
				even = even.plus(sums[k].scaled(roots[root*lanes].re))
				odd = odd.plus(differences[k].scaled(roots[root*lanes+lanes/2].re))
			}
			x[j*step], x[(radix-j)*step] = even.plus(odd), even.minus(odd)
		}
	}
}
