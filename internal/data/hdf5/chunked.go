package hdf5

import (
	"fmt"
	"sync/atomic"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/num/parallel"
)

// chunked is storage in tiles of one shape, each filtered by itself and found through an index.
type chunked struct {
	shape []int
	// bytes is the size of a chunk before it is filtered.
	bytes   int
	filters []filter
	// plainEdges is set if chunks that overhang the dataset are not filtered.
	plainEdges bool

	indexKind    int
	indexAddress uint64
	// single is the chunk of a dataset that has just one.
	single chunk
	// chunks is the index, once it is read, by each chunk's number in the dataset.
	chunks map[int]chunk
}

// chunk places the stored bytes of a chunk.
type chunk struct {
	address, size uint64
	// skipped has a bit for each filter that was not applied.
	skipped uint32
}

func (o *Object) parseChunked(b *fields, d *Dataset, version, rank int) *chunked {
	const plainEdges, filteredSingle = 1, 2
	c := &chunked{indexKind: indexOldTree}
	flags, lengthSize := 0, 4
	switch {
	case version < 3:
		c.indexAddress = b.address()
	case version == 3:
		rank, c.indexAddress = b.byte(), b.address()
	default:
		flags, rank, lengthSize = b.byte(), b.byte(), b.byte()
	}
	// The size of an element follows the shape, as if it were one more axis.
	if !b.require(rank == len(d.space)+1) {
		return nil
	}
	for range rank - 1 {
		c.shape = append(c.shape, b.int(lengthSize))
	}
	size := array.Count(c.shape) * float64(d.stored.bytes())
	b.require(b.int(lengthSize) == d.stored.bytes() && 0 < size && size <= mostBytes)
	c.bytes, c.plainEdges = int(size), flags&plainEdges != 0
	c.single.size = uint64(c.bytes)
	if version > 3 {
		c.indexKind = b.byte()
		b.require(c.indexKind != indexOldTree)
		if c.indexKind == indexSingle && flags&filteredSingle != 0 {
			c.single.size, c.single.skipped = b.length(), uint32(b.uint(4))
		}
		// The index repeats its settings in its own header.
		b.skip(map[int]int{indexFixedArray: 1, indexExtensibleArray: 5, indexNewTree: 6}[c.indexKind])
		c.indexAddress = b.address()
	}
	if o.has(msgFilters) {
		pipeline := o.message(msgFilters, "list of filters")
		c.filters = parseFilters(pipeline)
		b.fail(pipeline.err)
	}
	return c
}

func (c *chunked) check(*Dataset) error {
	for _, f := range c.filters {
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunked) read(d *Dataset, from box, to target) error {
	const buffers = 3
	if err := c.readIndex(d); err != nil {
		return err
	}
	needed := cover(from, c.shape)
	if len(c.chunks) > 0 {
		workers := min(needed.count, parallel.Threads(d.f.Threads))
		if err := limits.Memory(float64(buffers*workers)*float64(c.bytes), "unpacking its chunks of shape %v", c.shape); err != nil {
			return err
		}
	}
	whole, inChunk := wholeBox(d.space), denseGrid(c.shape)
	all := cover(whole, c.shape)
	var unwritten atomic.Bool
	err := d.f.inParallel(needed.count, func(task int, s *scratch) error {
		tile, number := needed.tile(task), 0
		for axis, stride := range all.order.strides {
			number += tile.start[axis] / c.shape[axis] * stride
		}
		part := tile.intersect(from)
		stored, found := c.chunks[number]
		if !found {
			unwritten.Store(true)
			return to.within(from, part).fillWith(d, part.size)
		}
		if c.plainEdges && !whole.contains(tile) {
			stored.skipped = ^uint32(0)
		}
		elements, err := c.load(d.f, stored, s)
		if err != nil {
			return fmt.Errorf("the chunk at %v: %w", tile.start, err)
		}
		return to.within(from, part).copyFrom(elements, inChunk.moved(tile.start, part.start), part.size, &d.stored)
	})
	if err == nil && unwritten.Load() {
		d.noteUnwritten(fmt.Sprintf("%d of %d chunks were", all.count-len(c.chunks), all.count))
	}
	return err
}

// load reads a chunk and undoes its filters, last first.
func (c *chunked) load(f *File, stored chunk, s *scratch) (data []byte, err error) {
	// No filter makes data much longer than they were.
	most := c.bytes + c.bytes/4 + 4096
	if stored.size > uint64(2*most) {
		return nil, damaged("it is longer than a chunk can be")
	}
	data = s.next(int(stored.size))
	if err := f.readAt(data, stored.address); err != nil {
		return nil, err
	}
	for i := len(c.filters) - 1; i >= 0; i-- {
		if stored.skipped>>i&1 != 0 {
			continue
		}
		if data, err = c.filters[i].undo(s, data, most); err != nil {
			return nil, damaged("its %s filter fails: %w", c.filters[i].name, err)
		}
	}
	if len(data) != c.bytes {
		return nil, damaged("it has %d bytes in place of %d", len(data), c.bytes)
	}
	return data, nil
}
