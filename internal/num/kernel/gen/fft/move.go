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

func prefetch(p pointer, stride reg.Register) {
	ahead := operand.Mem{Base: p, Index: stride, Scale: rowsAhead}
	build.PREFETCHT0(ahead)
	build.PREFETCHT0(ahead.Offset(cellBytes / 2))
}

func (v isa) scaleVector() vector {
	scale := build.Load(build.Param("scale"), build.XMM())
	if v.isSingle() {
		build.VCVTSD2SS(scale, scale, scale)
	}
	return v.broadcast(scale)
}

func (v isa) modulate() {
	function("modulate"+v.kind+v.name, "func(dst, src, factors *byte, from *int32, n int)",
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
		advance(factors, v.complexBytes)
	})
	finish()
}

const (
	loadSignature  = "func(cells, src *byte, place *int32, n, stride int, scale float64)"
	storeSignature = "func(dst, cells *byte, n, stride int)"
)

func (v isa) loadColumns() {
	function("loadColumns"+v.kind, loadSignature, "copies row j of a strip of columns, scaled, to cell place[j].")
	cells, src, place, stride, scale := param("cells"), param("src"), param("place"), param("stride"), v.scaleVector()
	repeat("row", param("n"), func() {
		prefetch(src, stride)
		cell := nextCell(cells, place)
		for offset := 0; offset < cellBytes; offset += v.bytes {
			x := v.new()
			v.multiply(at(src, offset), scale, x)
			build.VMOVUPD(x, at(cell, offset))
		}
		build.ADDQ(stride, src)
	})
	finish()
}

func (v isa) storeColumns() {
	function("storeColumns", storeSignature, "copies cell j to row j of a strip of columns.")
	dst, cells, stride := param("dst"), param("cells"), param("stride")
	repeat("row", param("n"), func() {
		prefetch(dst, stride)
		for offset := 0; offset < cellBytes; offset += v.bytes {
			build.VMOVUPD(v.load(at(cells, offset)), at(dst, offset))
		}
		advance(cells, cellBytes)
		build.ADDQ(stride, dst)
	})
	finish()
}

// lineBytes is the part of each row that is transposed at a time. Rows that are a power of
// two apart compete for one set of the cache, so each line is used up at its first visit.
const lineBytes = cellBytes / 2

// eachLine runs body for each line of the argument n terms, and then moves the pointers on by
// their bytes a term. The last line overlaps the one before it, if n does not divide.
func (v isa) eachLine(pointers []pointer, bytes []int, body func()) {
	terms, left := lineBytes/v.complexBytes, param("n")
	build.Label("line")
	body()
	step, full := build.GP64(), build.GP64()
	build.SUBQ(operand.U8(terms), left)
	build.JE(operand.LabelRef("done"))
	build.MOVQ(operand.U32(terms), full)
	build.CMPQ(left, full)
	build.CMOVQLT(left, full)
	for i, p := range pointers {
		build.IMUL3Q(operand.U32(bytes[i]), full, step)
		build.ADDQ(step, p)
	}
	build.SUBQ(full, left)
	build.ADDQ(operand.U8(terms), left)
	build.JMP(operand.LabelRef("line"))
	build.Label("done")
	finish()
}

// eachSquare visits the squares of a line of a strip of rows, which are as many rows high as
// a vector has numbers, and half as wide. It passes the address of each row of the square,
// the square's first column, and the offset of its rows in a cell.
func (v isa) eachSquare(rows pointer, stride reg.Register, visit func(rows []operand.Mem, column, offset int)) {
	height := v.bytes / v.complexBytes
	pairs := []pointer{duplicate(rows)}
	if height > 2 {
		pairs = append(pairs, build.GP64())
	}
	for offset := 0; offset < cellBytes; offset += v.bytes {
		if height > 2 {
			build.LEAQ(operand.Mem{Base: pairs[0], Index: stride, Scale: 2}, pairs[1])
		}
		for along := 0; along < lineBytes; along += v.bytes / 2 {
			var square []operand.Mem
			for _, p := range pairs {
				square = append(square, at(p, along), operand.Mem{Base: p, Index: stride, Scale: 1, Disp: along})
			}
			visit(square, along/v.complexBytes, offset)
		}
		build.LEAQ(operand.Mem{Base: pairs[0], Index: stride, Scale: uint8(height)}, pairs[0])
	}
}

// interleaved transposes the 2 x 2 squares of complex64 in each half of two vectors.
func (v isa) interleaved(x []vector) []vector {
	if len(x) == 1 {
		return x
	}
	low, high := v.new(), v.new()
	build.VUNPCKLPD(x[1], x[0], low)
	build.VUNPCKHPD(x[1], x[0], high)
	return []vector{low, high}
}

func (v isa) loadRows() {
	function("loadRows"+v.kind, loadSignature, "copies column j of a strip of rows, scaled, to cell place[j].")
	cells, src, place, stride, scale := param("cells"), param("src"), param("place"), param("stride"), v.scaleVector()
	v.eachLine([]pointer{src, place}, []int{v.complexBytes, 4}, func() {
		v.eachSquare(src, stride, func(rows []operand.Mem, column, offset int) {
			x := make([]vector, len(rows)/2)
			for i := range x {
				x[i] = v.new()
				build.VBROADCASTF128(rows[i], x[i])
				build.VINSERTF128(operand.U8(1), rows[i+len(x)], x[i], x[i])
			}
			for i, terms := range v.interleaved(x) {
				cell := build.GP64()
				build.MOVLQSX(at(place, 4*(column+i)), cell)
				build.SHLQ(operand.U8(cellShift), cell)
				v.multiply(scale, terms, terms)
				build.VMOVUPD(terms, operand.Mem{Base: cells, Index: cell, Scale: 1, Disp: offset})
			}
		})
	})
}

func (v isa) storeRows() {
	function("storeRows"+v.kind, storeSignature, "copies cell j to column j of a strip of rows.")
	dst, cells, stride := param("dst"), param("cells"), param("stride")
	v.eachLine([]pointer{dst, cells}, []int{v.complexBytes, cellBytes}, func() {
		v.eachSquare(dst, stride, func(rows []operand.Mem, column, offset int) {
			x := make([]vector, len(rows)/2)
			for i := range x {
				x[i] = v.load(at(cells, (column+i)*cellBytes+offset))
			}
			for i, terms := range v.interleaved(x) {
				build.VMOVUPD(terms.AsX(), rows[i])
				build.VEXTRACTF128(operand.U8(1), terms, rows[i+len(x)])
			}
		})
	})
}
