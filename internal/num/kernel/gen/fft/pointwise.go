package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// pointwise writes dst = a b, or dst += conj(a) b if adjoint is set.
func (v isa) pointwise(name string, adjoint bool) {
	function(name+v.kind, "func(dst, a, b *byte, n int)", "works on n vectors of complex numbers.")
	dst, a, b := param("dst"), param("a"), param("b")
	repeat("vector", param("n"), func() {
		x, re, im := v.load(at(b, 0)), v.new(), v.new()
		if v.isSingle() {
			build.VMOVSLDUP(at(a, 0), re)
			build.VMOVSHDUP(at(a, 0), im)
		} else {
			build.VMOVDDUP(at(a, 0), re)
			build.VPERMILPD(operand.U8(0x0f), at(a, 0), im)
		}
		v.multiply(v.swapped(x), im, im)
		if adjoint {
			v.multiplySubAdd(re, im, x)
			v.add(at(dst, 0), x, x)
		} else {
			v.multiplyAddSub(re, im, x)
		}
		build.VMOVUPD(x, at(dst, 0))
		for _, p := range []pointer{dst, a, b} {
			advance(p, v.bytes)
		}
	})
	finish()
}

// pull is the twin of plainPull in internal/num/fft.
func (v isa) pull() {
	function("pull", "func(z *byte, amplitudes *float32, n int, relaxation, nudge float32) float32", "works on n vectors of amplitudes.")
	z, amplitudes := param("z"), param("amplitudes")
	relaxation := v.broadcast(build.Load(build.Param("relaxation"), build.XMM()))
	nudge := v.broadcast(build.Load(build.Param("nudge"), build.XMM()))
	least, magnitude, misfit := v.new(), v.new(), v.new()
	build.VMULPS(nudge, nudge, least)
	build.VPCMPEQD(magnitude, magnitude, magnitude)
	build.VPSRLD(operand.U8(1), magnitude, magnitude)
	build.VXORPS(misfit, misfit, misfit)
	repeat("vector", param("n"), func() {
		low, high := v.load(at(z, 0)), v.load(at(z, v.bytes))
		re, im, b, length, gap := v.new(), v.new(), v.new(), v.new(), v.new()
		build.Comment("The parts, and the amplitudes, are in the order 0 1 4 5 2 3 6 7.")
		build.VSHUFPS(operand.U8(0x88), high, low, re)
		build.VSHUFPS(operand.U8(0xdd), high, low, im)
		build.VPERMPD(operand.U8(0xd8), at(amplitudes, 0), b)
		build.VADDPS(nudge, re, re)
		build.VMULPS(re, re, length)
		build.VFMADD231PS(im, im, length)
		build.VMAXPS(length, least, length)
		build.VSQRTPS(length, length)
		build.VANDPS(magnitude, b, gap)
		build.VSUBPS(length, gap, gap)
		build.Comment("A negative gap to a lower bound is none.")
		build.VANDPS(gap, b, b)
		build.VPSRAD(operand.U8(31), b, b)
		build.VANDNPS(gap, b, gap)
		build.VFMADD231PS(gap, gap, misfit)
		build.VMULPS(relaxation, gap, gap)
		build.VDIVPS(length, gap, gap)
		build.VMULPS(gap, re, re)
		build.VMULPS(gap, im, im)
		build.VUNPCKLPS(im, re, low)
		build.VUNPCKHPS(im, re, high)
		build.VMOVUPS(low, at(z, 0))
		build.VMOVUPS(high, at(z, v.bytes))
		advance(z, 2*v.bytes)
		advance(amplitudes, v.bytes)
	})
	total := build.XMM()
	build.VEXTRACTF128(operand.U8(1), misfit, total)
	build.VADDPS(misfit.AsX(), total, total)
	build.VHADDPS(total, total, total)
	build.VHADDPS(total, total, total)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}
