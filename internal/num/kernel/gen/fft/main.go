// Command fft writes the vector kernels of internal/num/fft.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes of the types in internal/num/fft.
const (
	complexBytes = 16
	cellBytes    = 8 * complexBytes
	cellShift    = 7
	rootBytes    = 128
	sinOffset    = 64
)

type (
	vector  = reg.VecVirtual
	pointer = reg.Register
)

// isa is a vector width.
type isa struct {
	name  string
	bytes int
	new   func() vector
	// swapParts is the immediate with which VPERMILPD exchanges real and imaginary parts.
	swapParts operand.U8
}

var (
	avx2   = isa{"AVX2", 32, build.YMM, 0x05}
	avx512 = isa{"AVX512", 64, build.ZMM, 0x55}
)

func main() {
	build.ConstraintExpr("!noasm")
	for _, v := range []isa{avx2, avx512} {
		for _, radix := range []int{2, 3, 4, 5, 7, 8, 11, 13} {
			v.butterflies(radix)
		}
		v.modulate()
	}
	loadColumns()
	storeColumns()
	loadRows()
	storeRows()
	pointwise("multiplyPairs", false)
	pointwise("addConjProductPairs", true)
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
	build.VBROADCASTSD(m, x)
	return x
}

func (v isa) swapped(x vector) vector {
	s := v.new()
	build.VPERMILPD(v.swapParts, x, s)
	return s
}

// twiddle multiplies every number in x by the one at w.
func (v isa) twiddle(x vector, w operand.Mem) {
	cross := v.swapped(x)
	build.VMULPD(v.broadcast(w.Offset(8)), cross, cross)
	build.VFMADDSUB132PD(v.broadcast(w), cross, x)
}
