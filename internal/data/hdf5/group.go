package hdf5

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotFound matches the error for a name that a group or an object does not have.
var ErrNotFound = errors.New("there is nothing named")

// mostHops bounds the soft and external links that one path may pass. HDF5's own limit is 16.
const mostHops = 64

// Link is a name within a group.
type Link struct {
	Name string
	// Target is the path of a soft or an external link, and File is the file of an external one.
	Target, File string
	address      uint64
}

// IsHard reports whether the link holds its object, and does not just name it.
func (l Link) IsHard() bool { return l.address != undefined }

// Links returns a group's links, sorted by name. The caller must not change them.
func (o *Object) Links() (links []Link, err error) {
	switch {
	case o.links != nil:
		return o.links, nil
	case o.has(msgSymbolTable):
		links, err = o.symbolTable()
	default:
		links, err = o.linkMessages()
	}
	if err != nil {
		return nil, o.f.blame(err)
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.Name, b.Name) })
	o.links = links
	return links, nil
}

// Get follows a path from this group or, if it starts with a slash, from the root.
func (o *Object) Get(path string) (*Object, error) {
	hops := 0
	return o.get(path, &hops)
}

// Follow returns what one of this group's links leads to.
func (o *Object) Follow(link Link) (*Object, error) {
	hops := 0
	return o.follow(link, &hops)
}

func (o *Object) get(path string, hops *int) (_ *Object, err error) {
	if strings.HasPrefix(path, "/") {
		if o, err = o.f.Root(); err != nil {
			return nil, err
		}
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		links, err := o.Links()
		if err != nil {
			return nil, err
		}
		at, found := slices.BinarySearchFunc(links, name, func(l Link, name string) int { return cmp.Compare(l.Name, name) })
		if !found {
			return nil, o.f.blame(fmt.Errorf("%w %q", ErrNotFound, path))
		}
		if o, err = o.follow(links[at], hops); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *Object) follow(link Link, hops *int) (*Object, error) {
	if link.IsHard() {
		target, err := o.f.object(link.address)
		return target, o.f.blame(err)
	}
	if *hops++; *hops > mostHops {
		return nil, errors.New("its links lead round in a cycle")
	}
	if link.Target == "" {
		return nil, errors.New("it is a link of a kind that only its writer knows")
	}
	if link.File != "" {
		other, err := o.f.neighbour(link.File)
		if err != nil {
			return nil, err
		}
		if o, err = other.Root(); err != nil {
			return nil, other.blame(err)
		}
	}
	target, err := o.get(link.Target, hops)
	if errors.Is(err, ErrNotFound) {
		// The link is there, so this is no ErrNotFound for the caller.
		return nil, o.f.blame(fmt.Errorf("a link leads to %s, which does not exist", link.Target))
	}
	return target, err
}

// symbolTable reads a group of the oldest kind: a B-tree of nodes, with the names in a local heap.
func (o *Object) symbolTable() ([]Link, error) {
	const softLink = 2
	f, m := o.f, o.message(msgSymbolTable, "symbol table")
	tree := m.address()
	heap := f.localHeap(m.address())
	if err := cmp.Or(m.err, heap.err); err != nil {
		return nil, err
	}
	var links []Link
	w := f.newWalk()
	err := w.oldTree(tree, f.lengthSize, func(_ *fields, address uint64) error {
		start := f.fields(address, 8, "symbol table")
		start.expect("SNOD\x01\x00")
		count := start.int(2)
		b := w.node(address+8, uint64(count*(f.lengthSize+f.offsetSize+24)), start.what)
		for b.fail(start.err); b.left() > 0; b.fail(heap.err) {
			link := Link{Name: heap.nameAt(b.length()), address: b.address()}
			cache := b.int(4)
			b.skip(4)
			if target := b.uint(4); cache == softLink {
				link.Target, link.address = heap.nameAt(target), undefined
			}
			b.skip(12)
			links = append(links, link)
		}
		return b.err
	})
	return links, err
}

// linkMessages reads a newer group, whose links are in its header or, if they are many, in a fractal heap.
func (o *Object) linkMessages() ([]Link, error) {
	stored, err := o.compactOrDense(msgLink)
	if err != nil {
		return nil, err
	}
	links := make([]Link, len(stored))
	for i, m := range stored {
		b := o.f.parse(m.data, "link")
		if links[i] = parseLink(b); b.err != nil {
			return nil, b.err
		}
	}
	return links, nil
}

func parseLink(b *fields) Link {
	const (
		hard, soft, external           = 0, 1, 64
		hasOrder, hasKind, hasEncoding = 0x04, 0x08, 0x10
	)
	b.require(b.byte() == 1)
	flags, kind := b.byte(), hard
	if flags&hasKind != 0 {
		kind = b.byte()
	}
	if flags&hasOrder != 0 {
		b.skip(8)
	}
	if flags&hasEncoding != 0 {
		b.skip(1)
	}
	link := Link{Name: string(b.bytes(b.int(1 << (flags & 3)))), address: undefined}
	switch kind {
	case hard:
		link.address = b.address()
	case soft:
		link.Target = string(b.bytes(b.int(2)))
	case external:
		b.skip(3)
		link.File, link.Target = b.name(), b.name()
	}
	return link
}

// compactOrDense returns an object's links or attributes, from its header and from its dense storage.
func (o *Object) compactOrDense(kind int) ([]message, error) {
	const hasOrder, linkHash, attributeID = 1, 4, 8
	found := slices.DeleteFunc(slices.Clone(o.messages), func(m message) bool { return m.kind != kind })
	info, orderSize := msgLinkInfo, 8
	if kind == msgAttribute {
		info, orderSize = msgAttributeInfo, 2
	}
	if !o.has(info) {
		return found, nil
	}
	b := o.message(info, "index of names")
	b.skip(1)
	if b.byte()&hasOrder != 0 {
		b.skip(orderSize)
	}
	heap, tree := b.address(), b.address()
	if b.err != nil || heap == undefined {
		return found, b.err
	}
	var total uint64
	err := o.f.newTree(tree, func(record *fields) (err error) {
		m := message{kind: kind}
		var id []byte
		if kind == msgLink {
			record.skip(linkHash)
			id = record.rest()
		} else {
			id, m.flags = record.bytes(attributeID), record.byte()
		}
		if m.flags&flagShared != 0 {
			m.data, err = o.f.sharedInHeap(kind, id)
		} else {
			m.data, err = o.f.heapObject(heap, id)
		}
		total += uint64(len(m.data))
		record.require(total <= o.f.size)
		found = append(found, message{kind: kind, data: m.data})
		return err
	})
	return found, err
}
