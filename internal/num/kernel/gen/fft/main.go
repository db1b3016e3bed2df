// Command fft writes the vector kernels of internal/num/fft.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anchored/anchored/internal/num/kernel/gen/butterfly"
)

// Sizes in bytes of the types in internal/num/fft.
const (
	cellBytes = butterfly.CellBytes
	cellShift = 7
)

type (
	vector  = reg.VecVirtual
	pointer = reg.Register
)

type instruction = func(...operand.Op)

// precision holds the instructions for one type of complex number.
type precision struct {
	kind                                                                                  string
	complexBytes                                                                          int
	add, subtract, multiply, multiplyAdd, multiplyAddSub, multiplySubAdd, spread, permute instruction
}

var (
	single = precision{
		"C64", 8, build.VADDPS, build.VSUBPS, build.VMULPS,
		build.VFMADD231PS, build.VFMADDSUB132PS, build.VFMSUBADD132PS, build.VBROADCASTSS, build.VPERMILPS,
	}
	double = precision{
		"C128", 16, build.VADDPD, build.VSUBPD, build.VMULPD,
		build.VFMADD231PD, build.VFMADDSUB132PD, build.VFMSUBADD132PD, build.VBROADCASTSD, build.VPERMILPD,
	}
)

// isa is a vector width, and what the vectors hold.
type isa struct {
	precision
	name  string
	bytes int
	new   func() vector
}

func (v isa) isSingle() bool { return v.kind == single.kind }

func main() {
	build.ConstraintExpr("!noasm")
	for _, p := range []precision{single, double} {
		avx2, avx512 := isa{p, "AVX2", 32, build.YMM}, isa{p, "AVX512", 64, build.ZMM}
		for _, v := range []isa{avx2, avx512} {
			for _, radix := range butterfly.Radices {
				v.butterflies(radix)
			}
			v.modulate()
		}
		avx2.loadColumns()
		avx2.loadRows()
		avx2.storeRows()
		avx2.pointwise("multiply", false)
		avx2.pointwise("addConjProduct", true)
		if avx2.isSingle() {
			avx2.storeColumns()
			avx2.pull()
		}
	}
	build.Generate()
}

func function(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Doc(name + " " + doc)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func duplicate(r reg.Register) reg.Register {
	d := build.GP64()
	build.MOVQ(r, d)
	return d
}

func at(p pointer, offset int) operand.Mem { return operand.Mem{Base: p, Disp: offset} }

func advance(p pointer, bytes int) { build.ADDQ(operand.I32(bytes), p) }

// repeat runs body count times, at least once, and uses count up.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

func (v isa) load(m operand.Mem) vector {
	x := v.new()
	build.VMOVUPD(m, x)
	return x
}

func (v isa) broadcast(m operand.Op) vector {
	x := v.new()
	v.spread(m, x)
	return x
}

func (v isa) swapped(x vector) vector {
	s, order := v.new(), operand.U8(0x55)
	if v.isSingle() {
		order = 0xb1
	}
	v.permute(order, x, s)
	return s
}

// twiddle multiplies every number in x by the one at w.
func (v isa) twiddle(x vector, w operand.Mem) {
	cross := v.swapped(x)
	v.multiply(v.broadcast(w.Offset(v.complexBytes/2)), cross, cross)
	v.multiplyAddSub(v.broadcast(w), cross, x)
}
