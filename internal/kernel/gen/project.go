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
	s.function(fmt.Sprintf("project%d%v", vectors, stored), "(z *float64, a *byte, stride int, x *float64, n, groups int, ahead uintptr, aheadBytes int)")
	s.maskRemainder("n")
	fetched := s.lanes * s.lanes * int(stored) / 2
	streams := max(fetched/64, 1)
	z, a, n, apart := argument("z"), argument("a"), argument("n"), argument("aheadBytes")
	SHRQ(Imm(uint64(streams/2)), apart)
	rows, ahead, x := newStrided(argument("stride"), s.lanes), newStrided(apart, streams), GP64()
	free := s.lanes * vectors
	entries := s.vector(free + vectors)

	Label("group")
	sums := s.zeroed(free)
	rows.start(a)
	Load(Param("x"), x)
	ahead.start(inMemory("ahead"))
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
		ahead.prefetch(streams)
		ahead.advance(U32(fetched / streams))
		rows.advance(U32(s.lanes * int(stored)))
		s.advance(x, 1, double)
	})
	for v := range vectors {
		VMOVUPD(s.totals(sums[v*s.lanes:][:s.lanes], entries), s.at(z, v, double))
	}
	s.advance(z, vectors, double)
	LEAQ(Mem{Base: a, Index: rows.stride, Scale: uint8(s.lanes)}, a)
	IMUL3Q(U32(s.lanes/2/streams), rows.stride, x)
	ADDQ(x, inMemory("ahead"))
	DECQ(inMemory("groups"))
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
