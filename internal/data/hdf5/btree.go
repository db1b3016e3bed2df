package hdf5

import "cmp"

// oldTree visits the children of the leaves of a B-tree of version 1, each with the key before it.
func (w *walk) oldTree(address uint64, keySize int, visit func(key *fields, child uint64) error) error {
	return w.oldNode(address, keySize, -1, visit)
}

// oldNode takes the level that the node must have, or -1 for the root.
func (w *walk) oldNode(address uint64, keySize, wantLevel int, visit func(key *fields, child uint64) error) error {
	f := w.f
	start := f.fields(address, 8, "B-tree")
	start.expect("TREE")
	start.skip(1)
	level, children := start.byte(), start.int(2)
	if start.err != nil {
		return start.err
	}
	b := w.node(address+8, uint64(2*f.offsetSize+children*(keySize+f.offsetSize)), start.what)
	b.require(wantLevel < 0 || level == wantLevel)
	b.skip(2 * f.offsetSize)
	for b.left() > 0 {
		key, child := f.parse(b.bytes(keySize), b.what), b.address()
		if level > 0 {
			b.fail(w.oldNode(child, keySize, level-1, visit))
		} else {
			b.fail(cmp.Or(visit(key, child), key.err))
		}
	}
	return b.err
}

// newTree visits the records of a B-tree of version 2, in no order.
func (f *File) newTree(address uint64, visit func(record *fields) error) error {
	const deepest, overhead = 32, 10
	b := f.fields(address, uint64(22+f.offsetSize+f.lengthSize), "B-tree")
	b.expect("BTHD\x00")
	b.skip(1)
	nodeSize, recordSize, depth := b.int(4), b.int(2), b.int(2)
	b.skip(2)
	root, records := b.address(), b.int(2)
	b.length()
	b.checksum()
	if !b.require(recordSize > 0 && nodeSize > overhead && depth <= deepest) || root == undefined {
		return b.err
	}
	// A pointer to a child counts the child's records and, unless that is a leaf,
	// all the records below it, each in as few bytes as the greatest count needs.
	most := uint64((nodeSize - overhead) / recordSize)
	t := tree{walk: f.newWalk(), recordSize: recordSize, countSize: bytesFor(most), totalSize: make([]int, depth+1), visit: visit}
	for level := 1; level <= depth; level++ {
		pointer := t.pointerSize(level)
		here := uint64(max(0, nodeSize-overhead-pointer) / (recordSize + pointer))
		most = (here+1)*most + here
		t.totalSize[level] = bytesFor(most)
	}
	return t.descend(root, records, depth)
}

type tree struct {
	*walk
	recordSize, countSize int
	totalSize             []int
	visit                 func(record *fields) error
}

func (t *tree) pointerSize(level int) int { return t.f.offsetSize + t.countSize + t.totalSize[level-1] }

func (t *tree) descend(address uint64, records, level int) error {
	signature, pointers := "BTLF\x00", 0
	if level > 0 {
		signature, pointers = "BTIN\x00", (records+1)*t.pointerSize(level)
	}
	b := t.node(address, uint64(10+records*t.recordSize+pointers), "B-tree")
	b.expect(signature)
	b.skip(1)
	stored, children := t.f.parse(b.bytes(records*t.recordSize), b.what), t.f.parse(b.bytes(pointers), b.what)
	b.checksum()
	for b.err == nil && stored.left() > 0 {
		record := t.f.parse(stored.bytes(t.recordSize), b.what)
		b.fail(cmp.Or(t.visit(record), record.err))
	}
	for b.err == nil && children.left() > 0 {
		b.fail(t.descend(children.address(), children.int(t.countSize), level-1))
		children.skip(t.totalSize[level-1])
	}
	return b.err
}
