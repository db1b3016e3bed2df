package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groups walks over groups of rows, as many in each as a vector has lanes, beside one
// or two vectors that lie end to end. For every two bytes that it reads it prefetches one at ahead.
type groups struct {
	isa
	stored  element
	vectors int
	// begin and end bracket a group, and step does one vector's worth of its columns.
	begin, end func()
	step       func(rows strided, vector [2]operand.Mem, masked bool)
}

const groupSignature = "(z *float64, a *byte, stride int, x *float64, n, groups int, ahead uintptr, aheadBytes int)"

func (g groups) emit(z reg.Register) {
	// Two streams of prefetches keep memory as busy as more do, with fewer instructions.
	stepBytes := g.lanes * g.lanes * int(g.stored) / 2
	streams := min(2, 2*stepBytes/cacheLine)
	pace := stepBytes / streams
	g.maskRemainder()
	a, n, apart := argument("a"), argument("n"), argument("aheadBytes")
	build.SHRQ(operand.Imm(uint64(bits.Len(uint(streams))-1)), apart)
	rows, ahead, x := newStrided(argument("stride"), g.lanes), newStrided(apart, streams), build.GP64()

	build.Label("group")
	g.begin()
	rows.start(a)
	build.Load(build.Param("x"), x)
	ahead.start(inMemory("ahead"))
	g.sweep("columns", 1, func(_ int, masked bool) {
		g.step(rows, [2]operand.Mem{{Base: x}, {Base: x, Index: n, Scale: 8}}, masked)
		ahead.prefetch(streams, pace)
		ahead.advance(operand.U32(pace))
		rows.advance(operand.U32(g.lanes * int(g.stored)))
		g.advance(x, 1, double)
	})
	g.end()
	g.advance(z, g.vectors, double)
	build.LEAQ(operand.Mem{Base: a, Index: rows.stride, Scale: uint8(g.lanes)}, a)
	build.IMUL3Q(operand.U32(g.lanes), rows.stride, x)
	build.SHRQ(operand.Imm(uint64(bits.Len(uint(streams)))), x)
	build.ADDQ(x, inMemory("ahead"))
	build.DECQ(inMemory("groups"))
	build.JNE(operand.LabelRef("group"))
	finish()
}

// project sets z to the inner products of the rows with the vectors.
func (s isa) project(stored element, vectors int) {
	s.function(fmt.Sprintf("project%d%s", vectors, s.suffix(stored)), groupSignature)
	multiplyAdd, _ := s.arithmetic()
	z, free := argument("z"), s.lanes*vectors
	entries := s.vector(free + vectors)
	var sums []reg.VecPhysical
	groups{
		isa: s, stored: stored, vectors: vectors,
		begin: func() { sums = s.zeroed(free) },
		step: func(rows strided, vector [2]operand.Mem, masked bool) {
			for v := range vectors {
				s.load(s.vector(free+v), vector[v], double, masked)
			}
			for r := range s.lanes {
				s.load(entries, rows.row(r), stored, masked)
				for v := range vectors {
					multiplyAdd(entries, s.vector(free+v), sums[r*vectors+v])
				}
			}
		},
		end: func() {
			for v := range vectors {
				build.VMOVUPD(s.totals(sums[v*s.lanes:][:s.lanes], entries), s.at(z, v, double))
			}
		},
	}.emit(z)
}

// accumulate is the adjoint of project: it adds the rows, weighted by z, to the vectors.
func (s isa) accumulate(stored element, vectors int) {
	s.function(fmt.Sprintf("accumulate%d%s", vectors, s.suffix(stored)), groupSignature)
	multiplyAdd, _ := s.arithmetic()
	z, free := argument("z"), s.lanes*vectors
	entries := s.vector(free + vectors)
	groups{
		isa: s, stored: stored, vectors: vectors,
		begin: func() {
			for i := range free {
				build.VBROADCASTSD(operand.Mem{Base: z, Disp: 8 * i}, s.vector(i))
			}
		},
		step: func(rows strided, vector [2]operand.Mem, masked bool) {
			for v := range vectors {
				s.load(s.vector(free+v), vector[v], double, masked)
			}
			for r := range s.lanes {
				s.load(entries, rows.row(r), stored, masked)
				for v := range vectors {
					multiplyAdd(entries, s.vector(r*vectors+v), s.vector(free+v))
				}
			}
			for v := range vectors {
				s.store(vector[v], s.vector(free+v), masked)
			}
		},
		end: func() {},
	}.emit(z)
}

// totals returns a register whose lane i is the sum of the lanes of sums[i].
func (s isa) totals(sums []reg.VecPhysical, scratch reg.VecPhysical) reg.VecPhysical {
	_, add := s.arithmetic()
	for gap := 1; gap < len(sums); gap *= 2 {
		for i := 0; i < len(sums); i += 2 * gap {
			first, second := sums[i], sums[i+gap]
			switch {
			case gap == 1:
				build.VUNPCKHPD(second, first, scratch)
				build.VUNPCKLPD(second, first, first)
			case s.wide():
				build.VSHUFF64X2(operand.Imm(0xdd), second, first, scratch)
				build.VSHUFF64X2(operand.Imm(0x88), second, first, first)
			default:
				build.VPERM2F128(operand.Imm(0x31), second, first, scratch)
				build.VPERM2F128(operand.Imm(0x20), second, first, first)
			}
			add(scratch, first, first)
		}
	}
	return sums[0]
}
