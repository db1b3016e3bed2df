package hdf5

import (
	"cmp"
	"errors"
	"slices"
)

// localHeap holds the names of an old group, or of a dataset's external files.
type localHeap struct {
	*fields
	// given counts the bytes handed out. Sound names do not overlap.
	given int
}

func (f *File) localHeap(address uint64) *localHeap {
	b := f.fields(address, uint64(8+2*f.lengthSize+f.offsetSize), "heap of names")
	b.expect("HEAP\x00")
	b.skip(3)
	size := b.length()
	b.length()
	data := b.address()
	if b.err == nil {
		b = f.fields(data, size, b.what)
	}
	return &localHeap{fields: b}
}

func (h *localHeap) nameAt(offset uint64) string {
	if !h.require(offset < uint64(len(h.data)) && h.given <= len(h.data)) {
		return ""
	}
	h.at = int(offset)
	name := h.name()
	h.given += len(name)
	return name
}

// globalObject returns an object of a global heap, where text of any length and
// the mappings of virtual datasets are kept.
func (f *File) globalObject(address, index uint64) ([]byte, error) {
	if f.collections[address] == nil {
		objects, err := f.readCollection(address)
		if err != nil {
			return nil, err
		}
		f.collections[address] = objects
	}
	object, found := f.collections[address][index]
	if !found {
		return nil, damaged("its global heap lacks an object")
	}
	return object, nil
}

func (f *File) readCollection(address uint64) (map[uint64][]byte, error) {
	const headerSize = 16
	start := f.fields(address, headerSize, "global heap")
	start.expect("GCOL\x01")
	start.skip(3)
	size := start.length()
	if start.err != nil {
		return nil, start.err
	}
	b := f.fields(address, size, start.what)
	b.skip(headerSize)
	objects := map[uint64][]byte{}
	for b.left() >= headerSize {
		index := b.uint(2)
		if index == 0 {
			break
		}
		b.skip(6)
		length := b.int(f.lengthSize)
		b.align(0)
		objects[index] = b.bytes(length)
		b.skip(min(b.left(), -length&7))
	}
	if b.err != nil {
		return nil, b.err
	}
	return objects, f.keep(size)
}

// fractalHeap holds the links or attributes of an object that has many. Its
// space is a table of blocks, of one width, whose rows double in size from the third on.
type fractalHeap struct {
	f                        *File
	width, startSize         uint64
	directRows, rootRows     int
	root, hugeTree           uint64
	offsetBytes, lengthBytes int
	hasChecksums             bool
	blocks                   map[uint64][]byte
	// huge gives the address and length of the objects that lie outside the table.
	huge map[uint64][2]uint64
}

// heapObject returns the object of a fractal heap that an ID names.
func (f *File) heapObject(address uint64, id []byte) ([]byte, error) {
	const managed, huge, tiny = 0, 1, 2
	if f.heaps[address] == nil {
		h, err := f.readFractalHeap(address)
		if err != nil {
			return nil, err
		}
		f.heaps[address] = h
	}
	h, b := f.heaps[address], f.parse(id, "fractal heap")
	var object []byte
	var err error
	switch first := b.byte(); first >> 4 {
	case managed:
		object, err = h.managed(b.uint(h.offsetBytes), b.uint(h.lengthBytes))
	case huge:
		object, err = h.hugeObject(b)
	case tiny:
		object = b.bytes(first&15 + 1)
	default:
		b.require(false)
	}
	return object, cmp.Or(b.err, err)
}

func (f *File) readFractalHeap(address uint64) (*fractalHeap, error) {
	const checksummed = 2
	h := &fractalHeap{f: f, blocks: map[uint64][]byte{}}
	b := f.fields(address, uint64(26+12*f.lengthSize+3*f.offsetSize), "fractal heap")
	b.expect("FRHP\x00")
	b.skip(2)
	if b.int(2) != 0 {
		return nil, errors.New("it has a group whose names are compressed, which is not read; rewrite it with h5repack")
	}
	h.hasChecksums = b.byte()&checksummed != 0
	largestObject := b.uint(4)
	b.length()
	h.hugeTree = b.address()
	b.skip(9*f.lengthSize + f.offsetSize)
	h.width, h.startSize = b.uint(2), b.length()
	largestBlock, offsetBits := b.length(), b.int(2)
	b.skip(2)
	h.root, h.rootRows = b.address(), b.int(2)
	b.checksum()
	b.require(isPowerOfTwo(h.width) && isPowerOfTwo(h.startSize) && isPowerOfTwo(largestBlock) && h.startSize <= largestBlock)
	b.require(offsetBits <= 64 && log2(h.width)+log2(h.startSize)+h.rootRows < 64)
	h.directRows = log2(largestBlock) - log2(h.startSize) + 2
	h.offsetBytes, h.lengthBytes = (offsetBits+7)/8, min((log2(largestBlock)+7)/8, bytesFor(largestObject))
	return h, b.err
}

// managed descends from the root to the direct block that holds an offset.
func (h *fractalHeap) managed(offset, length uint64) ([]byte, error) {
	f := h.f
	address, size := h.root, h.startSize
	prefix := 5 + f.offsetSize + h.offsetBytes
	for rows := h.rootRows; rows > 0; {
		row := log2(offset/(h.width*h.startSize)) + 1
		if row >= rows {
			return nil, damaged("its fractal heap lacks an object")
		}
		size = h.startSize << max(0, row-1)
		if row > 0 {
			offset -= size * h.width
		}
		b := h.block(address, uint64(prefix+rows*int(h.width)*f.offsetSize+4), "FHIB\x00", -1)
		b.skip(prefix + (row*int(h.width)+int(offset/size))*f.offsetSize)
		if address, offset = b.address(), offset%size; b.err != nil {
			return nil, b.err
		}
		if rows = row - max(1, log2(h.width)); row < h.directRows {
			break
		}
	}
	b := h.block(address, size, "FHDB\x00", prefix)
	b.skip(int(offset))
	object := b.bytes(int(length))
	return object, b.err
}

// block loads a block once. A direct block has its checksum at sumAt, and an indirect one at its end.
func (h *fractalHeap) block(address, size uint64, signature string, sumAt int) *fields {
	if data := h.blocks[address]; data != nil {
		return h.f.parse(data, "fractal heap")
	}
	b := h.f.fields(address, size, "fractal heap")
	b.expect(signature)
	switch {
	case sumAt < 0:
		b.skip(b.left() - 4)
		b.checksum()
	case h.hasChecksums && b.require(sumAt+4 <= len(b.data)):
		summed := slices.Clone(b.data)
		clear(summed[sumAt : sumAt+4])
		b.at = sumAt
		b.checksumOf(summed)
	}
	if b.err == nil {
		h.blocks[address], b.at, b.err = b.data, 0, h.f.keep(size)
	}
	return b
}

func (h *fractalHeap) hugeObject(id *fields) ([]byte, error) {
	f := h.f
	var place [2]uint64
	if id.left() >= f.offsetSize+f.lengthSize {
		place = [2]uint64{id.address(), id.length()}
	} else {
		if h.huge == nil {
			h.huge = map[uint64][2]uint64{}
			id.fail(f.newTree(h.hugeTree, func(record *fields) error {
				address, length := record.address(), record.length()
				h.huge[record.length()] = [2]uint64{address, length}
				return nil
			}))
		}
		place = h.huge[id.uint(min(id.left(), 8))]
	}
	b := f.fields(place[0], place[1], id.what)
	return b.data, b.err
}
