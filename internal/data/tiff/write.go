package tiff

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/array"
)

// writeTIFF writes a picture, or a stack with a page for each first index. Real
// values become float32, which viewers open, and complex ones complex128.
func writeTIFF(w io.Writer, a *array.Array) error {
	if len(a.Shape) < 2 || len(a.Shape) > 3 || array.Count(a.Shape) == 0 {
		return fault.Inputf("a TIFF file holds a picture or a stack of them, and this array is %s; use .npy", array.ShapeText(a.Shape))
	}
	values, err := a.Dense()
	if err != nil {
		return err
	}
	height, width := a.Shape[len(a.Shape)-2], a.Shape[len(a.Shape)-1]
	bytes, sampleFormat := 4, 3
	if a.Complex {
		bytes, sampleFormat = 16, 6
	}
	const header, directory = 8, 2 + 10*12 + 4 + 2 // padded to a multiple of 8
	pageBytes, pages := height*width*bytes, len(values)/(height*width*a.Width())
	if float64(pages)*float64(directory+pageBytes) > math.MaxUint32-header {
		return fault.Inputf("a %s array would make a TIFF file of over 4 GB; use .npy", array.ShapeText(a.Shape))
	}
	order := binary.LittleEndian
	out, at := order.AppendUint32([]byte("II*\x00"), header), header
	for page := range slices.Chunk(values, len(values)/pages) {
		out = appendTIFFDirectory(out, [][3]int{
			{tagWidth, fieldLong, width}, {tagHeight, fieldLong, height}, {tagBitsPerSample, fieldShort, 8 * bytes},
			{tagCompression, fieldShort, uncompressed}, {tagPhotometric, fieldShort, photometricGrey},
			{tagStripOffsets, fieldLong, at + directory}, {tagSamples, fieldShort, 1}, {tagRowsPerStrip, fieldLong, height},
			{tagStripBytes, fieldLong, pageBytes}, {tagSampleFormat, fieldShort, sampleFormat},
		})
		if at += directory + pageBytes; at == header+pages*(directory+pageBytes) {
			at = 0
		}
		out = append(order.AppendUint32(out, uint32(at)), 0, 0)
		for _, v := range page {
			if a.Complex {
				out = order.AppendUint64(out, math.Float64bits(v))
			} else {
				out = order.AppendUint32(out, math.Float32bits(float32(v)))
			}
		}
		if _, err := w.Write(out); err != nil {
			return err
		}
		out = out[:0]
	}
	return nil
}

// appendTIFFDirectory appends fields that each have a tag, a type and one value.
func appendTIFFDirectory(out []byte, fields [][3]int) []byte {
	order := binary.LittleEndian
	out = order.AppendUint16(out, uint16(len(fields)))
	for _, field := range fields {
		out = order.AppendUint16(order.AppendUint16(out, uint16(field[0])), uint16(field[1]))
		out = order.AppendUint32(order.AppendUint32(out, 1), uint32(field[2]))
	}
	return out
}
