// Package tiff reads the pages of TIFF and BigTIFF files as a stack of frames, and writes such stacks.
package tiff

import (
	"encoding/binary"
	"errors"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// Format is TIFF.
var Format = format.Format{
	Name: "TIFF", Extensions: []string{".tif", ".tiff"},
	Match: format.Magic("II*\x00", "MM\x00*", "II+\x00", "MM\x00+"), Open: openTIFF, Write: writeTIFF,
}

// The tags, of TIFF 6.0 and of some programs, that bear on the values.
const (
	tagSubfileType    = 254
	tagOldSubfileType = 255
	tagWidth          = 256
	tagHeight         = 257
	tagBitsPerSample  = 258
	tagCompression    = 259
	tagPhotometric    = 262
	tagFillOrder      = 266
	tagDescription    = 270
	tagStripOffsets   = 273
	tagOrientation    = 274
	tagSamples        = 277
	tagRowsPerStrip   = 278
	tagStripBytes     = 279
	tagPlanar         = 284
	tagPredictor      = 317
	tagTileWidth      = 322
	tagTileHeight     = 323
	tagTileOffsets    = 324
	tagTileBytes      = 325
	tagSampleFormat   = 339
	tagDepth          = 32997
	tagTileDepth      = 32998
	// tagMetaMorphPlanes has a value for each plane of a stack.
	tagMetaMorphPlanes = 33629
)

// The values of some tags, and the types of fields.
const (
	uncompressed        = 1
	fieldShort          = 3
	fieldLong           = 4
	photometricInverted = 0
	photometricGrey     = 1
	photometricColour   = 2
	photometricMask     = 4
	photometricYCbCr    = 6
)

// tiffFieldBytes gives the size of each type of field that holds text, unsigned integers or fractions.
var tiffFieldBytes = map[uint64]int64{1: 1, 2: 1, fieldShort: 2, fieldLong: 4, 5: 8, 16: 8}

// tiffFile reads the directories of a TIFF or BigTIFF file.
type tiffFile struct {
	src       *format.Source
	bigEndian bool
	// word is the size of an offset: 4, or 8 in BigTIFF.
	word int64
	// budget is what is left of the bytes that all directories together may take.
	budget int64
	// err is the first failure. Reads after it give nothing.
	err error
}

// tiffField locates the values of a tag.
type tiffField struct{ at, count, size int64 }

type tiffDirectory map[uint64]tiffField

func openTIFF(src *format.Source) ([]format.Entry, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	f := &tiffFile{src: src, bigEndian: src.Head[0] == 'M', word: 4, budget: 4 * src.Size}
	if f.number(2, 2) == '+' {
		f.word = 8
	}
	s, err := f.stack()
	if err != nil {
		return nil, err
	}
	load := func() (*array.Array, error) { return s.load(src) }
	return []format.Entry{{Type: s.pages[0].typeName(), Shape: s.shape(), Complex: s.pages[0].isComplex, Load: load}}, nil
}

// directory reads the directory at an offset, and returns the offset of the next.
func (f *tiffFile) directory(at int64) (d tiffDirectory, next int64) {
	head, entryBytes := int64(2), 4+2*f.word
	if f.word == 8 {
		head = 8
	}
	entries := f.bytes(at+head, f.number(at, head)*entryBytes)
	d = tiffDirectory{}
	for at += head; int64(len(entries)) >= entryBytes; at, entries = at+entryBytes, entries[entryBytes:] {
		field := tiffField{at + 4 + f.word, f.decode(entries[4:][:f.word]), tiffFieldBytes[uint64(f.decode(entries[2:4]))]}
		if field.count*field.size > f.word {
			field.at = f.decode(entries[4+f.word:][:f.word])
		}
		if field.size > 0 {
			d[uint64(f.decode(entries[:2]))] = field
		}
	}
	return d, f.number(at, f.word)
}

// bytes reads part of the file. The budget ends a chain of directories that
// loops, or that shares one large table among many pages.
func (f *tiffFile) bytes(at, n int64) []byte {
	f.budget -= n
	switch {
	case f.err != nil || n == 0:
		return nil
	case at+n > f.src.Size:
		f.err = errors.New("a directory points past the end of the file; it is cut short or damaged")
		return nil
	case f.budget < 0:
		f.err = errors.New("its directories overlap or form a loop; it is damaged")
		return nil
	}
	b := make([]byte, n)
	_, f.err = f.src.ReadAt(b, at)
	return b
}

// decode returns an unsigned integer, capped so that sums and small multiples of it cannot overflow.
func (f *tiffFile) decode(b []byte) int64 {
	var wide [8]byte
	if f.bigEndian {
		copy(wide[8-len(b):], b)
		return int64(min(binary.BigEndian.Uint64(wide[:]), 1<<50))
	}
	copy(wide[:], b)
	return int64(min(binary.LittleEndian.Uint64(wide[:]), 1<<50))
}

func (f *tiffFile) number(at, size int64) int64 { return f.decode(f.bytes(at, size)) }

// value returns the first value of a tag, or a default if it has none.
func (f *tiffFile) value(d tiffDirectory, tag uint64, otherwise int) int {
	if field := d[tag]; field.count > 0 {
		return int(f.number(field.at, field.size))
	}
	return otherwise
}

func (f *tiffFile) values(d tiffDirectory, tag uint64) (values []int64) {
	field := d[tag]
	for b := f.bytes(field.at, field.count*field.size); len(b) > 0; b = b[field.size:] {
		values = append(values, f.decode(b[:field.size]))
	}
	return values
}
