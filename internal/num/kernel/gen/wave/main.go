// Command wave writes the AVX2 kernels of internal/num/wave. Each takes a
// positive number of blocks of eight pixels. Memory bounds them, so wider
// vectors would gain nothing.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 32
	// middleSwapped makes VPERMPD undo the split into halves of VHADDPS and VUNPCK.
	middleSwapped = operand.U8(0xd8)
)

type vector = reg.VecVirtual

// stream is an argument that the loop walks through, that many vectors a block.
type stream struct {
	base    reg.Register
	vectors int
}

func (s stream) at(i int) operand.Mem { return operand.Mem{Base: s.base, Disp: i * vectorBytes} }

func (s stream) load(i int) vector {
	x := build.YMM()
	build.VMOVUPS(s.at(i), x)
	return x
}

type kernel struct{ streams []stream }

func begin(name, signature string) *kernel {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	return &kernel{}
}

func (k *kernel) stream(name string, vectors int) stream {
	k.streams = append(k.streams, stream{build.Load(build.Param(name), build.GP64()), vectors})
	return k.streams[len(k.streams)-1]
}

func (k *kernel) loop(body func()) {
	blocks := build.Load(build.Param("blocks"), build.GP64())
	build.Label("block")
	body()
	for _, s := range k.streams {
		build.ADDQ(operand.I32(s.vectors*vectorBytes), s.base)
	}
	build.DECQ(blocks)
	build.JNZ(operand.LabelRef("block"))
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func scalar(name string) vector {
	x := build.YMM()
	build.VBROADCASTSS(build.Load(build.Param(name), build.XMM()), x)
	return x
}

func zero() vector {
	x := build.YMM()
	build.VXORPS(x, x, x)
	return x
}

// give folds the lanes of x into the result.
func give(x vector, fold func(...operand.Op)) {
	other := build.XMM()
	build.VEXTRACTF128(operand.U8(1), x, other)
	fold(other, x.AsX(), x.AsX())
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VPERMILPS(order, x.AsX(), other)
		fold(other, x.AsX(), x.AsX())
	}
	build.Store(x.AsX(), build.ReturnIndex(0))
	end()
}

func main() {
	build.ConstraintExpr("!noasm")
	addSquares()
	weigh()
	combine()
	reciprocals()
	gaps()
	dot()
	largest()
	build.Generate()
}

func addSquares() {
	k := begin("addSquaresBlocks", "func(dst *float32, z *complex64, blocks int)")
	dst, z := k.stream("dst", 1), k.stream("z", 2)
	k.loop(func() {
		low, high := z.load(0), z.load(1)
		build.VMULPS(low, low, low)
		build.VMULPS(high, high, high)
		build.VHADDPS(high, low, low)
		build.VPERMPD(middleSwapped, low, low)
		build.VADDPS(dst.at(0), low, low)
		build.VMOVUPS(low, dst.at(0))
	})
	end()
}

func weigh() {
	k := begin("weighBlocks", "func(z *complex64, weights *float32, blocks int)")
	z, weights := k.stream("z", 2), k.stream("weights", 1)
	k.loop(func() {
		w := build.YMM()
		build.VPERMPD(middleSwapped, weights.at(0), w)
		for i, double := range []func(...operand.Op){build.VUNPCKLPS, build.VUNPCKHPS} {
			x := build.YMM()
			double(w, w, x)
			build.VMULPS(z.at(i), x, x)
			build.VMOVUPS(x, z.at(i))
		}
	})
	end()
}

func combine() {
	k := begin("combineBlocks", "func(dst, a, b *float32, s, t float32, blocks int)")
	dst, a, b := k.stream("dst", 1), k.stream("a", 1), k.stream("b", 1)
	s, t := scalar("s"), scalar("t")
	k.loop(func() {
		x := build.YMM()
		build.VMULPS(a.at(0), s, x)
		build.VFMADD231PS(b.at(0), t, x)
		build.VMOVUPS(x, dst.at(0))
	})
	end()
}

func reciprocals() {
	k := begin("reciprocalsBlocks", "func(v *float32, top, slope, floor float32, blocks int)")
	v := k.stream("v", 1)
	top, slope, floor := scalar("top"), scalar("slope"), scalar("floor")
	k.loop(func() {
		x := v.load(0)
		build.VFMADD213PS(floor, slope, x)
		build.VDIVPS(x, top, x)
		build.VMOVUPS(x, v.at(0))
	})
	end()
}

func gaps() {
	k := begin("gapsBlocks", "func(pull, intensity, background, amplitudes *float32, gain float32, blocks int) float32")
	pull, intensity, background, amplitudes := k.stream("pull", 1), k.stream("intensity", 1), k.stream("background", 1), k.stream("amplitudes", 1)
	gain, sum, nothing := scalar("gain"), zero(), zero()
	k.loop(func() {
		model, measured, bounded := intensity.load(0), amplitudes.load(0), build.YMM()
		build.VFMADD213PS(background.at(0), gain, model)
		build.VSQRTPS(model, model)
		build.VSUBPS(measured, nothing, bounded)
		build.VMAXPS(model, bounded, bounded)
		build.VBLENDVPS(measured, bounded, measured, measured)
		build.VSUBPS(model, measured, measured)
		build.VFMADD231PS(measured, measured, sum)
		build.VDIVPS(model, measured, measured)
		build.VMOVUPS(measured, pull.at(0))
	})
	give(sum, build.VADDPS)
}

func dot() {
	k := begin("dotBlocks", "func(a, b *float32, blocks int) float32")
	a, b, sum := k.stream("a", 1), k.stream("b", 1), zero()
	k.loop(func() {
		x := a.load(0)
		build.VMULPS(b.at(0), x, x)
		build.VADDPS(x, sum, sum)
	})
	give(sum, build.VADDPS)
}

func largest() {
	k := begin("maxBlocks", "func(v *float32, blocks int) float32")
	v, most := k.stream("v", 1), zero()
	k.loop(func() { build.VMAXPS(v.at(0), most, most) })
	give(most, build.VMAXPS)
}
