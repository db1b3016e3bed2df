package raster

import (
	"image/png"
	"io"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/picture"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// PNG gives counts from 0 to 255, or to 65535.
var PNG = format.Format{Name: "PNG", Extensions: []string{".png"}, Match: format.Magic("\x89PNG\r\n\x1a\n"), Open: openPNG, Write: writePNG}

func openPNG(src *format.Source) ([]format.Entry, error) {
	config, err := png.DecodeConfig(src.Stream())
	if err != nil {
		return nil, err
	}
	const depthAt = 24
	depth := int(src.Head[depthAt])
	packed := float64(config.Height) * float64(config.Width) * float64(depth) / 8 / format.DeflateExpansion
	return entry(src, config, depth, packed, png.Decode), nil
}

// writePNG draws a real picture in 16-bit grey, and a complex one as its amplitude and phase.
func writePNG(w io.Writer, a *array.Array) error {
	if len(a.Shape) != 2 || array.Count(a.Shape) == 0 {
		return fault.Inputf("a PNG file holds one picture, and this array is %s; use .npy, or .tif for a stack", array.ShapeText(a.Shape))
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
