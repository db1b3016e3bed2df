package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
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
	s.function(fmt.Sprintf("update%dx%d%v", t.rows, t.vectors, t.stored),
		"(c *float64, cRow int, s *float64, sRow, sDepth int, b *byte, bDepth, bTile, depth, count int, alpha float64, ahead uintptr, pace, apart int)")
	full := t.vectors == panelVectors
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
			build.VFMADD231PD(factor, s.vector(free+v), sums[r*t.vectors+v])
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
