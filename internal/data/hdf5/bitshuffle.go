package hdf5

import (
	"errors"
	"fmt"
	"slices"
)

// unpackBitshuffle undoes the filter of Eiger and Pilatus detectors. In blocks of
// a multiple of eight elements, it gathers the lowest bits of all, then the next, and
// so on, and may then pack each block. The last few elements are left as they are.
func unpackBitshuffle(s *scratch, data []byte, most int, settings []int) (_ []byte, err error) {
	const plain, withLZ4, withZstd = 0, 2, 3
	settings = slices.Concat(settings, make([]int, 5))
	size, blockElements, packing := settings[2], settings[3], settings[4]
	if size == 0 || packing != plain && packing != withLZ4 && packing != withZstd {
		return nil, fmt.Errorf("its settings %v are not known", settings[:5])
	}
	stream, total := blockStream(data), len(data)
	if packing != plain {
		if stream, total, blockElements, err = openBlocks(data, most); err != nil {
			return nil, err
		}
		blockElements /= size
	}
	if blockElements == 0 {
		blockElements = max(128, 8192/size&^7)
	}
	if blockElements%8 != 0 {
		return nil, errors.New("its blocks are no multiple of eight elements")
	}
	out := s.next(total)
	rest := out
	for len(rest) >= 8*size {
		dst := rest[:min(blockElements, len(rest)/size&^7)*size]
		rest = rest[len(dst):]
		var block []byte
		if packing == plain {
			block, stream = stream[:len(dst)], stream[len(dst):]
		} else if block, err = s.unpackBlock(&stream, len(dst), packing == withZstd); err != nil {
			return nil, err
		}
		scatterBits(dst, block, size)
	}
	if copy(rest, stream) < len(rest) {
		return nil, errShortChunk
	}
	return out, nil
}

func (s *scratch) unpackBlock(stream *blockStream, length int, isZstd bool) ([]byte, error) {
	packed, err := stream.next()
	if err != nil {
		return nil, err
	}
	s.block = slices.Grow(s.block[:0], length)[:length]
	if !isZstd {
		return s.block, unpackLZ4Block(s.block, packed)
	}
	block, err := s.unzstd(s.block, packed)
	if err == nil && len(block) != length {
		err = errLongChunk
	}
	return block, err
}

// scatterBits turns rows of bits, one for each bit of an element, back into elements.
func scatterBits(dst, rows []byte, size int) {
	n := len(rows) / (8 * size)
	for k := range size {
		row := func(bit int) []byte { return rows[(8*k+bit)*n:][:n] }
		r0, r1, r2, r3, r4, r5, r6, r7 := row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)
		for i := range r0 {
			x := transposeBits(uint64(r0[i]) | uint64(r1[i])<<8 | uint64(r2[i])<<16 | uint64(r3[i])<<24 |
				uint64(r4[i])<<32 | uint64(r5[i])<<40 | uint64(r6[i])<<48 | uint64(r7[i])<<56)
			out := dst[8*i*size+k:][:7*size+1]
			for at := 0; at < len(out); at += size {
				out[at] = byte(x)
				x >>= 8
			}
		}
	}
}

// transposeBits transposes a square of eight bytes, by swapping corners of 1, 2 and 4 bits a side.
func transposeBits(x uint64) uint64 {
	swap := func(mask uint64, distance int) {
		differ := (x ^ x>>distance) & mask
		x ^= differ | differ<<distance
	}
	swap(0x00aa00aa00aa00aa, 7)
	swap(0x0000cccc0000cccc, 14)
	swap(0x00000000f0f0f0f0, 28)
	return x
}
