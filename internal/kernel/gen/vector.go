package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const unroll = 4

// dot returns the sum of x[i] y[i].
func (s isa) dot(stored element) {
	s.function(fmt.Sprint("dot", stored), "(x *byte, y *float64, n int) float64")
	s.maskRemainder("n")
	x, y, sums := argument("x"), argument("y"), s.zeroed(unroll)
	left, right := s.vector(unroll), s.vector(unroll+1)
	s.sweep("entries", "n", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(left, s.at(x, i, stored), stored, masked)
			s.load(right, s.at(y, i, double), double, masked)
			VFMADD231PD(left, right, sums[i])
		}
		s.advance(x, vectors, stored)
		s.advance(y, vectors, double)
	})
	s.returnTotal(sums)
}

// axpy adds alpha x to y.
func (s isa) axpy() {
	s.function("axpy", "(y, x *float64, n int, alpha float64)")
	s.maskRemainder("n")
	x, y := argument("x"), argument("y")
	alpha, term, sum := s.vector(0), s.vector(1), s.vector(2)
	VBROADCASTSD(inMemory("alpha"), alpha)
	s.sweep("entries", "n", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(term, s.at(x, i, double), double, masked)
			s.load(sum, s.at(y, i, double), double, masked)
			VFMADD231PD(alpha, term, sum)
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
	zero, weight, product, column := s.zeroed(1)[0], s.vector(1), s.vector(2), GP64()
	Label("row")
	VBROADCASTSD(Mem{Base: weights}, weight)
	VMAXPD(weight, zero, weight)
	XORQ(column, column)
	Label("columns")
	entries := Mem{Base: a, Index: column, Scale: 8}
	PREFETCHT1(entries.Offset(lead))
	VMULPD(entries, weight, product)
	VMOVUPD(product, Mem{Base: dst, Index: column, Scale: 8})
	ADDQ(Imm(uint64(s.lanes)), column)
	CMPQ(column, n)
	JL(LabelRef("columns"))
	LEAQ(Mem{Base: a, Index: n, Scale: 8}, a)
	LEAQ(Mem{Base: dst, Index: n, Scale: 8}, dst)
	ADDQ(step, weights)
	DECQ(rows)
	JNE(LabelRef("row"))
	finish()
}

// halve rounds the whole vectors of scale x to 16 bits.
func (s isa) halve() {
	const toNearest = 0
	s.function("halve", "(dst *uint16, x *float64, n int, scale float64)")
	dst, x, scale, term := argument("dst"), argument("x"), s.vector(0), s.vector(1)
	VBROADCASTSD(inMemory("scale"), scale)
	repeatWhile("entries", argument("n"), s.lanes, func() {
		VMULPD(Mem{Base: x}, scale, term)
		if s.wide() {
			VCVTPD2PS(term, term.AsY())
			VCVTPS2PH(Imm(toNearest), term.AsY(), Mem{Base: dst})
		} else {
			VCVTPD2PSY(term, term.AsX())
			VCVTPS2PH(Imm(toNearest), term.AsX(), Mem{Base: dst})
		}
		s.advance(x, 1, double)
		ADDQ(Imm(uint64(2*s.lanes)), dst)
	})
	finish()
}

// squares adds x[i]^2 to y[i], and returns the sum of those squares.
func (s isa) squares(stored element) {
	s.function(fmt.Sprint("squares", stored), "(x *byte, y *float64, n int) float64")
	s.maskRemainder("n")
	x, y, sums := argument("x"), argument("y"), s.zeroed(unroll)
	term, column := s.vector(unroll), s.vector(unroll+1)
	s.sweep("entries", "n", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(term, s.at(x, i, stored), stored, masked)
			s.load(column, s.at(y, i, double), double, masked)
			VFMADD231PD(term, term, sums[i])
			VFMADD231PD(term, term, column)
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
	s.maskRemainder("n")
	dst, step, x := argument("dst"), argument("step"), argument("x")
	straight, crossed, term, mixed := s.vector(0), s.vector(1), s.vector(2), s.vector(3)
	VBROADCASTSD(inMemory("even"), straight)
	VBROADCASTSD(inMemory("odd"), term)
	VUNPCKLPD(term, straight, straight)
	VBROADCASTSD(inMemory("swapped"), crossed)
	sweep := func(name string, cross bool) {
		s.sweep(name, "n", panelVectors, func(vectors int, masked bool) {
			for i := range vectors {
				s.load(term, s.at(x, i, stored), stored, masked)
				VMULPD(straight, term, mixed)
				if cross {
					VPERMILPD(Imm(0x55), term, term)
					VFMADD231PD(crossed, term, mixed)
				}
				s.store(s.at(dst, i, double), mixed, masked)
			}
			s.advance(x, vectors, stored)
			if vectors == panelVectors {
				ADDQ(step, dst)
			} else {
				s.advance(dst, vectors, double)
			}
		})
		finish()
	}
	// Without a swapped part, a NaN must not spread to its neighbour.
	CMPQ(inMemory("swapped"), Imm(0))
	JNE(LabelRef("cross"))
	sweep("straight", false)
	Label("cross")
	sweep("crossed", true)
}

func (s isa) returnTotal(sums []reg.VecPhysical) {
	total, other := sums[0], sums[1]
	VADDPD(sums[2], total, total)
	VADDPD(sums[3], other, other)
	VADDPD(other, total, total)
	if s.wide() {
		VEXTRACTF64X4(Imm(1), total, other.AsY())
		VADDPD(other.AsY(), total.AsY(), total.AsY())
	}
	VEXTRACTF128(Imm(1), total.AsY(), other.AsX())
	VADDPD(other.AsX(), total.AsX(), total.AsX())
	VHADDPD(total.AsX(), total.AsX(), total.AsX())
	VZEROUPPER()
	Store(total.AsX(), ReturnIndex(0))
	RET()
}
