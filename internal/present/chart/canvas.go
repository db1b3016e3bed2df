package chart

import (
	"image"
	"image/color"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// point is measured in points, from the top left corner.
type point struct{ x, y float64 }

type rect struct{ left, top, right, bottom float64 }

func (r rect) width() float64  { return r.right - r.left }
func (r rect) height() float64 { return r.bottom - r.top }

func (r rect) inset(x, y float64) rect { return rect{r.left + x, r.top + y, r.right - x, r.bottom - y} }

// at places a point of the unit square, whose y goes up.
func (r rect) at(p point) point { return point{r.left + p.x*r.width(), r.bottom - p.y*r.height()} }

type pen struct {
	paint  color.NRGBA
	width  float64
	dashed bool
}

const dashLength, dashGap = 5, 3

// label is a line of text.
type label struct {
	text string
	size float64
	// anchor is the fraction of the text that lies before its point.
	anchor float64
	// upward turns the text to read from the bottom.
	upward bool
}

// canvas is an SVG or a PNG figure.
type canvas interface {
	line(p pen, points ...point)
	// dots draws discs, or rings if the pen has a width.
	dots(p pen, radius float64, centres []point)
	// write centres the text's height on a point.
	write(l label, at point)
	picture(r rect, m image.Image)
	encode() ([]byte, error)
}

// baseline is how far the foot of the letters lies below their middle, for a size of 1.
const baseline = 0.35

// typeface cannot fail to parse, since it is compiled in. It is a little wider
// than the Arial that an SVG figure asks for, so its widths leave room for both.
var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(goregular.TTF)
	return parsed
})

func faceOf(size float64) font.Face {
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: size, DPI: 72})
	return face
}

func textWidth(text string, size float64) float64 {
	return float64(font.MeasureString(faceOf(size), text)) / 64
}
