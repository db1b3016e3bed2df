package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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
func (s isa) arithmetic() (multiplyAdd, add func(...Op)) {
	if s.paired {
		return VFMADD231PS, VADDPS
	}
	return VFMADD231PD, VADDPD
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
	maskTable  Mem
)

func (s isa) wide() bool { return s.lanes == 8 }

func (s isa) function(name, signature string) {
	TEXT(name+s.name, attr.NOSPLIT, "func"+signature)
	Pragma("noescape")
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
		VXORPD(all[i], all[i], all[i])
	}
	return all
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

func inMemory(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func (s isa) declareMasks() {
	if s.wide() {
		return
	}
	maskTable = GLOBL("masks", attr.RODATA|attr.NOPTR)
	for i, lane := range [8]U64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1} {
		DATA(8*i, lane)
	}
}

// setMask enables the first count lanes in masked loads and stores, and spoils count.
func (s isa) setMask(count reg.Register) {
	scratch := GP64()
	if s.wide() {
		XORQ(scratch, scratch)
		BTSQ(count, scratch)
		DECQ(scratch)
		KMOVW(scratch.As32(), reg.K1)
		return
	}
	LEAQ(maskTable, scratch)
	NEGQ(count)
	VMOVUPD(Mem{Base: scratch, Index: count, Scale: 8, Disp: 32}, doubleMask)
	VMOVUPS(Mem{Base: scratch, Index: count, Scale: 4, Disp: 32}, singleMask)
}

// maskRemainder masks the lanes that are left when the named length is cut into vectors.
func (s isa) maskRemainder(length string) {
	count := argument(length)
	ANDQ(Imm(uint64(s.lanes-1)), count)
	s.setMask(count)
}

// load widens a vector to float64. Masked lanes are zero, and their memory is not touched.
func (s isa) load(dst reg.VecPhysical, src Mem, stored element, masked bool) {
	switch {
	case s.paired && stored == single:
		s.loadHalves(dst, src, masked)
	case !masked && stored == double:
		VMOVUPD(src, dst)
	case !masked:
		VCVTPS2PD(src, dst)
	case s.wide() && stored == double:
		VMOVUPD_Z(src, reg.K1, dst)
	case s.wide():
		VCVTPS2PD_Z(src, reg.K1, dst)
	case stored == double:
		VMASKMOVPD(src, doubleMask, dst)
	default:
		VMASKMOVPS(src, singleMask, dst.AsX())
		VCVTPS2PD(dst.AsX(), dst)
	}
}

func (s isa) loadHalves(dst reg.VecPhysical, src Mem, masked bool) {
	switch {
	case !masked:
		VCVTPH2PS(src, dst)
	case s.wide():
		VMOVUPS_Z(src, reg.K1, dst.AsY())
		VCVTPH2PS(dst.AsY(), dst)
	default:
		VMASKMOVPS(src, singleMask, dst.AsX())
		VCVTPH2PS(dst.AsX(), dst)
	}
}

func (s isa) store(dst Mem, src reg.VecPhysical, masked bool) {
	switch {
	case !masked:
		VMOVUPD(src, dst)
	case s.wide():
		VMOVUPD(src, reg.K1, dst)
	default:
		VMASKMOVPD(src, doubleMask, dst)
	}
}

// at is the address of vector i after base.
func (s isa) at(base reg.Register, i int, stored element) Mem {
	return Mem{Base: base, Disp: i * s.lanes * int(stored)}
}

func (s isa) advance(base reg.Register, vectors int, stored element) {
	ADDQ(U32(vectors*s.lanes*int(stored)), base)
}

// repeatWhile emits body in a loop that takes step from left for as long as it can.
func repeatWhile(name string, left reg.Register, step int, body func()) {
	CMPQ(left, Imm(uint64(step)))
	JL(LabelRef(name + "Done"))
	Label(name)
	body()
	SUBQ(Imm(uint64(step)), left)
	CMPQ(left, Imm(uint64(step)))
	JGE(LabelRef(name))
	Label(name + "Done")
}

// sweep covers the named length: unroll vectors at a time, then one at a time, then a masked one.
func (s isa) sweep(name, length string, unroll int, body func(vectors int, masked bool)) {
	left := argument(length)
	if unroll > 1 {
		repeatWhile(name+"Unrolled", left, unroll*s.lanes, func() { body(unroll, false) })
	}
	repeatWhile(name+"Single", left, s.lanes, func() { body(1, false) })
	TESTQ(left, left)
	JE(LabelRef(name + "End"))
	body(1, true)
	Label(name + "End")
}

// strided addresses up to eight rows that are a fixed number of bytes apart.
type strided struct{ first, fifth, stride, triple reg.Register }

func newStrided(stride reg.Register, rows int) strided {
	r := strided{first: GP64(), stride: stride}
	if rows > 2 {
		r.triple = GP64()
		LEAQ(Mem{Base: r.stride, Index: r.stride, Scale: 2}, r.triple)
	}
	if rows > 4 {
		r.fifth = GP64()
	}
	return r
}

func (r strided) start(from Op) {
	MOVQ(from, r.first)
	if r.fifth != nil {
		LEAQ(Mem{Base: r.first, Index: r.stride, Scale: 4}, r.fifth)
	}
}

func (r strided) advance(bytes Op) {
	ADDQ(bytes, r.first)
	if r.fifth != nil {
		ADDQ(bytes, r.fifth)
	}
}

func (r strided) row(i int) Mem {
	base := r.first
	if i >= 4 {
		base = r.fifth
	}
	return [4]Mem{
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
			PREFETCHT1(r.row(i).Offset(offset))
		}
	}
}

func finish() {
	VZEROUPPER()
	RET()
}
