package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// project multiplies groups of rows, as many in each as a vector has lanes, by one or
// two vectors that lie end to end in x. For every two bytes that it reads it prefetches one at ahead.
func (s isa) project(stored element, vectors int) {
	s.function(fmt.Sprintf("project%d%v", vectors, stored), "(z *float64, a *byte, stride int, x *float64, n, groups int, ahead uintptr)")
	s.maskRemainder("n")
	z, a, groups, ahead, n := argument("z"), argument("a"), argument("groups"), argument("ahead"), argument("n")
	rows, x, fetch := newStrided("stride", s.lanes), GP64(), GP64()
	free := s.lanes * vectors
	entries, fetched := s.vector(free+vectors), s.lanes*s.lanes*int(stored)/2

	Label("group")
	sums := s.zeroed(free)
	rows.start(a)
	Load(Param("x"), x)
	MOVQ(ahead, fetch)
	s.sweep("columns", "n", 1, func(_ int, masked bool) {
		for v := range vectors {
			s.load(s.vector(free+v), [2]Mem{{Base: x}, {Base: x, Index: n, Scale: 8}}[v], double, masked)
		}
		for r := range s.lanes {
			s.load(entries, rows.row(r), stored, masked)
			for v := range vectors {
				VFMADD231PD(entries, s.vector(free+v), sums[r*vectors+v])
			}
		}
		prefetch(fetch, fetched)
		ADDQ(U32(fetched), fetch)
		rows.advance(U32(s.lanes * int(stored)))
		s.advance(x, 1, double)
	})
	for v := range vectors {
		VMOVUPD(s.totals(sums[v*s.lanes:][:s.lanes], entries), s.at(z, v, double))
	}
	s.advance(z, vectors, double)
	LEAQ(Mem{Base: a, Index: rows.stride, Scale: uint8(s.lanes)}, a)
	LEAQ(Mem{Base: ahead, Index: rows.stride, Scale: uint8(s.lanes / 2)}, ahead)
	DECQ(groups)
	JNE(LabelRef("group"))
	finish()
}

// totals returns a register whose lane i is the sum of the lanes of sums[i].
func (s isa) totals(sums []reg.VecPhysical, scratch reg.VecPhysical) reg.VecPhysical {
	for gap := 1; gap < len(sums); gap *= 2 {
		for i := 0; i < len(sums); i += 2 * gap {
			first, second := sums[i], sums[i+gap]
			switch {
			case gap == 1:
				VUNPCKHPD(second, first, scratch)
				VUNPCKLPD(second, first, first)
			case s.wide():
				VSHUFF64X2(Imm(0xdd), second, first, scratch)
				VSHUFF64X2(Imm(0x88), second, first, first)
			default:
				VPERM2F128(Imm(0x31), second, first, scratch)
				VPERM2F128(Imm(0x20), second, first, first)
			}
			VADDPD(scratch, first, first)
		}
	}
	return sums[0]
}
