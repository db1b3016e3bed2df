package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// file collects routines.
type file struct{ assembly, declarations strings.Builder }

// vector is a value in a vector register, which is chosen once its routine is complete.
type vector struct{ register, first, last int }

// integer is a general register. A routine has few enough that none is used twice.
type integer string

// routine is a function in the making. All its arguments take 8 bytes.
type routine struct {
	name      string
	arguments []string
	lines     []func() string
	vectors   []*vector
	integers  int
}

// write adds a routine. Each argument is a name and a type.
func (f *file) write(name string, arguments []string, body func(*routine)) {
	r := &routine{name: name, arguments: arguments}
	body(r)
	r.emit("RET")
	r.allocate()
	fmt.Fprintf(&f.declarations, "\n//go:noescape\nfunc %s(%s)\n", name, strings.Join(arguments, ", "))
	fmt.Fprintf(&f.assembly, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, 8*len(arguments))
	for _, line := range r.lines {
		if text := line(); strings.HasSuffix(text, ":") {
			fmt.Fprintln(&f.assembly, text)
		} else {
			fmt.Fprintln(&f.assembly, "\t"+text)
		}
	}
}

// emit adds a line, in which a vector prints as the number of its register.
func (r *routine) emit(format string, operands ...any) {
	for _, operand := range operands {
		if v, ok := operand.(*vector); ok {
			v.last = len(r.lines)
		}
	}
	r.lines = append(r.lines, func() string { return fmt.Sprintf(format, operands...) })
}

func (v *vector) String() string { return fmt.Sprint(v.register) }

func (r *routine) vector() *vector {
	v := &vector{first: len(r.lines), last: len(r.lines)}
	r.vectors = append(r.vectors, v)
	return v
}

func (r *routine) allocate() {
	var holders [32]*vector
	for _, v := range r.vectors {
		v.register = slices.IndexFunc(holders[:], func(h *vector) bool { return h == nil || h.last < v.first })
		if v.register < 0 {
			log.Fatalf("%s needs too many vector registers", r.name)
		}
		holders[v.register] = v
	}
}

func (r *routine) integer() integer {
	// R18 belongs to the system, and those from R26 on to Go.
	if r.integers++; r.integers == 19 {
		r.integers++
	}
	if r.integers > 26 {
		log.Fatalf("%s needs too many general registers", r.name)
	}
	return integer(fmt.Sprint("R", r.integers-1))
}

func (r *routine) place(argument string) string {
	i := slices.IndexFunc(r.arguments, func(a string) bool { return strings.HasPrefix(a, argument+" ") })
	return fmt.Sprintf("%s+%d(FP)", argument, 8*i)
}

func (r *routine) argument(name string) integer {
	p := r.integer()
	r.emit("MOVD %s, %s", r.place(name), p)
	return p
}

func (r *routine) duplicate(p integer) integer {
	d := r.integer()
	r.emit("MOVD %s, %s", p, d)
	return d
}

func (r *routine) advance(p integer, bytes int) { r.emit("ADD $%d, %s", bytes, p) }

func (r *routine) add(p, bytes integer) { r.emit("ADD %s, %s", bytes, p) }

// repeat runs body count times, at least once, and uses count up.
func (r *routine) repeat(label string, count integer, body func()) {
	start := len(r.lines)
	r.emit("%s:", label)
	body()
	r.emit("SUBS $1, %s", count)
	r.emit("BNE %s", label)
	for _, v := range r.vectors {
		if v.first <= start && v.last > start {
			v.last = len(r.lines) - 1
		}
	}
}
