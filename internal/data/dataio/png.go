package dataio

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/picture"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

func init() {
	Register(Format{Name: "PNG", Extensions: []string{".png"}, Match: magic("\x89PNG\r\n\x1a\n"), Open: openPNG, Write: writePNG})
	Register(Format{Name: "JPEG", Match: magic("\xff\xd8\xff"), Open: func(*Source) ([]Entry, error) {
		return nil, errors.New("it is a JPEG, whose compression alters the values; save the picture as PNG or TIFF")
	}})
}

const colourNote = "it is in colour, and is read as grey: 0.299 red + 0.587 green + 0.114 blue"

// luma is exact for a grey that is stored as three equal colours.
func luma(red, green, blue float64) float64 { return green + 0.299*(red-green) + 0.114*(blue-green) }

// openPNG gives the camera's counts, from 0 to 255 or to 65535, and ignores transparency.
func openPNG(src *Source) ([]Entry, error) {
	config, err := png.DecodeConfig(src.Stream())
	if err != nil {
		return nil, err
	}
	const depthAt = 24
	shape, depth := []int{config.Height, config.Width}, int(src.Head[depthAt])
	load := func() (*Array, error) {
		if err := promised(shape, count(shape)*float64(depth)/8/deflateExpansion, src.maxBytes()); err != nil {
			return nil, err
		}
		if err := limits.Memory(16*count(shape), "a %s picture", ShapeText(shape)); err != nil {
			return nil, err
		}
		decoded, err := png.Decode(src.Stream())
		if err != nil {
			return nil, err
		}
		values, coloured := greyLevels(decoded)
		if coloured {
			src.notef(colourNote)
		}
		return &Array{Shape: shape, Data: values}, nil
	}
	return []Entry{{Type: fmt.Sprint("uint", max(depth, 8)), Shape: shape, Load: load}}, nil
}

func greyLevels(m image.Image) (values []float64, coloured bool) {
	size := m.Bounds().Size()
	values = make([]float64, size.X*size.Y)
	for i := range values {
		var r, g, b float64
		switch c := m.At(i%size.X, i/size.X).(type) {
		case color.Gray16:
			r, g, b = float64(c.Y), float64(c.Y), float64(c.Y)
		case color.RGBA64:
			r, g, b = float64(c.R), float64(c.G), float64(c.B)
		case color.NRGBA64:
			r, g, b = float64(c.R), float64(c.G), float64(c.B)
		default:
			narrow := color.NRGBAModel.Convert(c).(color.NRGBA)
			r, g, b = float64(narrow.R), float64(narrow.G), float64(narrow.B)
		}
		values[i], coloured = luma(r, g, b), coloured || r != g || g != b
	}
	return values, coloured
}

// writePNG draws a real picture in 16-bit grey, and a complex one as its amplitude and phase.
func writePNG(w io.Writer, a *Array) error {
	if len(a.Shape) != 2 || count(a.Shape) == 0 {
		return fault.Inputf("a PNG file holds one picture, and this array is %s; use .npy, or .tif for a stack", ShapeText(a.Shape))
	}
	values, err := a.Dense()
	if err != nil {
		return err
	}
	if a.Complex {
		values = slices.Clone(values)
		optics.FixPhase(values)
		return png.Encode(w, picture.Figure(picture.Polar("", a.Shape[1], kernel.Complexes(values))))
	}
	return png.Encode(w, picture.Grey(a.Shape[1], values))
}
