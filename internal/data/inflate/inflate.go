// Package inflate unpacks a zlib stream (RFC 1950 and 1951) that is all in memory
// into a buffer that can hold all of it. With no window to keep and no reader to
// call, that is twice as fast as the streaming decoders, and a detector's frames
// spend nearly all their reading time here.
package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"slices"
)

var (
	errDamaged = errors.New("the packed data make no sense")
	errShort   = errors.New("the packed data end too soon")
	errLong    = errors.New("the data unpack to more than they should")
)

// Decoder holds the tables, for reuse. Its zero value is ready.
type Decoder struct {
	literals, distances code
	in                  input
	out                 []byte
	filled              int
}

// input reads bits from the lowest on. Past the end of the data it gives zeros.
type input struct {
	data []byte
	at   int
	// bits has at least held bits that are not yet used.
	bits uint64
	held uint
}

// mostBits is what a refill makes sure of. It is enough for a length and a distance.
const mostBits = 56

func (in *input) refill() {
	for ; in.held < mostBits; in.at, in.held = in.at+1, in.held+8 {
		if in.at < len(in.data) {
			in.bits |= uint64(in.data[in.at]) << in.held
		}
	}
}

func (in *input) take(n uint) int {
	in.refill()
	v := in.bits & (1<<n - 1)
	in.bits, in.held = in.bits>>n, in.held-n
	return int(v)
}

func (in *input) isOverrun() bool { return in.at-int(in.held/8) > len(in.data) }

// bytes takes whole bytes, after what is left of the present one. It gives nil if there are too few.
func (in *input) bytes(n int) []byte {
	start := in.at - int(in.held/8)
	if in.at, in.bits, in.held = start+n, 0, 0; in.isOverrun() {
		return nil
	}
	return in.data[start:in.at]
}

// Zlib unpacks data into the start of dst, and returns that part. It may change the rest.
func (d *Decoder) Zlib(dst, data []byte) ([]byte, error) {
	const deflate, hasDictionary = 8, 0x20
	d.in, d.out, d.filled = input{data: data}, dst, 0
	header := d.in.bytes(2)
	if header == nil || header[0]&15 != deflate || header[1]&hasDictionary != 0 || binary.BigEndian.Uint16(header)%31 != 0 {
		return nil, errDamaged
	}
	for isLast := false; !isLast; {
		isLast = d.in.take(1) == 1
		if err := d.block(); d.in.isOverrun() {
			return nil, errShort
		} else if err != nil {
			return nil, err
		}
	}
	if sum := d.in.bytes(4); sum == nil || binary.BigEndian.Uint32(sum) != adler32.Checksum(dst[:d.filled]) {
		return nil, errors.New("the checksum is wrong")
	}
	return dst[:d.filled], nil
}

func (d *Decoder) block() error {
	const stored, fixedCodes, ownCodes = 0, 1, 2
	switch kind := d.in.take(2); {
	case kind == stored:
		return d.storedBlock()
	case kind == fixedCodes:
		run := func(length byte, n int) []byte { return bytes.Repeat([]byte{length}, n) }
		d.literals.set(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)), literalEntry)
		d.distances.set(run(5, 32), distanceEntry)
	case kind != ownCodes || !d.readCodes():
		return errDamaged
	}
	return d.symbols()
}

func (d *Decoder) storedBlock() error {
	header := d.in.bytes(4)
	if header == nil || header[0] != ^header[2] || header[1] != ^header[3] {
		return errDamaged
	}
	data := d.in.bytes(int(binary.LittleEndian.Uint16(header)))
	if len(data) > len(d.out)-d.filled {
		return errLong
	}
	d.filled += copy(d.out[d.filled:], data)
	return nil
}

// readCodes reads the lengths of a block's codewords, which have a code of their own, with runs.
func (d *Decoder) readCodes() bool {
	const repeat, fewZeros, manyZeros = 16, 17, 18
	literals, distances, listed := 257+d.in.take(5), 1+d.in.take(5), 4+d.in.take(4)
	var own [19]byte
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:listed] {
		own[symbol] = byte(d.in.take(3))
	}
	if !d.literals.set(own[:], literalEntry) {
		return false
	}
	lengths := make([]byte, 0, 512)
	for len(lengths) < literals+distances {
		d.in.refill()
		e := d.literals.table[d.in.bits%(1<<tableBits)]
		d.in.take(e.length())
		length, times := byte(e.value()), 1
		switch {
		case e&isRare != 0 || length == repeat && len(lengths) == 0:
			return false
		case length == repeat:
			length, times = lengths[len(lengths)-1], 3+d.in.take(2)
		case length == fewZeros:
			length, times = 0, 3+d.in.take(3)
		case length == manyZeros:
			length, times = 0, 11+d.in.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == literals+distances && d.literals.set(lengths[:literals], literalEntry) && d.distances.set(lengths[literals:], distanceEntry)
}

// symbols decodes up to the end of a block.
func (d *Decoder) symbols() error {
	for {
		d.commonSymbols()
		d.in.refill()
		e := d.literals.search(d.in.bits)
		d.in.take(e.length())
		switch {
		case e&isRare != 0 || d.in.isOverrun():
			return errDamaged
		case e&isEnd != 0:
			return nil
		case d.filled == len(d.out):
			return errLong
		case e&isLiteral != 0:
			d.out[d.filled] = byte(e.value())
			d.filled++
		default:
			if err := d.match(e.value() + d.in.take(e.extra())); err != nil {
				return err
			}
		}
	}
}

// match reads a distance, and repeats what lies that far back.
func (d *Decoder) match(length int) error {
	d.in.refill()
	e := d.distances.search(d.in.bits)
	d.in.take(e.length())
	from, end := d.filled-e.value()-d.in.take(e.extra()), d.filled+length
	switch {
	case e&isRare != 0 || from < 0:
		return errDamaged
	case end > len(d.out):
		return errLong
	}
	for d.filled < end {
		d.filled += copy(d.out[d.filled:end], d.out[from:d.filled])
	}
	return nil
}

// commonSymbols is the fast form of symbols. It stops before anything rare, and
// near the end of either buffer, so that it can load and store whole words. It
// calls nothing, so that its state stays in registers.
func (d *Decoder) commonSymbols() {
	const word, slack, mask = 8, 258 + 24, 1<<tableBits - 1
	data, out := d.in.data, d.out
	at, input, held, filled := d.in.at, d.in.bits, d.in.held, d.filled
	for at+word <= len(data) && filled+slack <= len(out) {
		input |= binary.LittleEndian.Uint64(data[at:at+word]) << (held & 63)
		at, held = at+int(63-held)/8, held|mostBits
		e := d.literals.table[input&mask]
		if e&isLiteral != 0 {
			// The bits suffice for five codewords of the table.
			for k := 0; k < 5 && e&isLiteral != 0; k++ {
				out[filled] = byte(e.value())
				input, held, filled = input>>e.length(), held-e.length(), filled+1
				e = d.literals.table[input&mask]
			}
			continue
		}
		rest := input >> e.length()
		end := filled + e.value() + int(rest&(1<<e.extra()-1))
		rest >>= e.extra()
		far := d.distances.table[rest&mask]
		rest >>= far.length()
		distance := far.value() + int(rest&(1<<far.extra()-1))
		if (e|far)&(isEnd|isRare) != 0 || distance > filled {
			break
		}
		input, held = rest>>far.extra(), held-e.length()-e.extra()-far.length()-far.extra()
		// Of each word that is copied, as many bytes are right as the distance. Doubling that keeps the pattern.
		for ; distance < word && filled < end; filled, distance = filled+distance, 2*distance {
			*(*[word]byte)(out[filled : filled+word]) = [word]byte(out[filled-distance : filled-distance+word])
		}
		for ; filled < end; filled += word {
			*(*[word]byte)(out[filled : filled+word]) = [word]byte(out[filled-distance : filled-distance+word])
		}
		filled = end
	}
	d.in.at, d.in.bits, d.in.held, d.filled = at, input&(1<<held-1), held, filled
}
