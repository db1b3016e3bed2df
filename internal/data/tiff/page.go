package tiff

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff/lzw"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// tiffUnpackers undo each kind of compression, by its number in the tag.
//
//nolint:unparam // All share one signature.
var tiffUnpackers = map[int]func(io.Reader) (io.Reader, error){
	1:     func(r io.Reader) (io.Reader, error) { return r, nil },
	5:     func(r io.Reader) (io.Reader, error) { return lzw.NewReader(r, lzw.MSB, 8), nil },
	8:     func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
	32946: func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
	32773: func(r io.Reader) (io.Reader, error) { return &packBits{r: bufio.NewReader(r)}, nil },
}

// tiffExpansion exceeds what any of those can expand by.
const tiffExpansion = 3000

// tiffPage is one picture, stored in blocks: tiles, or strips as wide as it is.
type tiffPage struct {
	height, width, blockHeight, blockWidth int
	// The samples of a pixel lie in planes or side by side, so one of these is 1.
	planes, samples int
	dtype           number.Type
	isComplex       bool
	// bilevel is set for one bit a pixel, and colour for red, green and blue side by side.
	bilevel, colour        bool
	compression, predictor int
	offsets, lengths       []int64
}

func (f *tiffFile) page(d tiffDirectory) (tiffPage, error) {
	p := tiffPage{
		height: f.value(d, tagHeight, 0), width: f.value(d, tagWidth, 0), planes: 1, samples: f.value(d, tagSamples, 1),
		compression: f.value(d, tagCompression, 1), predictor: f.value(d, tagPredictor, 1),
		offsets: f.values(d, tagStripOffsets), lengths: f.values(d, tagStripBytes),
	}
	p.blockHeight, p.blockWidth = min(f.value(d, tagRowsPerStrip, p.height), p.height), p.width
	if _, tiled := d[tagTileOffsets]; tiled {
		p.blockHeight, p.blockWidth = f.value(d, tagTileHeight, 0), f.value(d, tagTileWidth, 0)
		p.offsets, p.lengths = f.values(d, tagTileOffsets), f.values(d, tagTileBytes)
	}
	if f.value(d, tagPlanar, 1) == 2 {
		p.planes, p.samples = p.samples, 1
	}
	bits, sampleFormat := f.value(d, tagBitsPerSample, 1), f.value(d, tagSampleFormat, 1)
	p.isComplex, p.bilevel = sampleFormat == 6, bits == 1 && sampleFormat == 1 && p.samples == 1
	p.dtype = number.Type{Kind: map[int]byte{1: 'u', 2: 'i', 3: 'f', 6: 'f'}[sampleFormat], Size: max(bits/8/p.parts(), 1), BigEndian: f.bigEndian}
	photometric := f.value(d, tagPhotometric, photometricGrey)
	p.colour = photometric == photometricColour && p.samples >= 3 && p.dtype.Kind == 'u'
	switch {
	case f.err != nil:
		return p, f.err
	case !p.dtype.Valid() || p.dtype.Size > 8 || (!p.bilevel && bits != 8*p.dtype.Size*p.parts()):
		return p, fmt.Errorf("its samples have %d bits in format %d; save it with 8, 16, 32 or 64 bits a sample", bits, sampleFormat)
	case tiffUnpackers[p.compression] == nil || p.predictor < 1 || p.predictor > 3 || (p.predictor > 1 && (p.bilevel || p.isComplex)):
		return p, fmt.Errorf("it has compression %d with predictor %d; save it uncompressed, or with LZW, Deflate or PackBits", p.compression, p.predictor)
	case photometric == 6:
		return p, errors.New("its colours are YCbCr; save it in grey")
	case min(p.height, p.width, p.blockHeight, p.blockWidth, p.planes, p.samples) < 1:
		return p, errors.New("it is empty, or its size is not stated")
	case len(p.lengths) != len(p.offsets) || float64(len(p.offsets)) != array.Count([]int{p.planes, p.blocksDown(), p.blocksAcross()}):
		return p, errors.New("its strips or tiles do not cover it; it is damaged")
	}
	return p, nil
}

func (p *tiffPage) parts() int {
	if p.isComplex {
		return 2
	}
	return 1
}

func (p *tiffPage) blocksDown() int   { return (p.height + p.blockHeight - 1) / p.blockHeight }
func (p *tiffPage) blocksAcross() int { return (p.width + p.blockWidth - 1) / p.blockWidth }

// shape has an axis for several samples, unless they are colours.
func (p *tiffPage) shape() []int {
	switch {
	case p.planes > 1:
		return []int{p.planes, p.height, p.width}
	case p.samples > 1 && !p.colour:
		return []int{p.height, p.width, p.samples}
	}
	return []int{p.height, p.width}
}

// storedBytes is the size of the page's blocks, unpacked.
func (p *tiffPage) storedBytes() float64 {
	bytes := array.Count([]int{p.planes, p.height, p.blocksAcross(), p.blockWidth, p.samples, p.parts(), p.dtype.Size})
	if p.bilevel {
		return bytes / 8
	}
	return bytes
}

// followedBy returns the page and the others like it whose values come straight after its own.
func (p tiffPage) followedBy(others int, fileSize int64) ([]tiffPage, error) {
	if others < 1 {
		return []tiffPage{p}, nil
	}
	if p.compression != 1 || len(p.offsets) != 1 || others >= limits.Entries {
		return nil, fmt.Errorf("it promises %d pages and lists one; save it again", others+1)
	}
	if err := format.Promised(slices.Insert(p.shape(), 0, others+1), float64(others+1)*p.storedBytes(), fileSize-p.offsets[0]); err != nil {
		return nil, err
	}
	pages := slices.Repeat([]tiffPage{p}, others+1)
	for i := range pages {
		pages[i].offsets = []int64{p.offsets[0] + int64(i)*int64(p.storedBytes())}
	}
	return pages, nil
}

func loadTIFF(src *format.Source, pages []tiffPage, shape []int) (*array.Array, error) {
	least, widest := 0.0, 0.0
	for _, p := range pages {
		if p.compression == 1 {
			least += p.storedBytes()
		} else {
			least += p.storedBytes() / tiffExpansion
		}
		widest = max(widest, array.Count([]int{p.blockWidth, p.samples, p.parts()}))
	}
	if err := format.Promised(shape, least, src.Size); err != nil {
		return nil, err
	}
	if err := limits.Memory(24*widest, "a row of %.0f samples", widest); err != nil {
		return nil, err
	}
	a, err := array.NewDense(shape, pages[0].isComplex, false)
	if err != nil {
		return nil, err
	}
	size := len(a.Data) / len(pages)
	for i, p := range pages {
		for block := range p.offsets {
			if err := p.readBlock(a.Data[i*size:][:size], src, block); err != nil {
				return nil, fmt.Errorf("page %d: %w", i+1, err)
			}
		}
	}
	if pages[0].colour {
		src.Notef(format.ColourNote)
	}
	return a, nil
}

// readBlock decodes one strip or tile into the page's values.
func (p *tiffPage) readBlock(page []float64, src *format.Source, block int) error {
	r, err := tiffUnpackers[p.compression](io.NewSectionReader(src, p.offsets[block], p.lengths[block]))
	if err != nil {
		return err
	}
	down, across := p.blocksDown(), p.blocksAcross()
	plane, top, left := block/(down*across), block/across%down*p.blockHeight, block%across*p.blockWidth
	stored, kept := p.samples*p.parts(), len(page)/(p.planes*p.height*p.width)
	row := make([]float64, p.blockWidth*stored)
	raw := make([]byte, 2*len(row)*p.dtype.Size)
	for y := top; y < min(top+p.blockHeight, p.height); y++ {
		if err := p.readRow(row, raw, r); err != nil {
			return err
		}
		out := page[((plane*p.height+y)*p.width+left)*kept:][:min(p.blockWidth, p.width-left)*kept]
		if !p.colour {
			copy(out, row)
			continue
		}
		for x := range out {
			out[x] = format.Luma(row[x*stored], row[x*stored+1], row[x*stored+2])
		}
	}
	return nil
}

// readRow decodes one row of a block. scratch has room for it twice.
func (p *tiffPage) readRow(row []float64, scratch []byte, r io.Reader) error {
	raw, spare := scratch[:len(scratch)/2], scratch[len(scratch)/2:]
	if p.bilevel {
		_, err := io.ReadFull(r, raw[:(len(row)+7)/8])
		for i := range row {
			row[i] = float64(raw[i/8] >> (7 - i%8) & 1)
		}
		return err
	}
	if _, err := io.ReadFull(r, raw); err != nil {
		return err
	}
	d := p.dtype
	switch p.predictor {
	case 2:
		accumulate(raw, p.samples, d)
	case 3:
		// The bytes are differenced, after being sorted by their rank in a number.
		accumulate(raw, p.samples, number.Type{Size: 1})
		for i := range spare {
			spare[i] = raw[i%d.Size*len(row)+i/d.Size]
		}
		raw, d.BigEndian = spare, true
	}
	return number.Decode(row, raw, d)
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
