package hdf5

import "slices"

// The kinds of index, as layouts of version 4 number them.
const (
	indexOldTree = iota
	indexSingle
	indexImplicit
	indexFixedArray
	indexExtensibleArray
	indexNewTree
)

// indexReader gathers the chunks that lie within a dataset's present shape.
type indexReader struct {
	*walk
	c *chunked
	d *Dataset
	// all tiles the dataset.
	all    tiling
	chunks map[int]chunk
	// stored counts the bytes of the chunks.
	stored uint64
}

func (c *chunked) readIndex(d *Dataset) error {
	if c.chunks != nil || c.indexAddress == undefined {
		return nil
	}
	r := &indexReader{walk: d.f.newWalk(), c: c, d: d, all: cover(wholeBox(d.space), c.shape), chunks: map[int]chunk{}}
	var err error
	switch c.indexKind {
	case indexOldTree:
		err = r.oldTree(c.indexAddress, 16+8*len(c.shape), r.addOldKey)
	case indexSingle:
		c.single.address = c.indexAddress
		err = r.add(make([]uint64, len(c.shape)), c.single)
	case indexImplicit:
		err = r.implicit()
	case indexFixedArray:
		err = r.fixedArray()
	case indexExtensibleArray:
		err = r.extensibleArray()
	case indexNewTree:
		err = d.f.newTree(c.indexAddress, r.addRecord)
	default:
		err = damaged("its chunks have an index of unknown kind %d", c.indexKind)
	}
	if err == nil {
		c.chunks = r.chunks
	}
	return err
}

// add takes a chunk at a position that is measured in chunks.
func (r *indexReader) add(position []uint64, stored chunk) error {
	number := 0
	for axis, at := range position {
		if at >= uint64(r.all.tiles.size[axis]) {
			return nil
		}
		number += int(at) * r.all.order.strides[axis]
	}
	if stored.address == undefined {
		return nil
	}
	if err := r.f.holds(stored.address, stored.size, "data"); err != nil {
		return err
	}
	_, repeated := r.chunks[number]
	if r.stored += stored.size; repeated || stored.size == 0 || r.stored > r.f.size {
		return damaged("its chunks overlap or are empty")
	}
	r.chunks[number] = stored
	return nil
}

func (r *indexReader) addOldKey(key *fields, address uint64) error {
	stored := chunk{address, key.uint(4), uint32(key.uint(4))}
	position := make([]uint64, len(r.c.shape))
	for axis, length := range r.c.shape {
		start := key.uint(8)
		key.require(start%uint64(length) == 0)
		position[axis] = start / uint64(length)
	}
	return r.add(position, stored)
}

// entry reads an address and, if more of size bytes are left, a filtered chunk's length and mask.
func (r *indexReader) entry(b *fields, size int) chunk {
	stored := chunk{address: b.address(), size: uint64(r.c.bytes)}
	if size != r.f.offsetSize {
		stored.size, stored.skipped = b.uint(size-r.f.offsetSize-4), uint32(b.uint(4))
	}
	return stored
}

func (r *indexReader) addRecord(record *fields) error {
	position := make([]uint64, len(r.c.shape))
	stored := r.entry(record, record.left()-8*len(position))
	for axis := range position {
		position[axis] = record.uint(8)
	}
	return r.add(position, stored)
}

// addNumbered takes a chunk by its number in the largest shape that the dataset
// may grow to, in which an axis without a limit is the slowest.
func (r *indexReader) addNumbered(number uint64, stored chunk) error {
	position := make([]uint64, len(r.c.shape))
	slowest := max(0, slices.Index(r.d.limit, undefined))
	for axis := len(position) - 1; axis >= 0; axis-- {
		if axis != slowest {
			across := (r.d.limit[axis]-1)/uint64(r.c.shape[axis]) + 1
			position[axis], number = number%across, number/across
		}
	}
	if len(position) > 0 {
		position[slowest] = number
	}
	return r.add(position, stored)
}

// implicit is no index: all the chunks lie in order.
func (r *indexReader) implicit() error {
	chunks := 1.0
	for axis, length := range r.c.shape {
		chunks *= float64((r.d.limit[axis]-1)/uint64(length) + 1)
	}
	size := uint64(r.c.bytes)
	if chunks*float64(size) > float64(r.f.size) {
		return errShortStorage
	}
	for number := range uint64(chunks) {
		if err := r.addNumbered(number, chunk{address: r.c.indexAddress + number*size, size: size}); err != nil {
			return err
		}
	}
	return nil
}

// arrayIndex is what the fixed and the extensible array share: blocks of entries,
// of which the long ones are cut into pages that exist only once they are used.
type arrayIndex struct {
	*indexReader
	entrySize, pageEntries int
}

func (a arrayIndex) addEntries(b *fields, first uint64, entries int) {
	for i := 0; i < entries && b.err == nil; i++ {
		b.fail(a.addNumbered(first+uint64(i), a.entry(b, a.entrySize)))
	}
}

func (a arrayIndex) pages(entries int) int {
	if entries <= a.pageEntries {
		return 0
	}
	return (entries + a.pageEntries - 1) / a.pageEntries
}

// addPages reads the pages at an address whose bits, from firstBit on, are set in used.
func (a arrayIndex) addPages(address, first uint64, entries int, used []byte, firstBit int) error {
	for page := range a.pages(entries) {
		if bit := firstBit + page; used[bit/8]<<(bit%8)&0x80 == 0 {
			continue
		}
		here := min(a.pageEntries, entries-page*a.pageEntries)
		b := a.node(address+uint64(page*(a.pageEntries*a.entrySize+4)), uint64(here*a.entrySize+4), "index of chunks")
		a.addEntries(b, first+uint64(page*a.pageEntries), here)
		if b.checksum(); b.err != nil {
			return b.err
		}
	}
	return nil
}

// block loads a block of an array, and skips its signature and the address of its header.
func (a arrayIndex) block(address uint64, signature string, contents int) *fields {
	b := a.node(address, uint64(10+a.f.offsetSize+contents), "index of chunks")
	b.expect(signature + "\x00")
	b.skip(1 + a.f.offsetSize)
	return b
}

// largestPage and mostEntries, as powers of two, keep the sizes of blocks from overflowing.
const largestPage, mostEntries = 32, 48

func (r *indexReader) fixedArray() error {
	h := r.f.fields(r.c.indexAddress, uint64(12+r.f.lengthSize+r.f.offsetSize), "index of chunks")
	h.expect("FAHD\x00")
	h.skip(1)
	entrySize, pageBits, entries, address := h.byte(), h.byte(), h.int(r.f.lengthSize), h.address()
	h.checksum()
	if !h.require(entrySize > 0 && pageBits <= largestPage && entries < 1<<mostEntries) || address == undefined {
		return h.err
	}
	a := arrayIndex{r, entrySize, 1 << pageBits}
	if a.pages(entries) == 0 {
		b := a.block(address, "FADB", entries*entrySize)
		a.addEntries(b, 0, entries)
		b.checksum()
		return b.err
	}
	b := a.block(address, "FADB", (a.pages(entries)+7)/8)
	used := b.bytes(b.left() - 4)
	if b.checksum(); b.err != nil {
		return b.err
	}
	return a.addPages(address+uint64(b.at), 0, entries, used, 0)
}

// extensibleArray has its first entries in its index block. The rest lie in levels
// of data blocks, whose number and length double by turns. The index block points
// at the data blocks of the first levels, and at a secondary block for each other level.
func (r *indexReader) extensibleArray() error {
	f := r.f
	h := f.fields(r.c.indexAddress, uint64(16+6*f.lengthSize+f.offsetSize), "index of chunks")
	h.expect("EAHD\x00")
	h.skip(1)
	entrySize, numberBits, inIndex, leastEntries, leastBlocks, pageBits := h.byte(), h.byte(), h.byte(), h.uint(1), h.uint(1), h.byte()
	h.skip(6 * f.lengthSize)
	address := h.address()
	h.checksum()
	levels, nearLevels := 1+numberBits-log2(leastEntries), 2*log2(leastBlocks)
	h.require(isPowerOfTwo(leastEntries) && isPowerOfTwo(leastBlocks) && nearLevels <= levels)
	if !h.require(entrySize > 0 && pageBits <= largestPage && numberBits <= mostEntries) || address == undefined {
		return h.err
	}
	a := extensible{arrayIndex{r, entrySize, 1 << pageBits}, (numberBits + 7) / 8}
	b := a.block(address, "EAIB", inIndex*entrySize+(2*int(leastBlocks-1)+levels-nearLevels)*f.offsetSize)
	a.addEntries(b, 0, inIndex)
	first := uint64(inIndex)
	for level := 0; level < levels && b.err == nil; level++ {
		blocks, entries := 1<<(level/2), int(leastEntries)<<((level+1)/2)
		if level < nearLevels {
			b.require(a.pages(entries) == 0)
			a.addDataBlocks(b, first, blocks, entries, nil)
		} else if address := b.address(); address != undefined {
			b.fail(a.addSecondaryBlock(address, first, blocks, entries))
		}
		first += uint64(blocks * entries)
	}
	b.checksum()
	return b.err
}

type extensible struct {
	arrayIndex
	// numberSize is the size of the entry's number that starts a block.
	numberSize int
}

func (a extensible) addSecondaryBlock(address, first uint64, blocks, entries int) error {
	usedSize := blocks * ((a.pages(entries) + 7) / 8)
	b := a.block(address, "EASB", a.numberSize+usedSize+blocks*a.f.offsetSize)
	b.skip(a.numberSize)
	a.addDataBlocks(b, first, blocks, entries, b.bytes(usedSize))
	b.checksum()
	return b.err
}

func (a extensible) addDataBlocks(addresses *fields, first uint64, blocks, entries int, used []byte) {
	pages, inBlock := a.pages(entries), entries
	if pages > 0 {
		inBlock = 0
	}
	for i := 0; i < blocks && addresses.err == nil; i, first = i+1, first+uint64(entries) {
		address := addresses.address()
		if address == undefined {
			continue
		}
		b := a.block(address, "EADB", a.numberSize+inBlock*a.entrySize)
		b.skip(a.numberSize)
		a.addEntries(b, first, inBlock)
		if b.checksum(); b.err == nil {
			b.err = a.addPages(address+uint64(b.at), first, entries, used, i*pages)
		}
		addresses.fail(b.err)
	}
}
