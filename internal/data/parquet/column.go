package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// columnReader reads one column's pages, row group after row group.
type columnReader struct {
	leaf
	src    *format.Source
	column *array.Column
	codes  map[string]int32
	// row is the next to fill, and end is where the present row group ends.
	row, end   int
	codec      int32
	dictionary values
	// dictionaryCodes has one more than the code of each text of the dictionary that has been used.
	dictionaryCodes []int32
	unpacked        []byte
}

func readColumn(c *array.Column, src *format.Source, l leaf, groups []rowGroup, rows int) error {
	c.Name, c.Values = array.CleanText(l.name), pages.Make[float64](rows)
	r := &columnReader{leaf: l, src: src, column: c, codes: map[string]int32{}}
	for _, group := range groups {
		r.end += int(group.Rows)
		if err := r.readChunk(group.Columns[l.position].Chunk); err != nil {
			return err
		}
	}
	return nil
}

func (r *columnReader) readChunk(chunk *chunkMetadata) error {
	switch {
	case r.row == r.end:
		return nil
	case chunk == nil:
		return errors.New("it is encrypted; save it without encryption")
	}
	start := chunk.DataOffset
	if chunk.DictionaryOffset > 0 {
		start = min(start, chunk.DictionaryOffset)
	}
	r.codec, r.dictionary = chunk.Codec, values{}
	data, err := readPart(r.src, start, chunk.Size)
	for err == nil && r.row < r.end {
		var h pageHeader
		if data, err = unmarshal(data, &h); err != nil || h.Size < 0 || int(h.Size) > len(data) {
			return errDamaged
		}
		if h.CRC != nil && uint32(*h.CRC) != crc32.ChecksumIEEE(data[:h.Size]) {
			return fmt.Errorf("a page fails its checksum: %w", errDamaged)
		}
		err = cmp.Or(r.src.Options.Context.Err(), r.readPage(&h, data[:h.Size]))
		data = data[h.Size:]
	}
	return err
}

// readPage finds a page's definition levels, which say what is missing, and its values.
func (r *columnReader) readPage(h *pageHeader, data []byte) (err error) {
	var levels []byte
	if v2 := h.DataV2; v2 != nil {
		if v2.RepetitionSize < 0 || v2.LevelBytes < 0 || int(v2.RepetitionSize)+int(v2.LevelBytes) > len(data) {
			return errDamaged
		}
		levels, data = data[v2.RepetitionSize:][:v2.LevelBytes], data[v2.RepetitionSize:][v2.LevelBytes:]
		if len(data) > 0 && (v2.IsCompressed == nil || *v2.IsCompressed) {
			if data, err = r.unpack(data, int(h.UnpackedSize-v2.RepetitionSize-v2.LevelBytes)); err != nil {
				return err
			}
		}
		return r.readRows(int(v2.Values), levels, data, v2.Encoding)
	}
	if data, err = r.unpack(data, int(h.UnpackedSize)); err != nil {
		return err
	}
	switch {
	case h.Dictionary != nil:
		r.dictionary, err = r.decode(data, int(h.Dictionary.Values), encodingPlain)
		r.dictionaryCodes = make([]int32, len(r.dictionary.texts))
		return err
	case h.Data == nil:
		return nil
	case r.present > 0 && h.Data.LevelEncoding != encodingRLE:
		return errEncoding(h.Data.LevelEncoding)
	case r.present > 0:
		if levels, data, err = cutPrefixed(data); err != nil {
			return err
		}
	}
	return r.readRows(int(h.Data.Values), levels, data, h.Data.Encoding)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// unpack returns bytes that last until its next call.
func (r *columnReader) unpack(data []byte, size int) (out []byte, err error) {
	const none, withSnappy, withGzip, withZstd, withLZ4, mostExpansion = 0, 1, 2, 6, 7, 1 << 16
	if r.codec == none {
		return data, nil
	}
	if size < 0 || size/mostExpansion > len(data) {
		return nil, errDamaged
	}
	if err := limits.Memory(float64(size), "a page"); err != nil {
		return nil, err
	}
	r.unpacked = slices.Grow(r.unpacked[:0], size)
	out = r.unpacked[:size:size]
	filled := size
	switch r.codec {
	case withSnappy:
		if filled, err = snappy.DecodedLen(data); err == nil && filled == size {
			_, err = snappy.Decode(out, data)
		}
	case withGzip:
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			_, err = io.ReadFull(unpacked, out)
		}
	case withZstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			out, err = decoder.DecodeAll(data, out[:0])
			filled = len(out)
		}
	case withLZ4:
		filled, err = lz4.UncompressBlock(data, out)
	default:
		return nil, errors.New("it is compressed by Brotli, LZO or Hadoop's LZ4, which are not read; save it with snappy, zstd, gzip or lz4")
	}
	if err != nil || filled != size {
		return nil, errDamaged
	}
	return out, nil
}

// readRows fills the next n rows.
func (r *columnReader) readRows(n int, packedLevels, data []byte, encoding int32) (err error) {
	if n < 0 || n > r.end-r.row {
		return errDamaged
	}
	var levels []uint32
	stored := n
	if r.present > 0 {
		if levels, err = decodeHybrid(packedLevels, n, bits.Len(uint(r.present))); err != nil {
			return err
		}
		for _, level := range levels {
			if int(level) != r.present {
				stored--
			}
		}
	}
	page, indices, err := r.pageValues(data, stored, encoding)
	if err != nil {
		return err
	}
	next := 0
	for i := range n {
		r.column.Values[r.row] = math.NaN()
		if levels == nil || int(levels[i]) == r.present {
			r.setCell(page, indices, next)
			next++
		}
		r.row++
	}
	return nil
}

// pageValues returns n values, or the dictionary and n indices into it.
func (r *columnReader) pageValues(data []byte, n int, encoding int32) (page values, indices []uint32, err error) {
	switch {
	case n == 0:
		return page, nil, nil
	case encoding != encodingOldDictionary && encoding != encodingDictionary:
		page, err = r.decode(data, n, encoding)
		return page, nil, err
	case len(data) == 0:
		return page, nil, errDamaged
	}
	indices, err = decodeHybrid(data[1:], n, int(data[0]))
	if err == nil && int(slices.Max(indices)) >= len(r.dictionary.numbers)+len(r.dictionary.texts) {
		err = errDamaged
	}
	return r.dictionary, indices, err
}

func (r *columnReader) setCell(page values, indices []uint32, i int) {
	if indices != nil {
		i = int(indices[i])
	}
	switch {
	case page.texts == nil:
		r.column.Values[r.row] = page.numbers[i]
	case page.texts[i] == "":
	case indices == nil:
		code := r.code(page.texts[i])
		r.column.Codes[r.row] = code
	default:
		if r.dictionaryCodes[i] == 0 {
			r.dictionaryCodes[i] = 1 + r.code(page.texts[i])
		}
		r.column.Codes[r.row] = r.dictionaryCodes[i] - 1
	}
}

func (r *columnReader) code(text string) int32 {
	c, level := r.column, array.CleanText(text)
	if c.Codes == nil {
		c.Codes = slices.Repeat([]int32{-1}, len(c.Values))
	}
	code, known := r.codes[level]
	if !known {
		code, c.Levels = int32(len(c.Levels)), append(c.Levels, level)
		r.codes[level] = code
	}
	return code
}
