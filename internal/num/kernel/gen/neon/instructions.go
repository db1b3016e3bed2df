package main

import "fmt"

// opcode is an Advanced SIMD instruction on whole registers, as the Arm Architecture
// Reference Manual encodes it, without its operands. Go's assembler knows few of them.
type opcode struct {
	name string
	bits uint32
}

// These work on four float32 values; precision.of turns them into their forms for two float64.
var (
	add        = opcode{"fadd", 0x4e20d400}
	subtract   = opcode{"fsub", 0x4ea0d400}
	multiply   = opcode{"fmul", 0x6e20dc00}
	divide     = opcode{"fdiv", 0x6e20fc00}
	addTimes   = opcode{"fmla", 0x4e20cc00}
	minusTimes = opcode{"fmls", 0x4ea0cc00}
	larger     = opcode{"fmax", 0x4e20f400}
	root       = opcode{"fsqrt", 0x6ea1f800}
	magnitude  = opcode{"fabs", 0x4ea0f800}
	signs      = opcode{"cmlt #0", 0x4ea0a800}
	zipLow     = opcode{"zip1", 0x4e803800}
	zipHigh    = opcode{"zip2", 0x4e807800}
	evens      = opcode{"uzp1", 0x4e801800}
	odds       = opcode{"uzp2", 0x4e805800}
	evensTwice = opcode{"trn1", 0x4e802800}
	oddsTwice  = opcode{"trn2", 0x4e806800}
	// These convert between float16 and float32; or, for doubles, between float32 and float64.
	widenLow   = opcode{"fcvtl", 0x0e217800}
	widenHigh  = opcode{"fcvtl2", 0x4e217800}
	narrowLow  = opcode{"fcvtn", 0x0e216800}
	narrowHigh = opcode{"fcvtn2", 0x4e216800}
)

// These work on bits.
var (
	and    = opcode{"and", 0x4e201c00}
	andNot = opcode{"bic", 0x4e601c00}
	or     = opcode{"orr", 0x4ea01c00}
	xor    = opcode{"eor", 0x6e201c00}
)

const vectorBytes = 16

// precision is the size in bytes of a real.
type precision int

const (
	single precision = 4
	double precision = 8
)

func (p precision) of(o opcode) opcode {
	if p == double {
		return opcode{o.name + ".2d", o.bits | 1<<22}
	}
	return o
}

func (p precision) arrangement() string {
	if p == double {
		return "D2"
	}
	return "S4"
}

// into writes an instruction with one or two sources, and returns its destination.
func (r *routine) into(dst *vector, o opcode, sources ...*vector) *vector {
	dst.last = len(r.lines)
	for _, v := range sources {
		v.last = len(r.lines)
	}
	r.lines = append(r.lines, func() string {
		word, text := o.bits|uint32(dst.register), fmt.Sprintf("%s v%s", o.name, dst)
		for i, v := range sources {
			word, text = word|uint32(v.register)<<[]int{5, 16}[i], fmt.Sprintf("%s, v%s", text, v)
		}
		return fmt.Sprintf("WORD $%#08x // %s", word, text)
	})
	return dst
}

// do is into a new vector.
func (r *routine) do(o opcode, sources ...*vector) *vector { return r.into(r.vector(), o, sources...) }

func (r *routine) zeros(count int) []*vector {
	all := make([]*vector, count)
	for i := range all {
		all[i] = r.vector()
		r.emit("VMOVI $0, V%s.B16", all[i])
	}
	return all
}

func (r *routine) load(p integer, offset int) *vector {
	v := r.vector()
	r.emit("FMOVQ %d(%s), F%s", offset, p, v)
	return v
}

func (r *routine) store(p integer, offset int, v *vector) { r.emit("FMOVQ F%s, %d(%s)", v, offset, p) }

// spread loads one real into every lane, and moves p on by step: a register, or the real's own size.
func (r *routine) spread(of precision, p integer, step any) *vector {
	v := r.vector()
	if register, ok := step.(integer); ok {
		r.emit("VLD1R.P (%s)(%s), [V%s.%s]", p, register, v, of.arrangement())
	} else {
		r.emit("VLD1R.P %d(%s), [V%s.%s]", step, p, v, of.arrangement())
	}
	return v
}

// spreadArgument puts a float64 argument in every lane.
func (r *routine) spreadArgument(of precision, name string) *vector {
	v := r.vector()
	r.emit("FMOVD %s, F%s", r.place(name), v)
	if of == single {
		r.emit("FCVTDS F%s, F%s", v, v)
	}
	r.emit("VDUP V%s.%c[0], V%s.%s", v, of.arrangement()[0], v, of.arrangement())
	return v
}
