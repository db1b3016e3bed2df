package main

import "fmt"

// The kernels work on quads: four lanes of 8 bytes, in two registers. A lane holds a
// float64 or a pair of float32, and is stored at full or half size.
const quadBytes = 2 * vectorBytes

type storage struct {
	name       string
	arithmetic precision
	halved     bool
}

var storages = []storage{{"F32", double, true}, {"F64", double, false}, {"Halves", single, true}, {"Pairs", single, false}}

func writeKernel(f *file) {
	for _, s := range storages {
		for vectors := 1; vectors <= 2; vectors++ {
			f.write(fmt.Sprint("project", vectors, s.name), groupArguments, func(r *routine) { s.project(r, vectors) })
			f.write(fmt.Sprint("accumulate", vectors, s.name), groupArguments, func(r *routine) { s.accumulate(r, vectors) })
		}
		for rows := 1; rows <= groupRows && s.arithmetic == double; rows *= 2 {
			for quads := 1; quads <= 3; quads++ {
				f.write(fmt.Sprint("update", rows, "x", quads, s.name), updateArguments, func(r *routine) { s.update(r, rows, quads) })
			}
		}
	}
	f.write("halveQuads", []string{"dst *Half", "x *float64", "quads int", "scale float64"}, halve)
}

func (s storage) bytes() int {
	if s.halved {
		return quadBytes / 2
	}
	return quadBytes
}

func (s storage) load(r *routine, p integer, quad int) [2]*vector {
	stored := r.load(p, quad*s.bytes())
	if !s.halved {
		return [2]*vector{stored, r.load(p, quad*quadBytes+vectorBytes)}
	}
	low := r.do(s.arithmetic.of(widenLow), stored)
	return [2]*vector{low, r.into(stored, s.arithmetic.of(widenHigh), stored)}
}

const groupRows = 4

// A group is four rows that are stride bytes apart, beside vectors that are apart bytes apart.
var groupArguments = []string{"z *byte", "a *byte", "stride int", "x *byte", "apart int", "quads int"}

// eachQuad runs through the columns of a group. It loads the quad of each vector,
// passes it to step with that of each row, and then to end, if there is one.
func (s storage) eachQuad(r *routine, vectors int, step func(row, v, half int, entries, x *vector), end func(p integer, offset int, x *vector)) {
	spaced := func(first, step string, count int) []integer {
		all, bytes := []integer{r.argument(first)}, r.argument(step)
		for i := 1; i < count; i++ {
			all = append(all, r.duplicate(all[i-1]))
			r.add(all[i], bytes)
		}
		return all
	}
	rows, xs := spaced("a", "stride", groupRows), spaced("x", "apart", vectors)
	r.repeat("quad", r.argument("quads"), func() {
		var x []*vector
		for i := range 2 * vectors {
			x = append(x, r.load(xs[i/2], i%2*vectorBytes))
		}
		for row, p := range rows {
			entries := s.load(r, p, 0)
			r.advance(p, s.bytes())
			for i := range x {
				step(row, i/2, i%2, entries[i%2], x[i])
			}
		}
		for i := 0; i < len(x) && end != nil; i++ {
			end(xs[i/2], i%2*vectorBytes, x[i])
		}
		for _, p := range xs {
			r.advance(p, quadBytes)
		}
	})
}

// project sets z to the inner products of the rows with the vectors.
func (s storage) project(r *routine, vectors int) {
	sums, plus := r.zeros(2*groupRows*vectors), s.arithmetic.of(add)
	s.eachQuad(r, vectors, func(row, v, half int, entries, x *vector) {
		r.into(sums[2*(row*vectors+v)+half], s.arithmetic.of(addTimes), entries, x)
	}, nil)
	z := r.argument("z")
	for i := 0; i < len(sums); i += 4 {
		first, second := r.do(plus, sums[i], sums[i+1]), r.do(plus, sums[i+2], sums[i+3])
		r.store(z, i/4*vectorBytes, r.do(plus, r.do(double.of(zipLow), first, second), r.do(double.of(zipHigh), first, second)))
	}
}

// accumulate adds the rows, weighted by z, to the vectors.
func (s storage) accumulate(r *routine, vectors int) {
	z, weights := r.argument("z"), make([]*vector, groupRows*vectors)
	for i := range weights {
		weights[i] = r.spread(double, z, 8)
	}
	s.eachQuad(r, vectors, func(row, v, _ int, entries, x *vector) {
		r.into(x, s.arithmetic.of(addTimes), entries, weights[row*vectors+v])
	}, r.store)
}

// These are the fields of kernel.Product, with strides in bytes.
var updateArguments = []string{"c *float64", "cRow int", "s *float64", "sRow int", "sDepth int", "b *byte", "bDepth int", "depth int", "alpha float64"}

// update adds alpha S B to one tile of C, which stays in registers.
func (s storage) update(r *routine, rows, quads int) {
	sums, width := r.zeros(2*rows*quads), 2*quads
	factors, sRow, sDepth := r.argument("s"), r.argument("sRow"), r.argument("sDepth")
	b, bDepth := r.argument("b"), r.argument("bDepth")
	r.repeat("deeper", r.argument("depth"), func() {
		var entries []*vector
		for q := range quads {
			quad := s.load(r, b, q)
			entries = append(entries, quad[:]...)
		}
		p := r.duplicate(factors)
		for row := range rows {
			factor := r.spread(double, p, sRow)
			for i, v := range entries {
				r.into(sums[row*width+i], double.of(addTimes), factor, v)
			}
		}
		r.add(factors, sDepth)
		r.add(b, bDepth)
	})
	c, cRow, alpha := r.argument("c"), r.argument("cRow"), r.spreadArgument(double, "alpha")
	for i, sum := range sums {
		offset := i % width * vectorBytes
		if i > 0 && offset == 0 {
			r.add(c, cRow)
		}
		r.store(c, offset, r.into(r.load(c, offset), double.of(addTimes), alpha, sum))
	}
}

// halve rounds scale x to 16 bits.
func halve(r *routine) {
	dst, x, scale := r.argument("dst"), r.argument("x"), r.spreadArgument(double, "scale")
	r.repeat("quad", r.argument("quads"), func() {
		singles := r.do(double.of(narrowLow), r.do(double.of(multiply), scale, r.load(x, 0)))
		r.into(singles, double.of(narrowHigh), r.do(double.of(multiply), scale, r.load(x, vectorBytes)))
		r.emit("FMOVD F%s, (%s)", r.do(narrowLow, singles), dst)
		r.advance(x, quadBytes)
		r.advance(dst, quadBytes/4)
	})
}
