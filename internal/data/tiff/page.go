package tiff

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// sampleType is how one sample is stored.
type sampleType struct {
	// dtype is the type that holds it, or each part of a complex one. bits may be fewer.
	dtype     number.Type
	bits      int
	isComplex bool
}

// tiffPage is one picture or volume, stored in blocks: tiles, or strips as wide as it is.
type tiffPage struct {
	sampleType
	// number counts the file's pages from 1.
	number                              int
	depth, height, width                int
	blockDepth, blockHeight, blockWidth int
	// The samples of a pixel lie in planes or side by side, so one of these is 1.
	planes, samples int
	// colour is set for red, green and blue side by side, and inverted if zero is white.
	colour, inverted, lowBitFirst       bool
	compression, predictor, orientation int
	offsets, lengths                    []int64
	// shift adds to the offsets.
	shift int64
}

func (f *tiffFile) page(d tiffDirectory, number int) (tiffPage, error) {
	p := tiffPage{
		number: number, depth: f.value(d, tagDepth, 1), height: f.value(d, tagHeight, 0), width: f.value(d, tagWidth, 0),
		planes: 1, samples: f.value(d, tagSamples, 1), lowBitFirst: f.value(d, tagFillOrder, 1) == 2,
		compression: f.value(d, tagCompression, uncompressed), predictor: f.value(d, tagPredictor, 1), orientation: f.value(d, tagOrientation, 1),
		offsets: f.values(d, tagStripOffsets), lengths: f.values(d, tagStripBytes),
	}
	p.blockDepth, p.blockHeight, p.blockWidth = 1, min(f.value(d, tagRowsPerStrip, p.height), p.height), p.width
	if _, tiled := d[tagTileOffsets]; tiled {
		p.blockDepth, p.blockHeight, p.blockWidth = f.value(d, tagTileDepth, 1), f.value(d, tagTileHeight, 0), f.value(d, tagTileWidth, 0)
		p.offsets, p.lengths = f.values(d, tagTileOffsets), f.values(d, tagTileBytes)
	}
	if f.value(d, tagPlanar, 1) == 2 {
		p.planes, p.samples = p.samples, 1
	}
	var err error
	p.sampleType, err = f.sampleType(d)
	photometric := f.value(d, tagPhotometric, photometricGrey)
	p.colour = photometric == photometricColour && p.samples >= 3 && p.dtype.Kind == 'u'
	// Only unsigned integers have a white to count down from.
	p.inverted = photometric == photometricInverted && p.dtype.Kind == 'u' && p.samples*p.planes == 1
	switch {
	case f.err != nil || err != nil:
		return p, cmp.Or(f.err, err)
	case compressions[p.compression].unpack == nil || p.predictor < 1 || p.predictor > 3 || (p.predictor > 1 && (p.isPacked() || p.isComplex)):
		return p, fmt.Errorf("it has compression %d with predictor %d; save it uncompressed, or with LZW, Deflate, zstd or PackBits", p.compression, p.predictor)
	case photometric == photometricYCbCr:
		return p, errors.New("its colours are YCbCr; save it in grey")
	case min(p.depth, p.height, p.width, p.blockDepth, p.blockHeight, p.blockWidth, p.planes, p.samples) < 1:
		return p, errors.New("it is empty, or its size is not stated")
	case len(p.lengths) != len(p.offsets) || float64(len(p.offsets)) != array.Count(p.blocks()):
		return p, errors.New("its strips or tiles do not cover it; it is damaged")
	}
	return p, nil
}

func (f *tiffFile) sampleType(d tiffDirectory) (sampleType, error) {
	const unsigned, signed, float, complexFloat = 1, 2, 3, 6
	kind := f.value(d, tagSampleFormat, unsigned)
	t := sampleType{bits: f.value(d, tagBitsPerSample, 1), isComplex: kind == complexFloat}
	t.dtype = number.Type{Kind: map[int]byte{unsigned: 'u', signed: 'i', float: 'f', complexFloat: 'f'}[kind], Size: t.bits / 8 / t.parts(), BigEndian: f.bigEndian}
	if t.isPacked() && kind == unsigned && t.bits < 16 {
		t.dtype.Size++
	} else if !t.dtype.Valid() || t.dtype.Size > 8 || t.bits != 8*t.dtype.Size*t.parts() {
		return t, fmt.Errorf("its samples have %d bits in format %d; save it with 8, 16, 32 or 64 bits a sample", t.bits, kind)
	}
	return t, nil
}

// isPacked reports samples that share bytes.
func (t sampleType) isPacked() bool { return t.bits%8 != 0 }

func (t sampleType) typeName() string { return t.dtype.Name(t.isComplex) }

func (t sampleType) parts() int {
	if t.isComplex {
		return 2
	}
	return 1
}

// blocks counts the planes, and the blocks in depth, down and across.
func (p *tiffPage) blocks() []int {
	return []int{p.planes, (p.depth-1)/p.blockDepth + 1, (p.height-1)/p.blockHeight + 1, (p.width-1)/p.blockWidth + 1}
}

// isTransposed reports the orientations in which the stored rows are the picture's columns.
func (p *tiffPage) isTransposed() bool { return 5 <= p.orientation && p.orientation <= 8 }

// shape has axes for several planes, for depth, and for several samples that are not colours.
func (p *tiffPage) shape() []int {
	shape := slices.DeleteFunc([]int{p.planes, p.depth}, func(n int) bool { return n == 1 })
	if p.isTransposed() {
		shape = append(shape, p.width, p.height)
	} else {
		shape = append(shape, p.height, p.width)
	}
	if p.samples > 1 && !p.colour {
		shape = append(shape, p.samples)
	}
	return shape
}

// placement gives the position of the first stored pixel in the upright picture, and
// the steps to the next stored row and to the next pixel of a row.
func (p *tiffPage) placement() (first, down, across int) {
	down, across = p.width, 1
	if p.isTransposed() {
		down, across = 1, p.height
	}
	if slices.Contains([]int{3, 4, 6, 7}, p.orientation) {
		first, down = (p.height-1)*down, -down
	}
	if slices.Contains([]int{2, 3, 7, 8}, p.orientation) {
		first, across = first+(p.width-1)*across, -across
	}
	return first, down, across
}

// rowBytes is the size of a row of a block, unpacked.
func (p *tiffPage) rowBytes() float64 {
	return math.Ceil(array.Count([]int{p.blockWidth, p.samples, p.bits}) / 8)
}

// storedBytes is the size of the page's rows, unpacked.
func (p *tiffPage) storedBytes() float64 {
	return array.Count([]int{p.planes, p.depth, p.height, p.blocks()[3]}) * p.rowBytes()
}

// pageReader decodes the blocks of a page into its values.
type pageReader struct {
	*tiffPage
	values, row []float64
	raw, spare  []byte
}

func (p *tiffPage) read(values []float64, src *format.Source) error {
	r := pageReader{p, values, make([]float64, p.blockWidth*p.samples*p.parts()), make([]byte, int(p.rowBytes())), make([]byte, int(p.rowBytes()))}
	for block, offset := range p.offsets {
		var stored io.Reader = io.NewSectionReader(src, offset+p.shift, p.lengths[block])
		if stored = bufio.NewReaderSize(stored, int(min(p.lengths[block], 1<<16))); p.lowBitFirst {
			stored = reversedBits{stored}
		}
		unpacked, err := compressions[p.compression].unpack(stored)
		if err != nil {
			return err
		}
		if err := r.readBlock(src.Watch(unpacked), block); err != nil {
			return err
		}
	}
	return nil
}

func (r *pageReader) readBlock(data io.Reader, block int) error {
	n := r.blocks()
	plane, front := block/(n[1]*n[2]*n[3]), block/(n[2]*n[3])%n[1]*r.blockDepth
	top, left := block/n[3]%n[2]*r.blockHeight, block%n[3]*r.blockWidth
	rows := min(r.blockHeight, r.height-top)
	first, down, across := r.placement()
	for z := front; z < min(front+r.blockDepth, r.depth); z++ {
		// Each layer of a tile is padded below the page.
		if z > front {
			if _, err := io.CopyN(io.Discard, data, int64(min(float64(r.blockHeight-rows)*r.rowBytes(), 1<<60))); err != nil {
				return err
			}
		}
		for y := top; y < top+rows; y++ {
			if err := r.readRow(data); err != nil {
				return err
			}
			r.placeRow((plane*r.depth+z)*r.height*r.width+first+y*down+left*across, across, min(r.blockWidth, r.width-left))
		}
	}
	return nil
}

func (r *pageReader) placeRow(at, step, pixels int) {
	stored := r.samples * r.parts()
	if step == 1 && !r.colour {
		copy(r.values[at*stored:], r.row[:pixels*stored])
		return
	}
	for pixel := range slices.Chunk(r.row[:pixels*stored], stored) {
		if r.colour {
			r.values[at] = format.Luma(pixel[0], pixel[1], pixel[2])
		} else {
			copy(r.values[at*stored:], pixel)
		}
		at += step
	}
}

func (r *pageReader) readRow(data io.Reader) (err error) {
	if _, err := io.ReadFull(data, r.raw); err != nil {
		return err
	}
	raw, d := r.raw, r.dtype
	switch r.predictor {
	case 2:
		accumulate(raw, r.samples, d)
	case 3:
		// The bytes are differenced, after being sorted by their rank in a number.
		accumulate(raw, r.samples, number.Type{Size: 1})
		for i := range r.spare {
			r.spare[i] = raw[i%d.Size*len(r.row)+i/d.Size]
		}
		raw, d.BigEndian = r.spare, true
	}
	if r.isPacked() {
		unpackSamples(r.row, raw, r.bits)
	} else {
		err = number.Decode(r.row, raw, d)
	}
	if r.inverted {
		white := math.Ldexp(1, r.bits) - 1
		for i, v := range r.row {
			r.row[i] = white - v
		}
	}
	return err
}

// unpackSamples reads samples that follow each other from the highest bit on, in either byte order.
func unpackSamples(dst []float64, raw []byte, width int) {
	var pending uint32
	held := 0
	for i := range dst {
		for ; held < width; held += 8 {
			pending, raw = pending<<8|uint32(raw[0]), raw[1:]
		}
		held -= width
		dst[i] = float64(pending >> held & (1<<width - 1))
	}
}
