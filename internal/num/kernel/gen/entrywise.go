package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// entrywise writes a routine that sets dst[i] to a function of x[i], which apply works out in place.
// It may use the vectors after its own, and the table's entries.
func (s isa) entrywise(name string, apply func(x reg.VecPhysical, constant func(i int) reg.VecPhysical)) {
	s.function(name, "(dst, x *float64, n int, table *float64)")
	s.maskRemainder()
	dst, x, table, term, spare := argument("dst"), argument("x"), argument("table"), s.vector(1), s.vector(0)
	s.sweep("entries", 1, func(_ int, masked bool) {
		s.load(term, s.at(x, 0, double), double, masked)
		apply(term, func(i int) reg.VecPhysical {
			build.VBROADCASTSD(operand.Mem{Base: table, Disp: 8 * i}, spare)
			return spare
		})
		s.store(s.at(dst, 0, double), term, masked)
		s.advance(x, 1, double)
		s.advance(dst, 1, double)
	})
	finish()
}

// root is the square root of the larger of x and the table's one entry.
func (s isa) root() {
	s.entrywise("root", func(x reg.VecPhysical, constant func(int) reg.VecPhysical) {
		build.VMAXPD(x, constant(0), x)
		build.VSQRTPD(x, x)
	})
}

// exp splits x into k log 2 + r, and multiplies the series in r by 2^k. See expTable in package kernel.
func (s isa) exp() {
	const rounder, log2E, logHigh, logLow, series, terms = 0, 1, 2, 3, 4, 14
	shifted, k, sum := s.vector(2), s.vector(3), s.vector(4)
	s.entrywise("exp", func(x reg.VecPhysical, constant func(int) reg.VecPhysical) {
		build.VMOVAPD(constant(rounder), shifted)
		build.VFMADD231PD(constant(log2E), x, shifted)
		build.VSUBPD(constant(rounder), shifted, k)
		build.VFNMADD231PD(constant(logHigh), k, x)
		build.VFNMADD231PD(constant(logLow), k, x)
		build.VMOVAPD(constant(series+terms-1), sum)
		for i := terms - 2; i >= 0; i-- {
			build.VFMADD213PD(constant(series+i), x, sum)
		}
		build.VPSLLQ(operand.Imm(52), shifted, shifted)
		build.VPADDQ(shifted, sum, x)
	})
}

// log splits x into 2^k m, with m near 1, and sums the series in (m-1)/(m+1). See logTable in package kernel.
func (s isa) log() {
	const shift, one, integers, unbias, ln2, series, terms = 0, 1, 2, 3, 4, 5, 11
	k, other, sum := s.vector(2), s.vector(3), s.vector(4)
	s.entrywise("log", func(x reg.VecPhysical, constant func(int) reg.VecPhysical) {
		build.VPADDQ(constant(shift), x, k)
		build.VPSRLQ(operand.Imm(52), k, k)
		build.VPSLLQ(operand.Imm(52), k, other)
		build.VPSUBQ(other, x, x)
		build.VPADDQ(constant(one), x, x)
		build.VORPD(constant(integers), k, k)
		build.VSUBPD(constant(unbias), k, k)
		build.VADDPD(constant(one), x, other)
		build.VSUBPD(constant(one), x, x)
		build.VDIVPD(other, x, x)
		build.VMULPD(x, x, other)
		build.VMOVAPD(constant(series+terms-1), sum)
		for i := terms - 2; i >= 0; i-- {
			build.VFMADD213PD(constant(series+i), other, sum)
		}
		build.VMULPD(sum, x, x)
		build.VFMADD231PD(constant(ln2), k, x)
	})
}

// largest sets each lane of most to the largest magnitude in that lane of x, and of spoilt to NaN if there is one.
func (s isa) largest() {
	s.function("largest", "(most, spoilt *[8]float64, x *float64, n int)")
	s.maskRemainder()
	x, totals := argument("x"), s.zeroed(2*unroll)
	term := s.vector(2 * unroll)
	s.sweep("entries", unroll, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(term, s.at(x, i, double), double, masked)
			build.VPSLLQ(operand.Imm(1), term, term)
			build.VPSRLQ(operand.Imm(1), term, term)
			build.VMAXPD(term, totals[i], totals[i])
			build.VADDPD(term, totals[unroll+i], totals[unroll+i])
		}
		s.advance(x, vectors, double)
	})
	for i := 1; i < unroll; i++ {
		build.VMAXPD(totals[i], totals[0], totals[0])
		build.VADDPD(totals[unroll+i], totals[unroll], totals[unroll])
	}
	build.VMOVUPD(totals[0], operand.Mem{Base: argument("most")})
	build.VMOVUPD(totals[unroll], operand.Mem{Base: argument("spoilt")})
	finish()
}
