package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const unroll = 4

// dot returns the sum of x[i] y[i].
func (s isa) dot(stored element) {
	s.function(fmt.Sprint("dot", stored), "(x *byte, y *float64, n int) float64")
	s.maskRemainder()
	x, y, sums := argument("x"), argument("y"), s.zeroed(unroll)
	left, right := s.vector(unroll), s.vector(unroll+1)
	s.sweep("entries", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(left, s.at(x, i, stored), stored, masked)
			s.load(right, s.at(y, i, double), double, masked)
			build.VFMADD231PD(left, right, sums[i])
		}
		s.advance(x, vectors, stored)
		s.advance(y, vectors, double)
	})
	s.returnTotal(sums)
}

// axpy adds alpha x to y.
func (s isa) axpy() {
	s.function("axpy", "(y, x *float64, n int, alpha float64)")
	s.maskRemainder()
	x, y := argument("x"), argument("y")
	alpha, term, sum := s.vector(0), s.vector(1), s.vector(2)
	build.VBROADCASTSD(inMemory("alpha"), alpha)
	s.sweep("entries", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(term, s.at(x, i, double), double, masked)
			s.load(sum, s.at(y, i, double), double, masked)
			build.VFMADD231PD(alpha, term, sum)
			s.store(s.at(y, i, double), sum, masked)
		}
		s.advance(x, vectors, double)
		s.advance(y, vectors, double)
	})
	finish()
}

// scaleRows multiplies short rows by weights that are step bytes apart, or by 0 for
// a negative one. It moves whole vectors, so it runs on past the end of each row.
func (s isa) scaleRows() {
	const lead = 16 << 10
	s.function("scaleRows", "(dst, a *float64, n, rows int, weights *float64, step int)")
	dst, a, n, rows, weights, step := argument("dst"), argument("a"), argument("n"), argument("rows"), argument("weights"), argument("step")
	zero, weight, product, column := s.zeroed(1)[0], s.vector(1), s.vector(2), build.GP64()
	build.Label("row")
	build.VBROADCASTSD(operand.Mem{Base: weights}, weight)
	build.VMAXPD(weight, zero, weight)
	build.XORQ(column, column)
	build.Label("columns")
	entries := operand.Mem{Base: a, Index: column, Scale: 8}
	build.PREFETCHT1(entries.Offset(lead))
	build.VMULPD(entries, weight, product)
	build.VMOVUPD(product, operand.Mem{Base: dst, Index: column, Scale: 8})
	build.ADDQ(operand.Imm(uint64(s.lanes)), column)
	build.CMPQ(column, n)
	build.JL(operand.LabelRef("columns"))
	build.LEAQ(operand.Mem{Base: a, Index: n, Scale: 8}, a)
	build.LEAQ(operand.Mem{Base: dst, Index: n, Scale: 8}, dst)
	build.ADDQ(step, weights)
	build.DECQ(rows)
	build.JNE(operand.LabelRef("row"))
	finish()
}

// halve rounds the whole vectors of scale x to 16 bits.
func (s isa) halve() {
	const toNearest = 0
	s.function("halve", "(dst *uint16, x *float64, n int, scale float64)")
	dst, x, scale, term := argument("dst"), argument("x"), s.vector(0), s.vector(1)
	build.VBROADCASTSD(inMemory("scale"), scale)
	repeatWhile("entries", argument("n"), s.lanes, func() {
		build.VMULPD(operand.Mem{Base: x}, scale, term)
		if s.wide() {
			build.VCVTPD2PS(term, term.AsY())
			build.VCVTPS2PH(operand.Imm(toNearest), term.AsY(), operand.Mem{Base: dst})
		} else {
			build.VCVTPD2PSY(term, term.AsX())
			build.VCVTPS2PH(operand.Imm(toNearest), term.AsX(), operand.Mem{Base: dst})
		}
		s.advance(x, 1, double)
		build.ADDQ(operand.Imm(uint64(2*s.lanes)), dst)
	})
	finish()
}

// squares adds x[i]^2 to y[i], and returns the sum of those squares.
func (s isa) squares(stored element) {
	s.function(fmt.Sprint("squares", stored), "(x *byte, y *float64, n int) float64")
	s.maskRemainder()
	x, y, sums := argument("x"), argument("y"), s.zeroed(unroll)
	term, column := s.vector(unroll), s.vector(unroll+1)
	s.sweep("entries", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(term, s.at(x, i, stored), stored, masked)
			s.load(column, s.at(y, i, double), double, masked)
			build.VFMADD231PD(term, term, sums[i])
			build.VFMADD231PD(term, term, column)
			s.store(s.at(y, i, double), column, masked)
		}
		s.advance(x, vectors, stored)
		s.advance(y, vectors, double)
	})
	s.returnTotal(sums)
}

// pack writes even*x[i] + swapped*x[i+1] at even i and odd*x[i] + swapped*x[i-1] at
// odd i, moving dst on by step bytes after each panel's width.
func (s isa) pack(stored element) {
	s.function(fmt.Sprint("pack", stored), "(dst *float64, step int, x *byte, n int, even, odd, swapped float64)")
	s.maskRemainder()
	dst, step, x := argument("dst"), argument("step"), argument("x")
	straight, crossed, term, mixed := s.vector(0), s.vector(1), s.vector(2), s.vector(3)
	build.VBROADCASTSD(inMemory("even"), straight)
	build.VBROADCASTSD(inMemory("odd"), term)
	build.VUNPCKLPD(term, straight, straight)
	build.VBROADCASTSD(inMemory("swapped"), crossed)
	sweep := func(name string, cross bool) {
		s.sweep(name, panelVectors, func(vectors int, masked bool) {
			for i := range vectors {
				s.load(term, s.at(x, i, stored), stored, masked)
				build.VMULPD(straight, term, mixed)
				if cross {
					build.VPERMILPD(operand.Imm(0x55), term, term)
					build.VFMADD231PD(crossed, term, mixed)
				}
				s.store(s.at(dst, i, double), mixed, masked)
			}
			s.advance(x, vectors, stored)
			s.advanceInPanels(dst, step, vectors)
		})
		finish()
	}
	// Without a swapped part, a NaN must not spread to its neighbour.
	build.CMPQ(inMemory("swapped"), operand.Imm(0))
	build.JNE(operand.LabelRef("cross"))
	sweep("straight", false)
	build.Label("cross")
	sweep("crossed", true)
}

func (s isa) returnTotal(sums []reg.VecPhysical) {
	total, other := sums[0], sums[1]
	build.VADDPD(sums[2], total, total)
	build.VADDPD(sums[3], other, other)
	build.VADDPD(other, total, total)
	if s.wide() {
		build.VEXTRACTF64X4(operand.Imm(1), total, other.AsY())
		build.VADDPD(other.AsY(), total.AsY(), total.AsY())
	}
	build.VEXTRACTF128(operand.Imm(1), total.AsY(), other.AsX())
	build.VADDPD(other.AsX(), total.AsX(), total.AsX())
	build.VHADDPD(total.AsX(), total.AsX(), total.AsX())
	build.VZEROUPPER()
	build.Store(total.AsX(), build.ReturnIndex(0))
	build.RET()
}
