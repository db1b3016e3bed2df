package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anchored/anchored/internal/num/kernel/gen/butterfly"
)

// legs addresses one vector in each leg of a butterfly. It is a butterfly.Machine.
type legs struct {
	isa
	radix int
	// bases point at legs 0, 3, 6, ..., and step is the distance between legs.
	bases []pointer
	step  reg.Register
	roots pointer
}

func (v isa) butterflies(radix int) {
	function(fmt.Sprintf("radix%d%s%s", radix, v.kind, v.name), "func(cells, twiddles, roots *byte, span, blocks int, ahead uintptr)",
		"runs one stage of decimation in time on blocks of cells.")
	b := legs{isa: v, radix: radix, bases: []pointer{param("cells")}, step: param("span"), roots: param("roots")}
	build.SHLQ(operand.U8(cellShift), b.step)
	twiddles, ahead := param("twiddles"), param("ahead")
	repeat("block", param("blocks"), func() {
		for len(b.bases)*3 < radix {
			base := duplicate(b.bases[len(b.bases)-1])
			build.LEAQ(operand.Mem{Base: base, Index: b.step, Scale: 2}, base)
			build.ADDQ(b.step, base)
			b.bases = append(b.bases, base)
		}
		w := duplicate(twiddles)
		repeat("cell", param("span"), func() {
			vectors := build.GP64()
			build.MOVQ(operand.U32(cellBytes/v.bytes), vectors)
			repeat("vector", vectors, func() {
				b.prefetch(ahead)
				b.run(w, twiddles)
			})
			advance(w, (radix-1)*b.complexBytes)
		})
		build.LEAQ(b.leg(radix-1), b.bases[0])
	})
	finish()
}

// prefetch asks for three eighths as many bytes as a butterfly works on, unless ahead is 0.
func (b legs) prefetch(ahead pointer) {
	const cacheLine = 64
	pace := b.radix * b.bytes * 3 / 8
	build.TESTQ(ahead, ahead)
	build.JE(operand.LabelRef("load"))
	for offset := 0; offset < pace; offset += cacheLine {
		build.PREFETCHT1(at(ahead, offset))
	}
	advance(ahead, pace)
	build.Label("load")
}

// run does the butterfly on one vector of each leg, and moves to the next.
func (b legs) run(w, firstTwiddles pointer) {
	x := make([]vector, b.radix)
	for k := range x {
		x[k] = b.load(b.leg(k))
	}
	build.Comment("The twiddles of a block's first butterfly are all 1.")
	build.CMPQ(w, firstTwiddles)
	build.JE(operand.LabelRef("combine"))
	for k := 1; k < b.radix; k++ {
		b.twiddle(x[k], at(w, (k-1)*b.complexBytes))
	}
	build.Label("combine")
	butterfly.Write(b, x)
	for _, base := range b.bases {
		advance(base, b.bytes)
	}
}

func (b legs) leg(k int) operand.Mem {
	if k%3 == 0 {
		return at(b.bases[k/3], 0)
	}
	return operand.Mem{Base: b.bases[k/3], Index: b.step, Scale: uint8(k % 3)}
}

func (b legs) result(op instruction, operands ...operand.Op) vector {
	x := b.new()
	op(append(operands, x)...)
	return x
}

func (b legs) Add(p, q vector) vector           { return b.result(b.add, q, p) }
func (b legs) Subtract(p, q vector) vector      { return b.result(b.subtract, q, p) }
func (b legs) Copy(p vector) vector             { return b.result(build.VMOVAPD, p) }
func (b legs) Swapped(p vector) vector          { return b.swapped(p) }
func (b legs) Times(p vector, root int) vector  { return b.result(b.multiply, at(b.roots, root), p) }
func (b legs) AddTimes(sum, p vector, root int) { b.multiplyAdd(at(b.roots, root), p, sum) }
func (b legs) Store(leg int, p vector)          { build.VMOVUPD(p, b.leg(leg)) }
