package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// combine sets dst[i] to an operation on a[i] and b[i], for n whole vectors. It moves on through
// b by step bytes for each. The operations are in the order of Operation in package kernel.
func (s isa) combine() {
	s.function("combine", "(dst, a, b *float64, n, step, operation int, one float64)")
	dst, a, b, n, step := argument("dst"), argument("a"), argument("b"), argument("n"), argument("step")
	x, one := s.vector(0), s.vector(1)
	build.VBROADCASTSD(inMemory("one"), one)
	equal := func(ops ...operand.Op) {
		if s.wide() {
			build.VCMPPD(operand.Imm(0), ops[0], x, reg.K1)
			build.VMOVAPD_Z(one, reg.K1, x)
			return
		}
		build.VCMPPD(operand.Imm(0), ops[0], x, x)
		build.VANDPD(one, x, x)
	}
	operations := []func(...operand.Op){build.VADDPD, build.VSUBPD, build.VMULPD, build.VDIVPD, build.VMINPD, build.VMAXPD, equal}
	for i := range operations[1:] {
		build.CMPQ(inMemory("operation"), operand.Imm(uint64(i+1)))
		build.JE(operand.LabelRef(fmt.Sprint("operation", i+1)))
	}
	for i, apply := range operations {
		label := fmt.Sprint("operation", i)
		build.Label(label)
		build.VMOVUPD(operand.Mem{Base: a}, x)
		apply(operand.Mem{Base: b}, x, x)
		build.VMOVUPD(x, operand.Mem{Base: dst})
		s.advance(a, 1, double)
		s.advance(dst, 1, double)
		build.ADDQ(step, b)
		build.DECQ(n)
		build.JNE(operand.LabelRef(label))
		finish()
	}
}

// The routines below move numbers between lanes, and are no faster on wider vectors. Each takes n quads of dst.

// pairSums sets dst[i] to the sum of the two products of the pairs a[i] and b[i].
func (s isa) pairSums() {
	s.function("pairSums", "(dst, a, b *float64, n int)")
	dst, a, b, halves := argument("dst"), argument("a"), argument("b"), []reg.VecPhysical{s.vector(0), s.vector(1)}
	repeatWhile("quads", argument("n"), 1, func() {
		for i, half := range halves {
			build.VMOVUPD(s.at(a, i, double), half)
			build.VMULPD(s.at(b, i, double), half, half)
		}
		build.VHADDPD(halves[1], halves[0], halves[0])
		build.VPERMPD(operand.Imm(0xd8), halves[0], halves[0])
		build.VMOVUPD(halves[0], s.at(dst, 0, double))
		s.advance(a, 2, double)
		s.advance(b, 2, double)
		s.advance(dst, 1, double)
	})
	finish()
}

// scalePairs sets both reals of dst[i] to those of a[i] times weights[i].
func (s isa) scalePairs() {
	s.function("scalePairs", "(dst, a, weights *float64, n int)")
	dst, a, weights, x := argument("dst"), argument("a"), argument("weights"), s.vector(0)
	repeatWhile("quads", argument("n"), 1, func() {
		for i, doubled := range []uint64{0x50, 0xfa} {
			build.VPERMPD(operand.Imm(doubled), s.at(weights, 0, double), x)
			build.VMULPD(s.at(a, i, double), x, x)
			build.VMOVUPD(x, s.at(dst, i, double))
		}
		s.advance(weights, 1, double)
		s.advance(a, 2, double)
		s.advance(dst, 2, double)
	})
	finish()
}

// narrow rounds scale x[i] factors[i] to float32.
func (s isa) narrow() {
	s.function("narrow", "(dst *float32, x, factors *float64, n int, scale float64)")
	dst, x, factors, scale, term := argument("dst"), argument("x"), argument("factors"), s.vector(0), s.vector(1)
	build.VBROADCASTSD(inMemory("scale"), scale)
	repeatWhile("quads", argument("n"), 1, func() {
		build.VMULPD(s.at(x, 0, double), scale, term)
		build.VMULPD(s.at(factors, 0, double), term, term)
		build.VCVTPD2PSY(term, term.AsX())
		build.VMOVUPS(term.AsX(), s.at(dst, 0, single))
		s.advance(x, 1, double)
		s.advance(factors, 1, double)
		s.advance(dst, 1, single)
	})
	finish()
}
