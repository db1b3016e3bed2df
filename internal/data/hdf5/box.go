package hdf5

import (
	"slices"

	"github.com/anchored/anchored/internal/data/array"
)

// box is the positions from start up to start+size, along each axis.
type box struct{ start, size []int }

func wholeBox(shape []int) box { return box{make([]int, len(shape)), slices.Clone(shape)} }

func (b box) isEmpty() bool { return slices.Contains(b.size, 0) }

func (b box) intersect(other box) box {
	common := wholeBox(b.size)
	for axis := range b.size {
		common.start[axis] = max(b.start[axis], other.start[axis])
		end := min(b.start[axis]+b.size[axis], other.start[axis]+other.size[axis])
		common.size[axis] = max(0, end-common.start[axis])
	}
	return common
}

func (b box) contains(other box) bool { return slices.Equal(b.intersect(other).size, other.size) }

// grid numbers the positions of a box.
type grid struct {
	// first is the number of the box's start.
	first   int
	strides []int
}

// denseGrid numbers a shape from zero, with the last index fastest.
func denseGrid(shape []int) grid {
	g := grid{strides: make([]int, len(shape))}
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		g.strides[axis] = stride
		stride *= shape[axis]
	}
	return g
}

// moved numbers a box within the one that starts at origin.
func (g grid) moved(origin, start []int) grid {
	for axis, stride := range g.strides {
		g.first += (start[axis] - origin[axis]) * stride
	}
	return g
}

// position is the inverse of a dense grid.
func (g grid) position(dst []int, number int) {
	for axis, stride := range g.strides {
		dst[axis], number = number/stride, number%stride
	}
}

// eachRun cuts a box into the longest runs that are consecutive in both of two grids.
func eachRun(size []int, a, b grid, visit func(inA, inB, length int) error) error {
	outer, length := len(size), 1
	for outer > 0 && (size[outer-1] == 1 || a.strides[outer-1] == length && b.strides[outer-1] == length) {
		outer--
		length *= size[outer]
	}
	index := make([]int, outer)
	for inA, inB := a.first, b.first; ; {
		if err := visit(inA, inB, length); err != nil {
			return err
		}
		axis := outer - 1
		for ; axis >= 0; axis-- {
			inA, inB = inA+a.strides[axis], inB+b.strides[axis]
			if index[axis]++; index[axis] < size[axis] {
				break
			}
			inA, inB, index[axis] = inA-size[axis]*a.strides[axis], inB-size[axis]*b.strides[axis], 0
		}
		if axis < 0 {
			return nil
		}
	}
}

// sink takes stored elements of some type, for consecutive places from at on.
// Several goroutines may call it at once, for different places.
type sink func(at int, elements []byte, stored *Type) error

// target says where the elements of a box go.
type target struct {
	grid
	put sink
	// isZero is set if the places hold zeros so far.
	isZero bool
}

// within narrows the target of a box to a part of it.
func (t target) within(whole, part box) target {
	t.grid = t.moved(whole.start, part.start)
	return t
}

// copyFrom hands over a box of elements that lie in memory.
func (t target) copyFrom(elements []byte, from grid, size []int, stored *Type) error {
	width := stored.bytes()
	return eachRun(size, from, t.grid, func(source, at, length int) error {
		return t.put(at, elements[source*width:(source+length)*width], stored)
	})
}

// fillWith hands over the dataset's fill value for a whole box.
func (t target) fillWith(d *Dataset, size []int) error {
	if t.isZero && d.fill == nil {
		return nil
	}
	width := d.stored.bytes()
	batch := min(max(1, pieceBytes/width), int(array.Count(size)))
	values := make([]byte, batch*width)
	for i := range batch {
		copy(values[i*width:], d.fill)
	}
	return eachRun(size, t.grid, t.grid, func(_, at, length int) (err error) {
		for done := 0; done < length && err == nil; done += batch {
			if err = d.f.Context.Err(); err == nil {
				err = t.put(at+done, values[:min(batch, length-done)*width], &d.stored)
			}
		}
		return err
	})
}

// tiling is the tiles of one shape, laid from the origin, that meet a box.
type tiling struct {
	shape []int
	// tiles is measured in tiles, and numbered by order.
	tiles box
	order grid
	count int
}

func cover(b box, shape []int) tiling {
	tiles := wholeBox(shape)
	for axis, length := range shape {
		tiles.start[axis] = b.start[axis] / length
		tiles.size[axis] = (b.start[axis]+b.size[axis]+length-1)/length - tiles.start[axis]
	}
	return tiling{shape, tiles, denseGrid(tiles.size), int(array.Count(tiles.size))}
}

func (t tiling) tile(number int) box {
	start := make([]int, len(t.shape))
	t.order.position(start, number)
	for axis, length := range t.shape {
		start[axis] = (start[axis] + t.tiles.start[axis]) * length
	}
	return box{start, t.shape}
}
