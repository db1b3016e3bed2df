package hdf5

import (
	"fmt"
	"io"

	"github.com/anchored/anchored/internal/data/array"
)

// pieceBytes is how much is converted at a time. It stays in a core's cache.
const pieceBytes = 256 << 10

// inMemory is the storage of an attribute, or of a dataset so small that its header holds it.
type inMemory []byte

func (m inMemory) check(d *Dataset) error {
	if d.storedBytes() > len(m) {
		return errShortStorage
	}
	return nil
}

func (m inMemory) read(d *Dataset, from box, to target) error {
	return to.copyFrom(m, d.gridOf(from), from.size, &d.stored)
}

func (d *Dataset) storedBytes() int { return int(array.Count(d.space)) * d.stored.bytes() }

// gridOf numbers a box as the whole dataset does.
func (d *Dataset) gridOf(b box) grid {
	return denseGrid(d.space).moved(make([]int, len(d.space)), b.start)
}

// contiguous is storage in order: in one stretch of the file, or in stretches of plain files beside it.
type contiguous struct {
	// stretches is empty if nothing was ever written.
	stretches []*io.SectionReader
	// err is what kept an external file from being opened.
	err error
}

func (f *File) inFile(address uint64) *contiguous {
	if address == undefined {
		return &contiguous{}
	}
	address = min(address, f.size)
	return &contiguous{stretches: []*io.SectionReader{io.NewSectionReader(f.r, int64(f.base+address), int64(f.size-address))}}
}

// externalFiles reads the list of plain files, and reports damage to it in layout.
func (o *Object) externalFiles(layout *fields) *contiguous {
	f, b := o.f, o.message(msgExternalFiles, "list of external files")
	b.skip(6)
	used := b.int(2)
	names := f.localHeap(b.address())
	var c contiguous
	for i := 0; i < used && b.err == nil && names.err == nil; i++ {
		name, offset, length := names.nameAt(b.length()), b.int(f.lengthSize), b.int(f.lengthSize)
		stretch, err := f.externalStretch(name, int64(offset), int64(length), i == used-1)
		if err != nil {
			c.err = err
			break
		}
		c.stretches = append(c.stretches, stretch)
	}
	layout.fail(b.err)
	layout.fail(names.err)
	return &c
}

// externalStretch opens a part of a plain file. The last part may have room for more than was written.
func (f *File) externalStretch(name string, offset, length int64, isLast bool) (*io.SectionReader, error) {
	path, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	r, err := f.openRaw(path)
	if err != nil {
		return nil, err
	}
	held := max(0, r.Size()-offset)
	if held < length && !isLast {
		return nil, fmt.Errorf("in %s: %w", path, errShortStorage)
	}
	return io.NewSectionReader(r, offset, min(length, held)), nil
}

func (c *contiguous) check(d *Dataset) error {
	lacking := int64(d.storedBytes())
	for _, stretch := range c.stretches {
		lacking -= stretch.Size()
	}
	if c.err == nil && c.stretches != nil && lacking > 0 {
		return errShortStorage
	}
	return c.err
}

func (c *contiguous) readAt(dst []byte, offset int64) error {
	for _, stretch := range c.stretches {
		if part := dst[:max(0, min(int64(len(dst)), stretch.Size()-offset))]; len(part) > 0 {
			if n, err := stretch.ReadAt(part, offset); n < len(part) {
				return err
			}
			dst = dst[len(part):]
		}
		offset = max(0, offset-stretch.Size())
	}
	return nil
}

// read cuts the box along its slowest axes, into slabs of about pieceBytes as they lie in the file.
func (c *contiguous) read(d *Dataset, from box, to target) error {
	if c.stretches == nil {
		d.noteUnwritten("its values were")
		return to.fillWith(d, from.size)
	}
	width, whole := d.stored.bytes(), denseGrid(d.space)
	slab := wholeBox(d.space).size
	for axis, stride := range whole.strides {
		slab[axis] = min(slab[axis], max(1, pieceBytes/(stride*width)))
	}
	slabs := cover(from, slab)
	return d.f.inParallel(slabs.count, func(task int, s *scratch) error {
		part := slabs.tile(task).intersect(from)
		span := 1
		for axis, stride := range whole.strides {
			span += (part.size[axis] - 1) * stride
		}
		elements := s.next(span * width)
		if err := c.readAt(elements, int64(d.gridOf(part).first*width)); err != nil {
			return err
		}
		return to.within(from, part).copyFrom(elements, whole, part.size, &d.stored)
	})
}
