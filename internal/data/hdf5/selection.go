package hdf5

import (
	"cmp"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
)

// unlimited is the count or the block of a pattern that goes on as far as there are data.
const unlimited = -1

// pattern selects, along one axis, count blocks of positions, a stride apart.
type pattern struct{ start, stride, count, block int }

func (p pattern) isUnlimited() bool { return p.count == unlimited || p.block == unlimited }

// before counts the positions that an unlimited pattern has below an end.
func (p pattern) before(end int) int {
	span := max(0, end-p.start)
	if p.block == unlimited {
		return span
	}
	return span/p.stride*p.block + min(span%p.stride, p.block)
}

// axisSet is the first n positions of a pattern.
type axisSet struct {
	pattern
	n int
}

func interval(start, n int) axisSet { return axisSet{pattern{start, max(n, 1), 1, max(n, 1)}, n} }

func (p pattern) first(n int) axisSet {
	if p.count == 1 || p.stride == p.block || n <= p.block {
		return interval(p.start, n)
	}
	return axisSet{p, n}
}

func (a axisSet) at(i int) int { return a.start + i/a.block*a.stride + i%a.block }

// hyperslab is the product of a set along each axis.
type hyperslab []axisSet

func (h hyperslab) shape() []int {
	shape := make([]int, len(h))
	for axis, set := range h {
		shape[axis] = set.n
	}
	return shape
}

// selection is a union of hyperslabs. Its elements are in the order of the array that they are in.
type selection []hyperslab

func (s selection) count() (n float64) {
	for _, h := range s {
		n += array.Count(h.shape())
	}
	return n
}

// bounds is the least box around a selection that is not empty.
func (s selection) bounds() box {
	b := wholeBox(s[0].shape())
	for axis := range b.size {
		lo, hi := s[0][axis].start, 0
		for _, h := range s {
			lo, hi = min(lo, h[axis].start), max(hi, h[axis].at(h[axis].n-1)+1)
		}
		b.start[axis], b.size[axis] = lo, hi-lo
	}
	return b
}

func (s selection) isBox() bool { return len(s) == 1 && s.count() == array.Count(s.bounds().size) }

// run is consecutive elements along the last axis.
type run struct{ first, length int }

// runs lists the selection in order, as a dense grid of its bounds numbers it.
func (s selection) runs() ([]run, error) {
	bounds := s.bounds()
	g, last := denseGrid(bounds.size), len(bounds.size)-1
	if last < 0 {
		return []run{{0, 1}}, nil
	}
	var runs []run
	for _, h := range s {
		rows, along := h.shape()[:last], h[last]
		if err := limits.Memory(32*array.Count(rows)*float64(along.n/along.block+1), "the mapping of a virtual dataset"); err != nil {
			return nil, err
		}
		order, index := denseGrid(rows), make([]int, last)
		for row := range int(array.Count(rows)) {
			order.position(index, row)
			first := -bounds.start[last]
			for axis, i := range index {
				first += (h[axis].at(i) - bounds.start[axis]) * g.strides[axis]
			}
			for i := 0; i < along.n; i += along.block {
				runs = append(runs, run{first + along.at(i), min(along.block, along.n-i)})
			}
		}
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	return runs, nil
}

// storedSelection is a selection as the file has it, before the shape that it selects from is known.
type storedSelection struct {
	all   bool
	slabs [][]pattern
}

// unlimitedAxis returns the axis along which the selection has no end, or -1.
func (s storedSelection) unlimitedAxis() int {
	if len(s.slabs) != 1 {
		return -1
	}
	return slices.IndexFunc(s.slabs[0], pattern.isUnlimited)
}

func (s storedSelection) fitsRank(rank int) bool { return len(s.slabs) == 0 || len(s.slabs[0]) == rank }

// in applies the selection to a shape. An unlimited axis takes the given set.
func (s storedSelection) in(shape []int, open axisSet) selection {
	var chosen selection
	if s.all {
		whole := make(hyperslab, len(shape))
		for axis, length := range shape {
			whole[axis] = interval(0, length)
		}
		chosen = selection{whole}
	}
	for _, slab := range s.slabs {
		h := make(hyperslab, len(slab))
		for axis, p := range slab {
			if h[axis] = open; !p.isUnlimited() {
				h[axis] = p.first(p.count * p.block)
			}
		}
		chosen = append(chosen, h)
	}
	return slices.DeleteFunc(chosen, func(h hyperslab) bool { return array.Count(h.shape()) == 0 })
}

func parseSelection(b *fields) (s storedSelection) {
	const none, slabs, all, regular = 0, 2, 3, 1
	kind, version := b.int(4), b.int(4)
	if kind == none || kind == all {
		b.skip(8)
		return storedSelection{all: kind == all}
	}
	b.require(kind == slabs && 1 <= version && version <= 3)
	flags, size := 0, 4
	switch version {
	case 1:
		b.skip(8)
	case 2:
		flags, size = b.byte(), 8
		b.skip(4)
	default:
		flags, size = b.byte(), b.byte()
	}
	rank, blocks := b.int(4), 1
	if flags&regular == 0 {
		blocks = b.int(size)
	}
	b.require(0 < rank && rank <= limits.Dimensions && size > 1)
	for i := 0; i < blocks && b.err == nil; i++ {
		if flags&regular != 0 {
			s.slabs = append(s.slabs, parsePatterns(b, rank, size))
		} else {
			s.slabs = append(s.slabs, parseCorners(b, rank, size))
		}
	}
	return s
}

func parsePatterns(b *fields, rank, size int) []pattern {
	number := func() int {
		v := b.bound(size)
		if v == undefined {
			return unlimited
		}
		b.require(v < mostBytes)
		return int(v)
	}
	patterns, open := make([]pattern, rank), 0
	for axis := range patterns {
		p := pattern{number(), number(), number(), number()}
		if p.isUnlimited() {
			open++
		}
		b.require(open <= 1 && p.start >= 0 && p.stride > 0 && p.block != 0 && float64(p.count)*float64(p.stride) < mostBytes)
		b.require(p.count == 1 || p.block != unlimited && p.stride >= p.block)
		patterns[axis] = p
	}
	return patterns
}

// parseCorners reads a box as its first and its last position.
func parseCorners(b *fields, rank, size int) []pattern {
	patterns := make([]pattern, rank)
	for axis := range patterns {
		patterns[axis] = pattern{start: b.int(size), stride: 1, count: 1}
	}
	for axis := range patterns {
		end := b.int(size)
		b.require(patterns[axis].start <= end && end < mostBytes)
		patterns[axis].block = end + 1 - patterns[axis].start
	}
	return patterns
}
