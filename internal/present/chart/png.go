package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// pixels is how many there are to a point: 144 to an inch.
const pixels = 2

type pngCanvas struct {
	*image.RGBA
	rasterizer vector.Rasterizer
}

func newPNG(width, height float64) *pngCanvas {
	c := &pngCanvas{RGBA: image.NewRGBA(inPixels(rect{0, 0, width, height}))}
	draw.Draw(c.RGBA, c.Rect, image.White, image.Point{}, draw.Src)
	return c
}

func inPixels(r rect) image.Rectangle {
	whole := func(v float64) int { return int(math.Round(pixels * v)) }
	return image.Rect(whole(r.left), whole(r.top), whole(r.right), whole(r.bottom))
}

// fill paints polygons that lie within reach of some points. Those that turn
// one way add to the shape, and those that turn the other cut holes in it.
func (c *pngCanvas) fill(paint color.NRGBA, near []point, reach float64, polygons [][]point) {
	var bounds image.Rectangle
	for _, p := range near {
		bounds = bounds.Union(inPixels(rect{p.x, p.y, p.x, p.y}.inset(-reach-1, -reach-1)))
	}
	if bounds = bounds.Intersect(c.Rect); bounds.Empty() {
		return
	}
	place := func(p point) (x, y float32) {
		return float32(pixels*p.x) - float32(bounds.Min.X), float32(pixels*p.y) - float32(bounds.Min.Y)
	}
	c.rasterizer.Reset(bounds.Dx(), bounds.Dy())
	for _, polygon := range polygons {
		c.rasterizer.MoveTo(place(polygon[len(polygon)-1]))
		for _, p := range polygon {
			c.rasterizer.LineTo(place(p))
		}
	}
	c.rasterizer.Draw(c.RGBA, bounds, image.NewUniform(paint), image.Point{})
}

// circle turns one way or, with a negative turn, the other.
func circle(centre point, radius, turn float64) []point {
	corners := make([]point, 20)
	for i := range corners {
		sin, cos := math.Sincos(turn * 2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = point{centre.x + radius*cos, centre.y + radius*sin}
	}
	return corners
}

func between(a, b point, t float64) point { return point{a.x + t*(b.x-a.x), a.y + t*(b.y-a.y)} }

// line paints each segment by itself, since edges that overlap in one shape would darken each other.
func (c *pngCanvas) line(p pen, points ...point) {
	along := 0.0
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		length := math.Hypot(b.x-a.x, b.y-a.y)
		if length == 0 {
			continue
		}
		dx, dy := (b.y-a.y)/length*p.width/2, (a.x-b.x)/length*p.width/2
		var strips [][]point
		// A dash may have begun on the segment before.
		start, drawn, period := 0.0, length, length
		if p.dashed {
			start, drawn, period = -math.Mod(along, dashLength+dashGap), dashLength, dashLength+dashGap
		} else if i > 1 {
			strips = append(strips, circle(a, p.width/2, 1))
		}
		for ; start < length; start += period {
			from, to := between(a, b, max(start, 0)/length), between(a, b, min(max(start+drawn, 0), length)/length)
			strips = append(strips, []point{{from.x + dx, from.y + dy}, {to.x + dx, to.y + dy}, {to.x - dx, to.y - dy}, {from.x - dx, from.y - dy}})
		}
		c.fill(p.paint, []point{a, b}, p.width, strips)
		along += length
	}
}

func (c *pngCanvas) dots(p pen, radius float64, centres []point) {
	for _, at := range centres {
		shape := [][]point{circle(at, radius+p.width/2, 1)}
		if p.width > 0 {
			shape = append(shape, circle(at, radius-p.width/2, -1))
		}
		c.fill(p.paint, []point{at}, radius+p.width, shape)
	}
}

func (c *pngCanvas) write(l label, at point) {
	size := pixels * l.size
	width := textWidth(l.text, size)
	// The text is drawn about the origin, and then moved and turned.
	letters := image.NewRGBA(image.Rect(0, 0, int(width)+2, int(2*size)))
	(&font.Drawer{Dst: letters, Src: image.Black, Face: faceOf(size), Dot: fixed.P(0, int((1+baseline)*size))}).DrawString(l.text)
	x, y, before := math.Round(pixels*at.x), math.Round(pixels*at.y), math.Round(l.anchor*width)
	move := f64.Aff3{1, 0, x - before, 0, 1, y - size}
	if l.upward {
		move = f64.Aff3{0, 1, x - size, -1, 0, y + before}
	}
	draw.NearestNeighbor.Transform(c.RGBA, move, letters, letters.Rect, draw.Over, nil)
}

func (c *pngCanvas) picture(r rect, m image.Image) {
	draw.NearestNeighbor.Scale(c.RGBA, inPixels(r), m, m.Bounds(), draw.Src, nil)
}

func (c *pngCanvas) encode() ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, c.RGBA)
	return out.Bytes(), err
}
