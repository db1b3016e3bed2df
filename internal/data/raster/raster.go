// Package raster reads PNG and JPEG pictures as the camera's counts, and writes PNG.
package raster

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// entry describes a picture whose file cannot be shorter than leastBytes.
func entry(src *format.Source, config image.Config, depth int, leastBytes float64, decode func(io.Reader) (image.Image, error)) []format.Entry {
	shape := []int{config.Height, config.Width}
	load := func() (*array.Array, error) {
		if err := format.Promised(shape, leastBytes, src.MaxBytes()); err != nil {
			return nil, err
		}
		if err := limits.Memory(24*array.Count(shape), "a %s picture", array.ShapeText(shape)); err != nil {
			return nil, err
		}
		decoded, err := decode(src.Stream())
		if err != nil {
			return nil, err
		}
		values, coloured := greyLevels(decoded, depth)
		if coloured {
			src.Notef(format.ColourNote)
		}
		return &array.Array{Shape: shape, Data: values}, nil
	}
	return []format.Entry{{Type: fmt.Sprint("uint", max(depth, 8)), Shape: shape, Load: load}}
}

// greyLevels ignores transparency. A palette is only a way to show the counts, which are its indices.
func greyLevels(m image.Image, depth int) (values []float64, coloured bool) {
	size := m.Bounds().Size()
	values = make([]float64, size.X*size.Y)
	fromBytes := func(pixels []byte, stride int, scale byte) {
		for y := range size.Y {
			for x, v := range pixels[y*stride:][:size.X] {
				values[y*size.X+x] = float64(v / scale)
			}
		}
	}
	switch m := m.(type) {
	case *image.Paletted:
		fromBytes(m.Pix, m.Stride, 1)
		return values, false
	case *image.Gray:
		// The decoder stretches fewer than eight bits to 255.
		fromBytes(m.Pix, m.Stride, byte(255/(1<<min(depth, 8)-1)))
		return values, false
	case *image.YCbCr:
		fromBytes(m.Y, m.YStride, 1)
		const neutral = 128
		return values, bytes.Count(m.Cb, []byte{neutral}) < len(m.Cb) || bytes.Count(m.Cr, []byte{neutral}) < len(m.Cr)
	}
	for i := range values {
		r, g, b := channels(m.At(i%size.X, i/size.X))
		values[i], coloured = format.Luma(r, g, b), coloured || r != g || g != b
		if depth < 8 {
			values[i] /= float64(255 / (int(1)<<depth - 1))
		}
	}
	return values, coloured
}

func channels(c color.Color) (red, green, blue float64) {
	switch c := c.(type) {
	case color.Gray16:
		return float64(c.Y), float64(c.Y), float64(c.Y)
	case color.RGBA64:
		return float64(c.R), float64(c.G), float64(c.B)
	case color.NRGBA64:
		return float64(c.R), float64(c.G), float64(c.B)
	}
	narrow := color.NRGBAModel.Convert(c).(color.NRGBA)
	return float64(narrow.R), float64(narrow.G), float64(narrow.B)
}
