package hdf5

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// filter is a step that each chunk went through when it was written.
type filter struct {
	id       int
	name     string
	settings []int
}

// decoder undoes a filter, into at most a given number of bytes.
type decoder func(s *scratch, data []byte, most int, settings []int) ([]byte, error)

// knownFilter names a registered filter and, if it is read, gives its decoder.
func knownFilter(id int) (string, decoder) {
	switch id {
	case 1:
		return "deflate", unpackDeflate
	case 2:
		return "shuffle", unshuffle
	case 3:
		return "Fletcher-32", verifyFletcher
	case 4:
		return "szip", nil
	case 5:
		return "n-bit", nil
	case 6:
		return "scale-offset", nil
	case 307:
		return "bzip2", unpackBzip2
	case 32000:
		return "LZF", unpackLZF
	case 32001:
		return "Blosc", nil
	case 32004:
		return "LZ4", unpackLZ4
	case 32008:
		return "bitshuffle", unpackBitshuffle
	case 32015:
		return "zstd", unpackZstd
	}
	return "", nil
}

func parseFilters(b *fields) []filter {
	const firstRegistered, mostFilters = 256, 32
	version, n := b.byte(), b.byte()
	b.require((version == 1 || version == 2) && n <= mostFilters)
	if version == 1 {
		b.skip(6)
	}
	var filters []filter
	for i := 0; i < n && b.err == nil; i++ {
		f, nameSize := filter{id: b.int(2)}, 0
		if version == 1 || f.id >= firstRegistered {
			nameSize = b.int(2)
		}
		b.skip(2)
		f.settings = make([]int, b.int(2))
		// Writers put an address after the name.
		written, _, _ := bytes.Cut(bytes.TrimRight(b.bytes(nameSize), "\x00"), []byte(";"))
		known, _ := knownFilter(f.id)
		f.name = cmp.Or(known, fmt.Sprintf("%.40q", written))
		for k := range f.settings {
			f.settings[k] = b.int(4)
		}
		if version == 1 {
			b.align(0)
		}
		filters = append(filters, f)
	}
	return filters
}

func (f filter) check() error {
	if _, decode := knownFilter(f.id); decode == nil {
		return fmt.Errorf("it is packed by the filter %s (number %d), which is not read; save it with gzip, as h5repack -f GZIP=1 does", f.name, f.id)
	}
	return nil
}

func (f filter) undo(s *scratch, data []byte, most int) ([]byte, error) {
	_, decode := knownFilter(f.id)
	return decode(s, data, most, f.settings)
}

// scratch is what one goroutine reuses from chunk to chunk.
type scratch struct {
	buffers [2][]byte
	turn    int
	// block holds one block of a bitshuffled chunk.
	block []byte
	zlib  io.ReadCloser
	zstd  *zstd.Decoder
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// next returns n bytes apart from those that the last call gave.
func (s *scratch) next(n int) []byte {
	s.turn ^= 1
	if cap(s.buffers[s.turn]) < n {
		s.buffers[s.turn] = make([]byte, n)
	}
	return s.buffers[s.turn][:n:n]
}

var (
	errShortChunk = errors.New("the data end too soon")
	errLongChunk  = errors.New("the data unpack to the wrong length")
)

func unpackDeflate(s *scratch, data []byte, most int, _ []int) (_ []byte, err error) {
	if reusable, ok := s.zlib.(zlib.Resetter); ok {
		err = reusable.Reset(bytes.NewReader(data), nil)
	} else {
		s.zlib, err = zlib.NewReader(bytes.NewReader(data))
	}
	if err != nil {
		return nil, err
	}
	// The spare room lets the reader reach the checksum without the buffer growing.
	out := bytes.NewBuffer(s.next(most + 1 + bytes.MinRead)[:0])
	if _, err = out.ReadFrom(io.LimitReader(s.zlib, int64(most)+1)); out.Len() > most {
		return nil, errLongChunk
	}
	return out.Bytes(), err
}

func unpackBzip2(_ *scratch, data []byte, most int, _ []int) ([]byte, error) {
	return io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(data)), int64(most)))
}

func unpackZstd(s *scratch, data []byte, most int, _ []int) ([]byte, error) {
	return s.unzstd(s.next(most), data)
}

func (s *scratch) unzstd(dst, data []byte) (_ []byte, err error) {
	if s.zstd == nil {
		if s.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return nil, err
		}
	}
	return s.zstd.DecodeAll(data, dst[:0:len(dst)])
}

// unshuffle undoes the gathering of the first bytes of all elements, then the second bytes, and so on.
func unshuffle(s *scratch, data []byte, _ int, settings []int) ([]byte, error) {
	if len(settings) == 0 || settings[0] == 0 {
		return nil, errors.New("the size of an element is missing")
	}
	size := settings[0]
	n, out := len(data)/size, s.next(len(data))
	plane := func(k int) []byte { return data[k*n:][:n] }
	k := 0
	for ; k+2 <= size && n > 0; k += 2 {
		high := plane(k + 1)
		for i, low := range plane(k) {
			binary.LittleEndian.PutUint16(out[i*size+k:], uint16(low)|uint16(high[i])<<8)
		}
	}
	if k+1 == size {
		for i, last := range plane(k) {
			out[i*size+k] = last
		}
	}
	copy(out[n*size:], data[n*size:])
	return out, nil
}

func verifyFletcher(_ *scratch, data []byte, _ int, _ []int) ([]byte, error) {
	end := len(data) - 4
	if end < 0 {
		return nil, errShortChunk
	}
	// Up to version 1.6.2, HDF5 swapped the bytes of each half.
	stored, sum := binary.LittleEndian.Uint32(data[end:]), fletcher32(data[:end])
	if stored != sum && stored != bits.RotateLeft32(bits.ReverseBytes32(sum), 16) {
		return nil, errors.New("the checksum is wrong")
	}
	return data[:end], nil
}

// unpackLZF follows control bytes: below 32 for a run of literals, or else for a copy of earlier output.
func unpackLZF(s *scratch, data []byte, most int, _ []int) ([]byte, error) {
	const longCopy = 7
	out, filled := s.next(most), 0
	for len(data) > 0 {
		control := int(data[0])
		length, used := control>>5, 2
		switch length {
		case 0:
			used = control + 2
		case longCopy:
			used = 3
		}
		if used > len(data) {
			return nil, errShortChunk
		}
		if length == 0 {
			filled += copy(out[filled:], data[1:used])
		} else {
			if length == longCopy {
				length += int(data[1])
			}
			from, end := filled-(control&31<<8+int(data[used-1])+1), min(most, filled+length+2)
			if from < 0 {
				return nil, errors.New("a copy starts before the data")
			}
			for filled < end {
				filled += copy(out[filled:end], out[from:filled])
			}
		}
		if data = data[used:]; filled == most {
			return nil, errLongChunk
		}
	}
	return out[:filled], nil
}

// blockStream is the framing of the LZ4 and bitshuffle filters: the whole length and
// that of a block, then each packed block after its own length, all big-endian.
type blockStream []byte

func openBlocks(data []byte, most int) (stream blockStream, total, blockSize int, err error) {
	if len(data) < 12 {
		return nil, 0, 0, errShortChunk
	}
	if binary.BigEndian.Uint64(data) > uint64(most) {
		return nil, 0, 0, errLongChunk
	}
	return data[12:], int(binary.BigEndian.Uint64(data)), int(binary.BigEndian.Uint32(data[8:])), nil
}

func (b *blockStream) next() ([]byte, error) {
	if len(*b) < 4 || int64(binary.BigEndian.Uint32(*b)) > int64(len(*b)-4) {
		return nil, errShortChunk
	}
	end := 4 + int(binary.BigEndian.Uint32(*b))
	block := (*b)[4:end]
	*b = (*b)[end:]
	return block, nil
}

func unpackLZ4Block(dst, block []byte) error {
	n, err := lz4.UncompressBlock(block, dst[:len(dst):len(dst)])
	if err == nil && n != len(dst) {
		return errLongChunk
	}
	return err
}

func unpackLZ4(s *scratch, data []byte, most int, _ []int) ([]byte, error) {
	stream, total, blockSize, err := openBlocks(data, most)
	if err != nil {
		return nil, err
	}
	out := s.next(total)
	for rest := out; len(rest) > 0; {
		block, err := stream.next()
		if err != nil {
			return nil, err
		}
		dst := rest[:min(blockSize, len(rest))]
		if rest = rest[len(dst):]; len(block) == len(dst) {
			copy(dst, block)
		} else if err := unpackLZ4Block(dst, block); err != nil {
			return nil, err
		}
	}
	return out, nil
}
