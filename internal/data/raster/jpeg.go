package raster

import (
	"image/jpeg"

	"github.com/anchored/anchored/internal/data/format"
)

// JPEG gives the brightness as it is stored. A tag that tells viewers to turn the picture is not applied.
var JPEG = format.Format{Name: "JPEG", Match: format.Magic("\xff\xd8\xff"), Open: openJPEG}

func openJPEG(src *format.Source) ([]format.Entry, error) {
	config, err := jpeg.DecodeConfig(src.Stream())
	if err != nil {
		return nil, err
	}
	// A block of 8 x 8 pixels takes at least one bit.
	const pixelsToAByte = 8 * 64
	return entry(src, config, 8, float64(config.Height)*float64(config.Width)/pixelsToAByte, jpeg.Decode), nil
}
