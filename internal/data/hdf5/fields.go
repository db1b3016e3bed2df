package hdf5

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/anchored/anchored/internal/base/limits"
)

// undefined is the address of nothing, and the length of an axis that has no limit.
const undefined = math.MaxUint64

// fields reads the little-endian fields of a structure in order. After the
// first error every field is zero, so a caller need only look at err at the end.
type fields struct {
	f    *File
	data []byte
	at   int
	// what names the structure in errors.
	what string
	err  error
}

func (f *File) parse(data []byte, what string) *fields { return &fields{f: f, data: data, what: what} }

// fields loads a structure of a known length.
func (f *File) fields(address, length uint64, what string) *fields {
	b := f.parse(nil, what)
	b.fail(f.Context.Err())
	b.fail(f.holds(address, length, what))
	b.fail(limits.Memory(float64(length), "its %s", what))
	if b.err == nil {
		b.data = make([]byte, length)
		b.err = f.readAt(b.data, address)
	}
	return b
}

// fieldsUpTo loads a structure whose length only its fields tell.
func (f *File) fieldsUpTo(address, most uint64, what string) *fields {
	return f.fields(address, min(most, f.size-min(address, f.size)), what)
}

func (b *fields) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// require marks the structure as damaged unless a condition holds, and reports whether all is well.
func (b *fields) require(condition bool) bool {
	if !condition {
		b.fail(damaged("its %s makes no sense", b.what))
	}
	return b.err == nil
}

func (b *fields) left() int {
	if b.err != nil {
		return 0
	}
	return len(b.data) - b.at
}

func (b *fields) bytes(n int) []byte {
	if n < 0 || n > b.left() {
		b.fail(damaged("its %s ends too soon", b.what))
	}
	if b.err != nil {
		return nil
	}
	b.at += n
	return b.data[b.at-n : b.at : b.at]
}

func (b *fields) skip(n int) { b.bytes(n) }

func (b *fields) rest() []byte { return b.bytes(b.left()) }

func (b *fields) uint(size int) (v uint64) {
	for i, digit := range b.bytes(size) {
		v |= uint64(digit) << (8 * i)
	}
	return v
}

// int reads a count or a size. What no int holds is beyond any file or memory, and is refused later.
func (b *fields) int(size int) int { return int(min(b.uint(size), math.MaxInt/2)) }

func (b *fields) byte() int { return b.int(1) }

// bound reads a number in which all ones mean undefined.
func (b *fields) bound(size int) uint64 {
	v := b.uint(size)
	if size > 0 && bits.OnesCount64(v) == 8*size {
		return undefined
	}
	return v
}

func (b *fields) address() uint64 { return b.bound(b.f.offsetSize) }

func (b *fields) length() uint64 { return b.uint(b.f.lengthSize) }

// name reads text and the zero that ends it.
func (b *fields) name() string {
	text := b.bytes(bytes.IndexByte(b.data[b.at:], 0))
	b.skip(1)
	return string(text)
}

// align skips to a multiple of eight bytes from an earlier position.
func (b *fields) align(from int) { b.skip(-(b.at - from) & 7) }

// expect reads the signature that starts a structure.
func (b *fields) expect(signature string) {
	if found := b.bytes(len(signature)); string(found) != signature {
		b.fail(damaged("its %s is not where it should be", b.what))
	}
}

// checksum reads the checksum of all that came before it.
func (b *fields) checksum() { b.checksumOf(b.data[:b.at]) }

func (b *fields) checksumOf(data []byte) {
	if sum := lookup3(data); uint64(sum) != b.uint(4) && !b.f.ignoreChecksums {
		b.fail(damaged("its %s fails its checksum", b.what))
	}
}

// walk loads the nodes of one tree, which may neither repeat nor overlap.
type walk struct {
	f     *File
	seen  map[uint64]bool
	bytes uint64
}

func (f *File) newWalk() *walk { return &walk{f: f, seen: map[uint64]bool{}} }

func (w *walk) node(address, length uint64, what string) *fields {
	b := w.f.fields(address, length, what)
	if w.bytes += length; w.seen[address] || w.bytes > w.f.size {
		b.fail(damaged("its %s is reached twice, in a cycle", what))
	}
	w.seen[address] = true
	return b
}

// bytesFor is the number of bytes in which the format stores numbers up to n.
func bytesFor(n uint64) int { return max(1, (bits.Len64(n)+7)/8) }

func log2(n uint64) int { return bits.Len64(n) - 1 }

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }
