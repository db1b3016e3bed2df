package main

import (
	"fmt"

	"github.com/anchored/anchored/internal/num/kernel/gen/butterfly"
)

const (
	cellBytes = butterfly.CellBytes
	cellShift = 7
)

// complexes writes the routines of internal/num/fft, which describes their arguments.
type complexes struct {
	*routine
	precision
}

func writeFFT(f *file) {
	loads := []string{"cells *byte", "src *byte", "place *int32", "n int", "stride int", "scale float64"}
	stores := []string{"dst *byte", "cells *byte", "n int", "stride int"}
	products := []string{"dst *byte", "a *byte", "b *byte", "n int"}
	for _, p := range []precision{single, double} {
		write := func(name string, arguments []string, body func(complexes)) {
			f.write(fmt.Sprint(name, "C", 16*int(p)), arguments, func(r *routine) { body(complexes{r, p}) })
		}
		for _, radix := range butterfly.Radices {
			write(fmt.Sprint("radix", radix), []string{"cells *byte", "twiddles *byte", "roots *byte", "span int", "blocks int", "ahead uintptr"},
				func(c complexes) { c.butterflies(radix) })
		}
		write("modulate", []string{"dst *byte", "src *byte", "factors *byte", "from *int32", "n int"}, complexes.modulate)
		write("loadColumns", loads, func(c complexes) { c.loadStrip(false) })
		write("loadRows", loads, func(c complexes) { c.loadStrip(true) })
		write("storeColumns", stores, func(c complexes) { c.storeStrip(false) })
		write("storeRows", stores, func(c complexes) { c.storeStrip(true) })
		write("multiply", products, func(c complexes) { c.pointwise(false) })
		write("addConjProduct", products, func(c complexes) { c.pointwise(true) })
	}
	f.write("pull", []string{"z *byte", "amplitudes *float32", "n int", "relaxation float64", "nudge float64", "misfits *[4]float32"}, pull)
}

func (c complexes) bytes() int { return 2 * int(c.precision) }

func (c complexes) Add(a, b *vector) *vector      { return c.do(c.of(add), a, b) }
func (c complexes) Subtract(a, b *vector) *vector { return c.do(c.of(subtract), a, b) }
func (c complexes) Copy(a *vector) *vector        { return c.do(or, a, a) }

func (c complexes) Swapped(a *vector) *vector {
	s := c.vector()
	if c.precision == single {
		c.emit("VREV64 V%s.S4, V%s.S4", a, s)
	} else {
		c.emit("VEXT $8, V%s.B16, V%s.B16, V%s.B16", a, a, s)
	}
	return s
}

// realSigns returns the sign bits of the real parts.
func (c complexes) realSigns() *vector {
	bit, mask := c.integer(), c.zeros(1)[0]
	c.emit("MOVD $(1<<%d), %s", 8*int(c.precision)-1, bit)
	for lane := range vectorBytes / c.bytes() {
		c.emit("VMOV %s, V%s.D[%d]", bit, mask, lane)
	}
	return mask
}

// times returns x (re + i im), or x (re - i im) if combine subtracts.
func (c complexes) times(x, re, im, realSigns *vector, combine opcode) *vector {
	return c.into(c.do(c.of(multiply), x, re), c.of(combine), c.do(xor, c.Swapped(x), realSigns), im)
}

// factor spreads the parts of the number at p, and moves past it.
func (c complexes) factor(p integer) (re, im *vector) {
	return c.spread(c.precision, p, int(c.precision)), c.spread(c.precision, p, int(c.precision))
}

// legs is a butterfly.Machine.
type legs struct {
	complexes
	pointers []integer
	roots    integer
}

func (l legs) Times(a *vector, root int) *vector {
	return l.do(l.of(multiply), a, l.load(l.roots, root))
}
func (l legs) AddTimes(sum, a *vector, root int) {
	l.into(sum, l.of(addTimes), a, l.load(l.roots, root))
}

func (l legs) Store(leg int, a *vector) {
	l.emit("FMOVQ.P F%s, %d(%s)", a, vectorBytes, l.pointers[leg])
}

func (c complexes) butterflies(radix int) {
	l, step, signs := legs{c, []integer{c.argument("cells")}, c.argument("roots")}, c.argument("span"), c.realSigns()
	c.emit("LSL $%d, %s", cellShift, step)
	c.repeat("block", c.argument("blocks"), func() {
		for k := 1; k < radix; k++ {
			l.pointers = append(l.pointers, c.duplicate(l.pointers[k-1]))
			c.add(l.pointers[k], step)
		}
		twiddles := c.argument("twiddles")
		c.repeat("cell", c.argument("span"), func() {
			vectors := c.integer()
			c.emit("MOVD $%d, %s", cellBytes/vectorBytes, vectors)
			c.repeat("vector", vectors, func() {
				x, w := []*vector{c.load(l.pointers[0], 0)}, c.duplicate(twiddles)
				for _, p := range l.pointers[1:] {
					re, im := c.factor(w)
					x = append(x, c.times(c.load(p, 0), re, im, signs, addTimes))
				}
				butterfly.Write(l, x)
			})
			c.advance(twiddles, (radix-1)*c.bytes())
		})
		c.emit("MOVD %s, %s", l.pointers[radix-1], l.pointers[0])
	})
}

// nextCell returns the address of the cell that *table numbers, and advances table.
func (c complexes) nextCell(cells, table integer) integer {
	p := c.integer()
	c.emit("MOVW.P 4(%s), %s", table, p)
	c.emit("ADD %s<<%d, %s, %s", p, cellShift, cells, p)
	return p
}

func (c complexes) modulate() {
	dst, src, factors, from, signs := c.argument("dst"), c.argument("src"), c.argument("factors"), c.argument("from"), c.realSigns()
	c.repeat("cell", c.argument("n"), func() {
		cell := c.nextCell(src, from)
		re, im := c.factor(factors)
		for offset := 0; offset < cellBytes; offset += vectorBytes {
			c.store(dst, offset, c.times(c.load(cell, offset), re, im, signs, addTimes))
		}
		c.advance(dst, cellBytes)
	})
}

// eachTerm runs body for each term of a strip of rows or columns. Given a vector, its
// argument writes the next move between that and the strip, in the given format.
func (c complexes) eachTerm(strip string, rows bool, format string, body func(move func(*vector))) {
	start, stride, size := c.argument(strip), c.argument("stride"), c.integer()
	alongCell, toNextTerm, piece := size, stride, vectorBytes
	if rows {
		alongCell, toNextTerm, piece = stride, size, c.bytes()
	}
	c.emit("MOVD $%d, %s", piece, size)
	c.repeat("term", c.argument("n"), func() {
		p := c.duplicate(start)
		body(func(v *vector) {
			if piece == vectorBytes {
				c.emit(fmt.Sprintf(format, "[V%s.D2]", p, alongCell), v)
				return
			}
			for lane := range 2 {
				c.emit(fmt.Sprintf(format, "V%s.D[%d]", p, alongCell), v, lane)
			}
		})
		c.add(start, toNextTerm)
	})
}

func (c complexes) loadStrip(rows bool) {
	cells, place, scale := c.argument("cells"), c.argument("place"), c.spreadArgument(c.precision, "scale")
	c.eachTerm("src", rows, "VLD1.P (%[2]s)(%[3]s), %[1]s", func(move func(*vector)) {
		cell := c.nextCell(cells, place)
		for offset := 0; offset < cellBytes; offset += vectorBytes {
			x := c.vector()
			move(x)
			c.store(cell, offset, c.do(c.of(multiply), x, scale))
		}
	})
}

func (c complexes) storeStrip(rows bool) {
	cells := c.argument("cells")
	c.eachTerm("dst", rows, "VST1.P %s, (%s)(%s)", func(move func(*vector)) {
		for offset := 0; offset < cellBytes; offset += vectorBytes {
			move(c.load(cells, offset))
		}
		c.advance(cells, cellBytes)
	})
}

// pointwise writes dst = a b, or dst += conj(a) b if adjoint is set, for n quads.
func (c complexes) pointwise(adjoint bool) {
	dst, a, b, signs := c.argument("dst"), c.argument("a"), c.argument("b"), c.realSigns()
	c.repeat("quad", c.argument("n"), func() {
		for offset := 0; offset < quadBytes; offset += vectorBytes {
			w := c.load(a, offset)
			re, im := c.do(c.of(evensTwice), w, w), c.do(c.of(oddsTwice), w, w)
			if adjoint {
				c.store(dst, offset, c.Add(c.times(c.load(b, offset), re, im, signs, minusTimes), c.load(dst, offset)))
			} else {
				c.store(dst, offset, c.times(c.load(b, offset), re, im, signs, addTimes))
			}
		}
		for _, p := range []integer{dst, a, b} {
			c.advance(p, quadBytes)
		}
	})
}

// pull is the twin of plainPull, for n vectors of amplitudes.
func pull(r *routine) {
	z, amplitudes := r.argument("z"), r.argument("amplitudes")
	relaxation, nudge := r.spreadArgument(single, "relaxation"), r.spreadArgument(single, "nudge")
	least, misfits := r.do(multiply, nudge, nudge), r.zeros(1)[0]
	r.repeat("vector", r.argument("n"), func() {
		low, high, b := r.load(z, 0), r.load(z, vectorBytes), r.load(amplitudes, 0)
		re, im := r.do(add, r.do(evens, low, high), nudge), r.do(odds, low, high)
		length := r.do(root, r.do(larger, r.into(r.do(multiply, re, re), addTimes, im, im), least))
		gap := r.do(subtract, r.do(magnitude, b), length)
		// A negative gap to a lower bound is none.
		gap = r.do(andNot, gap, r.do(signs, r.do(and, gap, b)))
		r.into(misfits, addTimes, gap, gap)
		pull := r.do(divide, r.do(multiply, relaxation, gap), length)
		re, im = r.do(multiply, pull, re), r.do(multiply, pull, im)
		r.store(z, 0, r.do(zipLow, re, im))
		r.store(z, vectorBytes, r.do(zipHigh, re, im))
		r.advance(z, 2*vectorBytes)
		r.advance(amplitudes, vectorBytes)
	})
	r.store(r.argument("misfits"), 0, misfits)
}
