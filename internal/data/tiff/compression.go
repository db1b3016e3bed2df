package tiff

import (
	"bufio"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

type compression struct {
	unpack func(io.Reader) (io.Reader, error)
	// expansion is more than the most that it can shrink data by.
	expansion float64
}

// compressions are known by their numbers in the tag.
var compressions = map[int]compression{
	uncompressed: {func(r io.Reader) (io.Reader, error) { return r, nil }, 1},
	5:            {func(r io.Reader) (io.Reader, error) { return lzw.NewReader(r, lzw.MSB, 8), nil }, 3000},
	8:            {inflate, format.DeflateExpansion},
	32946:        {inflate, format.DeflateExpansion},
	32773:        {func(r io.Reader) (io.Reader, error) { return &packBits{r: bufio.NewReader(r)}, nil }, 65},
	50000:        {unpackZstd, 1 << 16},
}

func inflate(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }

// unpackZstd starts no goroutine, so there is nothing to close.
func unpackZstd(r io.Reader) (io.Reader, error) {
	const largestWindow = 128 << 20
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
}

// reversedBits reads a file whose bytes are filled from the lowest bit.
type reversedBits struct{ io.Reader }

func (r reversedBits) Read(dst []byte) (int, error) {
	n, err := r.Reader.Read(dst)
	for i, b := range dst[:n] {
		dst[i] = bits.Reverse8(b)
	}
	return n, err
}

// accumulate adds to each integer in raw the one that is lag before it.
func accumulate(raw []byte, lag int, d number.Type) {
	for at := lag * d.Size; at < len(raw); at += d.Size {
		carry := 0
		for rank := range d.Size {
			i := at + rank
			if d.BigEndian {
				i = at + d.Size - 1 - rank
			}
			carry += int(raw[i]) + int(raw[i-lag*d.Size])
			raw[i], carry = byte(carry), carry>>8
		}
	}
}

// packBits undoes the run-length code of that name.
type packBits struct {
	r       *bufio.Reader
	pending []byte
	buffer  [128]byte
}

func (p *packBits) Read(dst []byte) (int, error) {
	for len(p.pending) == 0 {
		code, err := p.r.ReadByte()
		switch {
		case err == nil && code < 128:
			p.pending = p.buffer[:int(code)+1]
			_, err = io.ReadFull(p.r, p.pending)
		case err == nil && code > 128:
			p.pending = p.buffer[:257-int(code)]
			code, err = p.r.ReadByte()
			for i := range p.pending {
				p.pending[i] = code
			}
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(dst, p.pending)
	p.pending = p.pending[n:]
	return n, nil
}
