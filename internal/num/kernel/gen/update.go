package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panelVectors is the width of a full tile. Narrower tiles mask their last vector.
const panelVectors = 3

// tile is a block of C that stays in registers.
type tile struct {
	rows, vectors int
	stored        element // of B
}

// update adds alpha S B to count tiles of C, side by side. Entries of S are broadcast
// and rows of B are loaded as vectors. The arguments are described in package kernel.
func (s isa) update(t tile) {
	s.function(fmt.Sprintf("update%dx%d%s", t.rows, t.vectors, s.suffix(t.stored)),
		"(c *float64, cRow int, s *float64, sRow, sDepth int, b *byte, bDepth, bTile, depth, count int, alpha float64, ahead uintptr, pace, apart int)")
	full := t.vectors == panelVectors
	multiplyAdd, _ := s.arithmetic()
	if !full {
		s.setMask(argument("count"))
	}
	masked := func(v int) bool { return !full && v == t.vectors-1 }
	factors, sDepth, bDepth := newStrided(argument("sRow"), t.rows), argument("sDepth"), argument("bDepth")
	ahead, pace := newStrided(argument("apart"), 2), argument("pace")
	ahead.start(inMemory("ahead"))
	free := t.rows * t.vectors
	factor := s.vector(free + t.vectors)

	build.Label("tile")
	sums := s.zeroed(free)
	factors.start(inMemory("s"))
	b, depth := argument("b"), argument("depth")
	build.Label("deeper")
	for v := range t.vectors {
		s.load(s.vector(free+v), s.at(b, v, t.stored), t.stored, masked(v))
	}
	for r := range t.rows {
		build.VBROADCASTSD(factors.row(r), factor)
		for v := range t.vectors {
			multiplyAdd(factor, s.vector(free+v), sums[r*t.vectors+v])
		}
	}
	ahead.prefetch(2, cacheLine)
	ahead.advance(pace)
	factors.advance(sDepth)
	build.ADDQ(bDepth, b)
	build.DECQ(depth)
	build.JNE(operand.LabelRef("deeper"))

	c, old := argument("c"), s.vector(free)
	build.VBROADCASTSD(inMemory("alpha"), factor)
	for i, sum := range sums {
		v := i % t.vectors
		if v == 0 && i > 0 {
			build.ADDQ(inMemory("cRow"), c)
		}
		if s.paired {
			s.joinPairs(sum, old)
		}
		s.load(old, s.at(c, v, double), double, masked(v))
		build.VFMADD213PD(old, factor, sum)
		s.store(s.at(c, v, double), sum, masked(v))
	}
	if full {
		build.DECQ(inMemory("count"))
		build.JE(operand.LabelRef("done"))
		build.ADDQ(operand.U32(panelVectors*s.lanes*8), inMemory("c"))
		build.ADDQ(argument("bTile"), inMemory("b"))
		build.JMP(operand.LabelRef("tile"))
		build.Label("done")
	}
	finish()
}

// joinPairs turns each pair of float32 in v into their sum in float64.
func (s isa) joinPairs(v, scratch reg.VecPhysical) {
	build.VMOVSHDUP(v, scratch)
	build.VADDPS(scratch, v, v)
	if s.wide() {
		build.VPMOVQD(v, v.AsY())
		build.VCVTPS2PD(v.AsY(), v)
		return
	}
	build.VEXTRACTF128(operand.Imm(1), v, scratch.AsX())
	build.VSHUFPS(operand.Imm(0x88), scratch.AsX(), v.AsX(), v.AsX())
	build.VCVTPS2PD(v.AsX(), v)
}

// packPairs rounds x[i] and scale y[i] into a pair, moving dst on by step bytes after each panel's width.
func (s isa) packPairs() {
	s.function("packPairs", "(dst *float64, step int, x, y *float64, n int, scale float64)")
	s.maskRemainder()
	dst, step, x, y := argument("dst"), argument("step"), argument("x"), argument("y")
	scale, first, second := s.vector(0), s.vector(1), s.vector(2)
	build.VBROADCASTSD(inMemory("scale"), scale)
	s.sweep("entries", panelVectors, func(vectors int, masked bool) {
		for i := range vectors {
			s.load(first, s.at(x, i, double), double, masked)
			s.load(second, s.at(y, i, double), double, masked)
			build.VMULPD(scale, second, second)
			for _, v := range []reg.VecPhysical{first, second} {
				if s.wide() {
					build.VCVTPD2PS(v, v.AsY())
					build.VPMOVZXDQ(v.AsY(), v)
				} else {
					build.VCVTPD2PSY(v, v.AsX())
					build.VPMOVZXDQ(v.AsX(), v)
				}
			}
			build.VPSLLQ(operand.Imm(32), second, second)
			build.VORPD(second, first, first)
			s.store(s.at(dst, i, double), first, masked)
		}
		s.advance(x, vectors, double)
		s.advance(y, vectors, double)
		s.advanceInPanels(dst, step, vectors)
	})
	finish()
}

func (s isa) advanceInPanels(dst, step reg.Register, vectors int) {
	if vectors == panelVectors {
		build.ADDQ(step, dst)
	} else {
		s.advance(dst, vectors, double)
	}
}
