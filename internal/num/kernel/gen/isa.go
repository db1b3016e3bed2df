package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa hides what differs between AVX2 and AVX-512: the width, and how lanes are masked.
type isa struct {
	name  string
	lanes int
	// paired makes the arithmetic treat each lane as two float32 values. Storage
	// of half a lane's size then holds two 16-bit values.
	paired bool
}

// arithmetic returns the instructions for a fused multiply-add and for a sum.
func (s isa) arithmetic() (multiplyAdd, add func(...operand.Op)) {
	if s.paired {
		return build.VFMADD231PS, build.VADDPS
	}
	return build.VFMADD231PD, build.VADDPD
}

// suffix tells apart the routines for each kind of lane.
func (s isa) suffix(stored element) string {
	switch {
	case !s.paired:
		return stored.String()
	case stored == single:
		return "Halves"
	}
	return "Pairs"
}

// element is the size in bytes of a stored number.
type element int

const (
	double element = 8
	single element = 4
)

func (e element) String() string { return fmt.Sprint("F", 8*int(e)) }

// AVX2 keeps its masks in the last two vector registers.
var (
	doubleMask = reg.Y15
	singleMask = reg.X14
	maskTable  operand.Mem
)

func (s isa) wide() bool { return s.lanes == 8 }

func (s isa) function(name, signature string) {
	build.TEXT(name+s.name, attr.NOSPLIT, "func"+signature)
	build.Pragma("noescape")
}

func (s isa) vector(i int) reg.VecPhysical {
	spec := reg.S256
	if s.wide() {
		spec = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(i), spec).(reg.VecPhysical)
}

// zeroed clears and returns the first count vector registers.
func (s isa) zeroed(count int) []reg.VecPhysical {
	all := make([]reg.VecPhysical, count)
	for i := range all {
		all[i] = s.vector(i)
		build.VXORPD(all[i], all[i], all[i])
	}
	return all
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func inMemory(name string) operand.Mem {
	basic, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func (s isa) declareMasks() {
	if s.wide() {
		return
	}
	maskTable = build.GLOBL("masks", attr.RODATA|attr.NOPTR)
	for i, lane := range [8]operand.U64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1} {
		build.DATA(8*i, lane)
	}
}

// setMask enables the first count lanes in masked loads and stores, and spoils count.
func (s isa) setMask(count reg.Register) {
	scratch := build.GP64()
	if s.wide() {
		build.XORQ(scratch, scratch)
		build.BTSQ(count, scratch)
		build.DECQ(scratch)
		build.KMOVW(scratch.As32(), reg.K1)
		return
	}
	build.LEAQ(maskTable, scratch)
	build.NEGQ(count)
	build.VMOVUPD(operand.Mem{Base: scratch, Index: count, Scale: 8, Disp: 32}, doubleMask)
	build.VMOVUPS(operand.Mem{Base: scratch, Index: count, Scale: 4, Disp: 32}, singleMask)
}

// maskRemainder masks the lanes that are left when the argument n is cut into vectors.
func (s isa) maskRemainder() {
	count := argument("n")
	build.ANDQ(operand.Imm(uint64(s.lanes-1)), count)
	s.setMask(count)
}

// load widens a vector to float64. Masked lanes are zero, and their memory is not touched.
func (s isa) load(dst reg.VecPhysical, src operand.Mem, stored element, masked bool) {
	switch {
	case s.paired && stored == single:
		s.loadHalves(dst, src, masked)
	case !masked && stored == double:
		build.VMOVUPD(src, dst)
	case !masked:
		build.VCVTPS2PD(src, dst)
	case s.wide() && stored == double:
		build.VMOVUPD_Z(src, reg.K1, dst)
	case s.wide():
		build.VCVTPS2PD_Z(src, reg.K1, dst)
	case stored == double:
		build.VMASKMOVPD(src, doubleMask, dst)
	default:
		build.VMASKMOVPS(src, singleMask, dst.AsX())
		build.VCVTPS2PD(dst.AsX(), dst)
	}
}

func (s isa) loadHalves(dst reg.VecPhysical, src operand.Mem, masked bool) {
	switch {
	case !masked:
		build.VCVTPH2PS(src, dst)
	case s.wide():
		build.VMOVUPS_Z(src, reg.K1, dst.AsY())
		build.VCVTPH2PS(dst.AsY(), dst)
	default:
		build.VMASKMOVPS(src, singleMask, dst.AsX())
		build.VCVTPH2PS(dst.AsX(), dst)
	}
}

func (s isa) store(dst operand.Mem, src reg.VecPhysical, masked bool) {
	switch {
	case !masked:
		build.VMOVUPD(src, dst)
	case s.wide():
		build.VMOVUPD(src, reg.K1, dst)
	default:
		build.VMASKMOVPD(src, doubleMask, dst)
	}
}

// at is the address of vector i after base.
func (s isa) at(base reg.Register, i int, stored element) operand.Mem {
	return operand.Mem{Base: base, Disp: i * s.lanes * int(stored)}
}

func (s isa) advance(base reg.Register, vectors int, stored element) {
	build.ADDQ(operand.U32(vectors*s.lanes*int(stored)), base)
}

// repeatWhile emits body in a loop that takes step from left for as long as it can.
func repeatWhile(name string, left reg.Register, step int, body func()) {
	build.CMPQ(left, operand.Imm(uint64(step)))
	build.JL(operand.LabelRef(name + "Done"))
	build.Label(name)
	body()
	build.SUBQ(operand.Imm(uint64(step)), left)
	build.CMPQ(left, operand.Imm(uint64(step)))
	build.JGE(operand.LabelRef(name))
	build.Label(name + "Done")
}

// sweep covers the argument n: unroll vectors at a time, then one at a time, then a masked one.
func (s isa) sweep(name string, unroll int, body func(vectors int, masked bool)) {
	left := argument("n")
	if unroll > 1 {
		repeatWhile(name+"Unrolled", left, unroll*s.lanes, func() { body(unroll, false) })
	}
	repeatWhile(name+"Single", left, s.lanes, func() { body(1, false) })
	build.TESTQ(left, left)
	build.JE(operand.LabelRef(name + "End"))
	body(1, true)
	build.Label(name + "End")
}

// strided addresses up to eight rows that are a fixed number of bytes apart.
type strided struct{ first, fifth, stride, triple reg.Register }

func newStrided(stride reg.Register, rows int) strided {
	r := strided{first: build.GP64(), stride: stride}
	if rows > 2 {
		r.triple = build.GP64()
		build.LEAQ(operand.Mem{Base: r.stride, Index: r.stride, Scale: 2}, r.triple)
	}
	if rows > 4 {
		r.fifth = build.GP64()
	}
	return r
}

func (r strided) start(from operand.Op) {
	build.MOVQ(from, r.first)
	if r.fifth != nil {
		build.LEAQ(operand.Mem{Base: r.first, Index: r.stride, Scale: 4}, r.fifth)
	}
}

func (r strided) advance(bytes operand.Op) {
	build.ADDQ(bytes, r.first)
	if r.fifth != nil {
		build.ADDQ(bytes, r.fifth)
	}
}

func (r strided) row(i int) operand.Mem {
	base := r.first
	if i >= 4 {
		base = r.fifth
	}
	return [4]operand.Mem{
		{Base: base},
		{Base: base, Index: r.stride, Scale: 1},
		{Base: base, Index: r.stride, Scale: 2},
		{Base: base, Index: r.triple, Scale: 1},
	}[i%4]
}

const cacheLine = 64

// prefetch asks for the next bytes of each stream.
func (r strided) prefetch(streams, bytes int) {
	for i := range streams {
		for offset := 0; offset < bytes; offset += cacheLine {
			build.PREFETCHT1(r.row(i).Offset(offset))
		}
	}
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}
