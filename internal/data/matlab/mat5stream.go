package matlab

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// The types of elements.
const (
	miInt8       = 1
	miUint8      = 2
	miInt32      = 5
	miUint32     = 6
	miSingle     = 7
	miDouble     = 9
	miMatrix     = 14
	miCompressed = 15
)

var miNumeric = map[uint32]number.Type{
	miInt8: {Kind: 'i', Size: 1}, miUint8: {Kind: 'u', Size: 1}, 3: {Kind: 'i', Size: 2}, 4: {Kind: 'u', Size: 2},
	miInt32: {Kind: 'i', Size: 4}, miUint32: {Kind: 'u', Size: 4}, 12: {Kind: 'i', Size: 8}, 13: {Kind: 'u', Size: 8},
	miSingle: {Kind: 'f', Size: 4}, miDouble: {Kind: 'f', Size: 8},
}

var errMATDamaged = errors.New("the MAT-file is damaged; save it again")

// matTag precedes each element. Up to four bytes of data may share its 8 bytes.
type matTag struct {
	kind          uint32
	size, padding int64
}

// matStream reads the elements of one variable, unpacked.
type matStream struct {
	r          io.Reader
	order      binary.ByteOrder
	compressed bool
	// start and next are where this variable and the next lie in the file.
	start, next int64
	// at counts the bytes read, and most bounds them.
	at, most int64
}

func (f *matFile) stream(start int64) (*matStream, error) {
	var raw [8]byte
	if _, err := f.src.ReadAt(raw[:], start); err != nil {
		return nil, err
	}
	s := &matStream{order: number.Order(f.bigEndian), start: start}
	size := int64(s.order.Uint32(raw[4:]))
	if s.next = start + 8 + size; s.next > f.src.Size {
		return nil, fmt.Errorf("a variable promises %s, and the file holds %s of it; it is cut short or damaged",
			limits.Bytes(float64(size)), limits.Bytes(float64(f.src.Size-start-8)))
	}
	if s.compressed = s.order.Uint32(raw[:]) == miCompressed; !s.compressed {
		s.r, s.most = io.NewSectionReader(f.src, start, 8+size), 8+size
		return s, nil
	}
	var err error
	s.r, err = zlib.NewReader(bufio.NewReaderSize(io.NewSectionReader(f.src, start+8, size), int(min(size, 1<<16))))
	s.most = size * format.DeflateExpansion
	return s, err
}

func (s *matStream) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	s.at += int64(n)
	return n, err
}

func (s *matStream) skipTo(at int64) (err error) {
	if seeker, ok := s.r.(io.Seeker); ok && at > s.at {
		s.at, err = seeker.Seek(at, io.SeekStart)
	} else if at > s.at {
		// Some writers count padding that they leave out at the very end.
		if _, err = io.CopyN(io.Discard, s, at-s.at); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

// verify reads on to the checksum of a compressed variable, which only spare
// room or padding can precede.
func (s *matStream) verify() error {
	if !s.compressed {
		return nil
	}
	return s.skipTo(s.at + limits.UnpackedBytes)
}

func (s *matStream) tag() (matTag, error) {
	var word [4]byte
	if _, err := io.ReadFull(s, word[:]); err != nil {
		return matTag{}, err
	}
	kind := s.order.Uint32(word[:])
	if size := int64(kind >> 16); size > 4 {
		return matTag{}, errMATDamaged
	} else if size > 0 {
		return matTag{kind & 0xffff, size, 4 - size}, nil
	}
	if _, err := io.ReadFull(s, word[:]); err != nil {
		return matTag{}, err
	}
	size := int64(s.order.Uint32(word[:]))
	return matTag{kind, size, -size & 7}, nil
}

// element hands the next element's data to read, and moves past it.
func (s *matStream) element(read func(tag matTag, data io.Reader) error) error {
	tag, err := s.tag()
	if err != nil {
		return err
	}
	end := s.at + tag.size
	if end > s.most {
		return fmt.Errorf("a header promises %s of values, and the file holds at most %s; it is cut short or damaged",
			limits.Bytes(float64(tag.size)), limits.Bytes(float64(max(s.most-s.at, 0))))
	}
	if err := read(tag, io.LimitReader(s, tag.size)); err != nil {
		return err
	}
	return s.skipTo(end + tag.padding)
}

// short reads an element that is part of a header.
func (s *matStream) short() (data []byte, err error) {
	err = s.element(func(tag matTag, r io.Reader) error {
		if tag.size > limits.HeaderBytes {
			return errMATDamaged
		}
		data = make([]byte, tag.size)
		_, err := io.ReadFull(r, data)
		return err
	})
	return data, err
}

func (s *matStream) dtype(tag matTag) (number.Type, bool) {
	d, ok := miNumeric[tag.kind]
	d.BigEndian = s.order == binary.BigEndian
	return d, ok
}

func (s *matStream) numbers() ([]float64, error) {
	return s.numbersAs(func(tag matTag) uint32 { return tag.kind })
}

// numbersAs reads an element whose true type may not be that of its tag.
func (s *matStream) numbersAs(kind func(matTag) uint32) (values []float64, err error) {
	err = s.element(func(tag matTag, r io.Reader) error {
		tag.kind = kind(tag)
		d, ok := s.dtype(tag)
		if !ok {
			return errMATDamaged
		}
		if values, err = array.Allocate[float64]([]int{int(tag.size) / d.Size}, 1); err != nil {
			return err
		}
		return format.ReadNumbers(values, r, d)
	})
	return values, err
}
