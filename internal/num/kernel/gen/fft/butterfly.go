package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// butterfly addresses one vector in each leg of a butterfly.
type butterfly struct {
	isa
	radix int
	// bases point at legs 0, 3, 6, ..., and step is the distance between legs.
	bases []pointer
	step  reg.Register
	roots pointer
}

func (v isa) butterflies(radix int) {
	function(fmt.Sprintf("radix%d%s%s", radix, v.kind, v.name), "func(cells, twiddles, roots *byte, span, blocks int)",
		"runs one stage of decimation in time on blocks of cells.")
	b := butterfly{isa: v, radix: radix, bases: []pointer{param("cells")}, step: param("span"), roots: param("roots")}
	build.SHLQ(operand.U8(cellShift), b.step)
	twiddles := param("twiddles")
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
			repeat("vector", vectors, func() { b.run(w, twiddles) })
			advance(w, (radix-1)*b.complexBytes)
		})
		build.LEAQ(b.leg(radix-1), b.bases[0])
	})
	finish()
}

// run does the butterfly on one vector of each leg, and moves to the next.
func (b butterfly) run(w, firstTwiddles pointer) {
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
	if b.radix%2 == 1 {
		b.odd(x)
	} else {
		for k, y := range b.powerOfTwo(x) {
			build.VMOVUPD(y, b.leg(k))
		}
	}
	for _, base := range b.bases {
		advance(base, b.bytes)
	}
}

func (b butterfly) leg(k int) operand.Mem {
	if k%3 == 0 {
		return at(b.bases[k/3], 0)
	}
	return operand.Mem{Base: b.bases[k/3], Index: b.step, Scale: uint8(k % 3)}
}

func (b butterfly) cos(k int) operand.Mem { return at(b.roots, k%b.radix*rootBytes) }
func (b butterfly) sin(k int) operand.Mem { return b.cos(k).Offset(sinOffset) }

func (b butterfly) sumAndDifference(p, q vector) (sum, difference vector) {
	sum, difference = b.new(), b.new()
	b.add(q, p, sum)
	b.subtract(q, p, difference)
	return sum, difference
}

// powerOfTwo returns the transform of x, from those of its even and odd terms.
func (b butterfly) powerOfTwo(x []vector) []vector {
	if len(x) == 1 {
		return x
	}
	var halves [2][]vector
	for k, v := range x {
		halves[k%2] = append(halves[k%2], v)
	}
	even, odd := b.powerOfTwo(halves[0]), b.powerOfTwo(halves[1])
	y := make([]vector, len(x))
	for k, term := range odd {
		if root := k * b.radix / len(x); root > 0 {
			term = b.swapped(odd[k])
			b.multiply(b.sin(root), term, term)
			if 4*root != b.radix {
				b.multiplyAdd(b.cos(root), odd[k], term)
			}
		}
		y[k], y[k+len(odd)] = b.sumAndDifference(even[k], term)
	}
	return y
}

// odd stores the transform of x. Pairing term k with term radix-k halves the products.
func (b butterfly) odd(x []vector) {
	half := b.radix / 2
	sums, differences := make([]vector, half+1), make([]vector, half+1)
	total := x[0]
	for k := 1; k <= half; k++ {
		sum, difference := b.sumAndDifference(x[k], x[b.radix-k])
		sums[k], differences[k] = sum, b.swapped(difference)
		next := b.new()
		b.add(sum, total, next)
		total = next
	}
	build.VMOVUPD(total, b.leg(0))
	for j := 1; j <= half; j++ {
		even, odd := b.new(), b.new()
		build.VMOVAPD(x[0], even)
		b.multiply(b.sin(j), differences[1], odd)
		for k := 1; k <= half; k++ {
			b.multiplyAdd(b.cos(j*k), sums[k], even)
			if k > 1 {
				b.multiplyAdd(b.sin(j*k), differences[k], odd)
			}
		}
		sum := b.new()
		b.add(odd, even, sum)
		build.VMOVUPD(sum, b.leg(j))
		b.subtract(odd, even, even)
		build.VMOVUPD(even, b.leg(b.radix-j))
	}
}
