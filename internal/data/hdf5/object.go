package hdf5

import (
	"errors"
	"slices"
)

// The types of the messages in an object's header.
const (
	msgDataspace     = 0x01
	msgLinkInfo      = 0x02
	msgDatatype      = 0x03
	msgOldFillValue  = 0x04
	msgFillValue     = 0x05
	msgLink          = 0x06
	msgExternalFiles = 0x07
	msgLayout        = 0x08
	msgFilters       = 0x0b
	msgAttribute     = 0x0c
	msgSharedTable   = 0x0f
	msgContinuation  = 0x10
	msgSymbolTable   = 0x11
	msgAttributeInfo = 0x15
)

// flagShared marks a message that only says where the real one is.
const flagShared = 2

// Object is a group, a dataset or a named type. A file gives one *Object for
// all the paths that lead to it.
type Object struct {
	f        *File
	messages []message
	links    []Link
	dataset  *Dataset
}

type message struct {
	kind, flags int
	data        []byte
}

// IsGroup reports whether the object holds links.
func (o *Object) IsGroup() bool { return o.has(msgSymbolTable) || o.has(msgLinkInfo) }

// IsDataset reports whether the object holds values.
func (o *Object) IsDataset() bool { return o.has(msgLayout) }

func (o *Object) has(kind int) bool {
	return slices.ContainsFunc(o.messages, func(m message) bool { return m.kind == kind })
}

// message returns the first message of a kind, and an error in its fields if there is none.
func (o *Object) message(kind int, what string) *fields {
	for _, m := range o.messages {
		if m.kind == kind {
			return o.f.body(m, what)
		}
	}
	return &fields{f: o.f, err: damaged("an object lacks its %s", what)}
}

func (f *File) object(address uint64) (*Object, error) {
	if o := f.objects[address]; o != nil {
		return o, nil
	}
	h := headerReader{walk: f.newWalk()}
	if err := h.read(address); err != nil {
		return nil, err
	}
	if err := f.keep(h.bytes); err != nil {
		return nil, err
	}
	f.objects[address] = &Object{f: f, messages: h.messages}
	return f.objects[address], nil
}

// headerReader gathers the messages from the blocks of one header.
type headerReader struct {
	*walk
	messages []message
	// modern is set for version 2, and ordered if its messages carry their order of creation.
	modern, ordered bool
}

func (h *headerReader) read(address uint64) error {
	prefix, length, err := h.readPrefix(address)
	if err != nil {
		return err
	}
	first := h.node(address, length, "object header")
	first.skip(prefix)
	if err := h.readBlock(first); err != nil {
		return err
	}
	// Blocks add to the messages as they are read.
	for i := 0; i < len(h.messages); i++ {
		if h.messages[i].kind != msgContinuation {
			continue
		}
		where := h.f.parse(h.messages[i].data, "object header")
		block := h.node(where.address(), where.length(), "object header")
		block.fail(where.err)
		if h.modern {
			block.expect("OCHK")
		}
		if err := h.readBlock(block); err != nil {
			return err
		}
	}
	return nil
}

// readPrefix returns where the messages of the first block start, and the length of that block.
func (h *headerReader) readPrefix(address uint64) (prefix int, length uint64, err error) {
	const longest, oldLength, ordered, phaseChange, times = 34, 16, 0x04, 0x10, 0x20
	b := h.f.fieldsUpTo(address, longest, "object header")
	if b.left() > 0 && b.data[0] == 1 {
		b.skip(8)
		return oldLength, oldLength + b.uint(4), b.err
	}
	b.expect("OHDR\x02")
	flags := b.byte()
	h.modern, h.ordered = true, flags&ordered != 0
	if flags&times != 0 {
		b.skip(16)
	}
	if flags&phaseChange != 0 {
		b.skip(4)
	}
	size := b.int(1 << (flags & 3))
	return b.at, uint64(b.at + size + 4), b.err
}

func (h *headerReader) readBlock(b *fields) error {
	kindSize, padding, trailer := 2, 3, 0
	if h.modern {
		kindSize, padding, trailer = 1, 0, 4
	}
	if h.ordered {
		padding = 2
	}
	for b.left() >= kindSize+3+padding+trailer {
		kind, size, flags := b.int(kindSize), b.int(2), b.byte()
		b.skip(padding)
		if data := b.bytes(size); kind != 0 {
			h.messages = append(h.messages, message{kind, flags, data})
		}
	}
	if h.modern {
		b.skip(b.left() - trailer)
		b.checksum()
	}
	return b.err
}

// body returns the fields of a message, from wherever it is shared.
func (f *File) body(m message, what string) *fields {
	if m.flags&flagShared == 0 {
		return f.parse(m.data, what)
	}
	data, err := f.shared(m)
	return &fields{f: f, data: data, what: what, err: err}
}

func (f *File) shared(m message) ([]byte, error) {
	const inHeap = 1
	b := f.parse(m.data, "shared message")
	switch version, place := b.byte(), b.byte(); {
	case version == 1:
		b.skip(6 + f.lengthSize)
	case version == 3 && place == inHeap:
		return f.sharedInHeap(m.kind, b.rest())
	}
	address := b.address()
	if b.err != nil {
		return nil, b.err
	}
	owner, err := f.object(address)
	if err != nil {
		return nil, err
	}
	for _, other := range owner.messages {
		if other.kind == m.kind && other.flags&flagShared == 0 {
			return other.data, nil
		}
	}
	return nil, damaged("a shared message is missing")
}

// sharedInHeap looks in the heap that the superblock's extension keeps for a kind of message.
func (f *File) sharedInHeap(kind int, id []byte) ([]byte, error) {
	extension, err := f.object(f.extension)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(extension.messages, func(m message) bool { return m.kind == msgSharedTable })
	if at < 0 {
		return nil, damaged("it has no table of shared messages")
	}
	b := f.parse(extension.messages[at].data, "table of shared messages")
	b.skip(1)
	address, indexes := b.address(), b.byte()
	table := f.fields(address, uint64(4+indexes*(14+2*f.offsetSize)), b.what)
	table.expect("SMTB")
	for range indexes {
		table.skip(2)
		kinds := table.int(2)
		table.skip(10 + f.offsetSize)
		if address := table.address(); table.err == nil && kinds>>kind&1 != 0 {
			return f.heapObject(address, id)
		}
	}
	table.require(false)
	return nil, errors.Join(b.err, table.err)
}
