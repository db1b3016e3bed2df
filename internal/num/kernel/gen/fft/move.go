package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowsAhead is how far down a column loads are prefetched. The processor's own
// prefetcher does not follow strides that cross pages.
const rowsAhead = 8

// nextCell returns the address of the cell that *table numbers, and advances table.
func nextCell(cells, table pointer) pointer {
	p := build.GP64()
	build.MOVLQSX(at(table, 0), p)
	build.SHLQ(operand.U8(cellShift), p)
	build.ADDQ(cells, p)
	advance(table, 4)
	return p
}

func strideInBytes() reg.Register {
	stride := param("stride")
	build.SHLQ(operand.U8(4), stride)
	return stride
}

func prefetch(p pointer, stride reg.Register) {
	ahead := operand.Mem{Base: p, Index: stride, Scale: rowsAhead}
	build.PREFETCHT0(ahead)
	build.PREFETCHT0(ahead.Offset(cellBytes / 2))
}

func scaleVector() vector { return avx2.broadcast(build.Load(build.Param("scale"), build.XMM())) }

func (v isa) modulate() {
	function("modulate"+v.name, "func(dst, src, factors *float64, from *int32, n int)",
		"sets cell i of dst to factors[i] times cell from[i] of src.")
	dst, src, factors, from := param("dst"), param("src"), param("factors"), param("from")
	repeat("cell", param("n"), func() {
		cell := nextCell(src, from)
		for offset := 0; offset < cellBytes; offset += v.bytes {
			x := v.load(at(cell, offset))
			v.twiddle(x, at(factors, 0))
			build.VMOVUPD(x, at(dst, offset))
		}
		advance(dst, cellBytes)
		advance(factors, complexBytes)
	})
	finish()
}

func loadColumns() {
	function("loadColumns", "func(cells, src *float64, place *int32, n, stride int)",
		"copies row j of a strip of columns to cell place[j].")
	cells, src, place, stride := param("cells"), param("src"), param("place"), strideInBytes()
	repeat("row", param("n"), func() {
		prefetch(src, stride)
		cell := nextCell(cells, place)
		for offset := 0; offset < cellBytes; offset += avx2.bytes {
			build.VMOVUPD(avx2.load(at(src, offset)), at(cell, offset))
		}
		build.ADDQ(stride, src)
	})
	finish()
}

func storeColumns() {
	function("storeColumns", "func(dst, cells *float64, n, stride int, scale float64)",
		"copies cell j, scaled, to row j of a strip of columns.")
	dst, cells, stride, scale := param("dst"), param("cells"), strideInBytes(), scaleVector()
	repeat("row", param("n"), func() {
		prefetch(dst, stride)
		for offset := 0; offset < cellBytes; offset += avx2.bytes {
			x := build.YMM()
			build.VMULPD(at(cells, offset), scale, x)
			build.VMOVUPD(x, at(dst, offset))
		}
		advance(cells, cellBytes)
		build.ADDQ(stride, dst)
	})
	finish()
}

// eachRowPair calls move with a term of each two rows in a strip and their
// offset in a cell, and then advances rows to the next term.
func eachRowPair(rows pointer, stride reg.Register, move func(upper, lower operand.Mem, offset int)) {
	p := duplicate(rows)
	for offset := 0; offset < cellBytes; offset += avx2.bytes {
		move(at(p, 0), operand.Mem{Base: p, Index: stride, Scale: 1}, offset)
		build.LEAQ(operand.Mem{Base: p, Index: stride, Scale: 2}, p)
	}
	advance(rows, complexBytes)
}

func loadRows() {
	function("loadRows", "func(cells, src *float64, place *int32, n, stride int)",
		"copies column j of a strip of rows to cell place[j].")
	cells, src, place, stride := param("cells"), param("src"), param("place"), strideInBytes()
	repeat("column", param("n"), func() {
		cell := nextCell(cells, place)
		eachRowPair(src, stride, func(upper, lower operand.Mem, offset int) {
			x := build.YMM()
			build.VMOVUPD(upper, x.AsX())
			build.VINSERTF128(operand.U8(1), lower, x, x)
			build.VMOVUPD(x, at(cell, offset))
		})
	})
	finish()
}

func storeRows() {
	function("storeRows", "func(dst, cells *float64, n, stride int, scale float64)",
		"copies cell j, scaled, to column j of a strip of rows.")
	dst, cells, stride, scale := param("dst"), param("cells"), strideInBytes(), scaleVector()
	repeat("column", param("n"), func() {
		eachRowPair(dst, stride, func(upper, lower operand.Mem, offset int) {
			x := build.YMM()
			build.VMULPD(at(cells, offset), scale, x)
			build.VMOVUPD(x.AsX(), upper)
			build.VEXTRACTF128(operand.U8(1), x, lower)
		})
		advance(cells, cellBytes)
	})
	finish()
}

// pointwise writes dst = a b, or dst += conj(a) b if adjoint is set.
func pointwise(name string, adjoint bool) {
	function(name, "func(dst, a, b *float64, n int)", "works on n pairs of complex numbers.")
	dst, a, b := param("dst"), param("a"), param("b")
	repeat("pair", param("n"), func() {
		x, re, im := avx2.load(at(b, 0)), build.YMM(), build.YMM()
		build.VMOVDDUP(at(a, 0), re)
		build.VPERMILPD(operand.U8(0x0f), at(a, 0), im)
		build.VMULPD(avx2.swapped(x), im, im)
		if adjoint {
			build.VFMSUBADD132PD(re, im, x)
			build.VADDPD(at(dst, 0), x, x)
		} else {
			build.VFMADDSUB132PD(re, im, x)
		}
		build.VMOVUPD(x, at(dst, 0))
		for _, p := range []pointer{dst, a, b} {
			advance(p, avx2.bytes)
		}
	})
	finish()
}
