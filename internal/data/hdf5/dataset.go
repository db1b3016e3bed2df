package hdf5

import (
	"errors"
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
)

// mostBytes keeps every position within a dataset an exact float and a safe int.
const mostBytes = 1 << 53

// Dataset is an array of values: a dataset proper, an attribute, or one field of either's records.
type Dataset struct {
	// Shape is empty for a scalar. The last index is the fastest.
	Shape []int
	Type  Type

	f *File
	// space is the shape as stored, without the axes of a type that is an array,
	// and limit is what each of its axes may grow to.
	space []int
	limit []uint64
	// stored is the type of a whole element, of which Type may be a field at an offset.
	stored Type
	offset int
	// fill is the element that stands for those never written. It is nil for zeros.
	fill    []byte
	storage storage
	// noted is set once the user knows of values that were never written.
	noted bool
}

// storage is one of the ways in which a file lays out the elements of a dataset.
type storage interface {
	// check finds what would stop a read, without reading the values.
	check(d *Dataset) error
	// read hands over the stored elements within a box that is not empty.
	read(d *Dataset, from box, to target) error
}

// Dataset describes the object's values, without reading them.
func (o *Object) Dataset() (*Dataset, error) {
	if !o.IsDataset() {
		return nil, errors.New("it is a group or a type, not a dataset")
	}
	if o.dataset != nil {
		return o.dataset, nil
	}
	d, err := o.f.newDataset(o.message(msgDatatype, "datatype"), o.message(msgDataspace, "dataspace"))
	if err != nil {
		return nil, o.f.blame(err)
	}
	if d.fill, err = o.fillValue(d.stored.bytes()); err != nil {
		return nil, o.f.blame(err)
	}
	if d.storage, err = o.layout(d); err != nil {
		return nil, o.f.blame(err)
	}
	// The sources of a virtual dataset may lead back to it, so it is known before they are sought.
	o.dataset = d
	if v, ok := d.storage.(*virtual); ok {
		v.grow(d)
	}
	return d, nil
}

func (f *File) newDataset(datatype, dataspace *fields) (*Dataset, error) {
	d := &Dataset{f: f, stored: parseType(datatype, 0)}
	if datatype.err != nil {
		return nil, datatype.err
	}
	d.Type = d.stored
	space := d.parseSpace(dataspace)
	if dataspace.err != nil {
		return nil, dataspace.err
	}
	return d, d.setSpace(space)
}

func (d *Dataset) setSpace(space []int) error {
	// An axis of length 0 must not excuse the others.
	if array.Count(slices.DeleteFunc(slices.Clone(space), func(n int) bool { return n == 0 }))*float64(d.stored.bytes()) > mostBytes {
		return fmt.Errorf("it claims a shape of %v, which no file holds", space)
	}
	d.space, d.Shape = space, slices.Concat(space, d.Type.shape)
	return nil
}

func (d *Dataset) parseSpace(b *fields) []int {
	const hasLimits, null = 1, 2
	version, rank, flags, kind := b.byte(), b.byte(), b.byte(), b.byte()
	if !b.require((version == 1 || version == 2) && rank <= limits.Dimensions) {
		return nil
	}
	if version == 1 {
		b.skip(4)
	} else if kind == null {
		d.limit = []uint64{0}
		return []int{0}
	}
	space := make([]int, rank)
	for i := range space {
		space[i] = b.int(d.f.lengthSize)
	}
	for _, length := range space {
		limit := uint64(length)
		if flags&hasLimits != 0 {
			limit = b.bound(d.f.lengthSize)
		}
		b.require(limit >= uint64(length))
		d.limit = append(d.limit, limit)
	}
	return space
}

func (o *Object) fillValue(size int) ([]byte, error) {
	const hasValue = 0x20
	var b *fields
	switch {
	case o.has(msgFillValue):
		b = o.message(msgFillValue, "fill value")
		var defined bool
		if version := b.byte(); version < 3 {
			b.skip(2)
			defined = b.byte() != 0
		} else {
			defined = b.byte()&hasValue != 0
		}
		if !defined {
			return nil, b.err
		}
	case o.has(msgOldFillValue):
		b = o.message(msgOldFillValue, "fill value")
	default:
		return nil, nil
	}
	length := b.int(4)
	if length == 0 || length == largestType {
		return nil, b.err
	}
	b.require(length == size)
	value := b.bytes(length)
	return value, b.err
}

// Field returns one field of a dataset of records.
func (d *Dataset) Field(field Field) *Dataset {
	part := *d
	part.Type, part.offset, part.Shape = field.Type, d.offset+field.offset, slices.Concat(d.space, field.Type.shape)
	if d.Type.shape != nil {
		part.Type = Type{Name: "field of an array of records"}
	}
	return &part
}

// Check reports what would stop Read, as far as that is known without reading:
// a type that is no number, a filter that is not known, or a missing file.
func (d *Dataset) Check() error {
	if err := d.Type.refusal(); err != nil {
		return err
	}
	return d.f.blame(d.storage.check(d))
}

func (o *Object) layout(d *Dataset) (storage, error) {
	const compactClass, contiguousClass, chunkedClass, virtualClass = 0, 1, 2, 3
	b := o.message(msgLayout, "data layout")
	version, rank := b.byte(), 0
	if b.err == nil && (version < 1 || version > 5) {
		return nil, fmt.Errorf("its data layout has version %d, and versions 1 to 5 are known; rewrite it with h5repack", version)
	}
	if version < 3 {
		rank = b.byte()
	}
	class := b.byte()
	if version < 3 {
		b.skip(5)
	}
	var s storage
	switch {
	case class == compactClass && version < 3:
		b.skip(4 * rank)
		s = inMemory(b.bytes(b.int(4)))
	case class == compactClass:
		s = inMemory(b.bytes(b.int(2)))
	case class == contiguousClass && o.has(msgExternalFiles):
		s = o.externalFiles(b)
	case class == contiguousClass:
		s = o.f.inFile(b.address())
	case class == chunkedClass:
		s = o.parseChunked(b, d, version, rank)
	case class == virtualClass:
		s = parseVirtual(b, len(d.space))
	default:
		b.require(false)
	}
	return s, b.err
}

// noteUnwritten says that a part of the dataset is the fill value for want of any other.
func (d *Dataset) noteUnwritten(part string) {
	if d.f.Note == nil || d.noted {
		return
	}
	d.noted = true
	value := make([]float64, 1)
	if d.fill != nil && d.stored.isPlainNumber() {
		_ = decode(value, d.fill, d.stored)
	}
	d.f.Note(fmt.Sprintf("%s never written, and read as the fill value, %g", part, value[0]))
}
