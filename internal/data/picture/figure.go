package picture

import (
	"image"
	"image/draw"
	"math"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Sizes in pixels.
const (
	// leastSide is the size up to which a small image is magnified, by a whole factor.
	leastSide = 256
	// leastThickness is that up to which a thin image is stretched.
	leastThickness = 128
	textSize       = 14
	titleHeight    = 26
	gap            = 10
	barWidth       = 12
	labelWidth     = 72
)

// Figure lays out rows of panels. All have the size of the first, and each has
// its title above it and its scale on the right.
func Figure(rows ...[]Panel) *image.RGBA {
	first := rows[0][0]
	size := image.Pt(first.Cols, len(first.Values)/first.Cols)
	size = size.Mul((leastSide-1)/max(size.X, size.Y) + 1)
	size.X *= (leastThickness + size.X - 1) / size.X
	size.Y *= (leastThickness + size.Y - 1) / size.Y
	cell := size.Add(image.Pt(2*gap+barWidth+labelWidth, titleHeight+gap))

	c := newCanvas(image.Pt(len(rows[0])*cell.X, len(rows)*cell.Y))
	for r, row := range rows {
		for i := range row {
			corner := image.Pt(i*cell.X+gap, r*cell.Y+titleHeight)
			c.panel(&row[i], image.Rectangle{Min: corner, Max: corner.Add(size)})
		}
	}
	return c.RGBA
}

type canvas struct {
	*image.RGBA
	face font.Face
}

func newCanvas(size image.Point) canvas {
	// Neither call can fail, since the font is compiled in.
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: textSize, DPI: 72, Hinting: font.HintingFull})
	c := canvas{image.NewRGBA(image.Rectangle{Max: size}), face}
	draw.Draw(c.RGBA, c.Rect, image.White, image.Point{}, draw.Src)
	return c
}

func (c canvas) text(s string, x, baseline int) {
	(&font.Drawer{Dst: c.RGBA, Src: image.Black, Face: c.face, Dot: fixed.P(x, baseline)}).DrawString(s)
}

func (c canvas) panel(p *Panel, box image.Rectangle) {
	rows := len(p.Values) / p.Cols
	bar := box.Max.X + gap
	for y := range box.Dy() {
		line := p.Values[y*rows/box.Dy()*p.Cols:]
		for x := range box.Dx() {
			c.SetRGBA(box.Min.X+x, box.Min.Y+y, p.colour(line[x*p.Cols/box.Dx()]))
		}
		shade := p.colour(p.High + (p.Low-p.High)*float64(y)/float64(box.Dy()-1))
		draw.Draw(c.RGBA, image.Rect(bar, box.Min.Y+y, bar+barWidth, box.Min.Y+y+1), image.NewUniform(shade), image.Point{}, draw.Src)
	}
	c.text(p.Title, box.Min.X, box.Min.Y-textSize/2)
	c.scaleBar(p, box)
	labels := [...]string{"π rad", "0", "−π"}
	for i := range labels {
		if !p.Cyclic {
			labels[i] = strconv.FormatFloat(p.High+(p.Low-p.High)*float64(i)/2, 'g', 3, 64)
		}
		const capHeight = textSize * 3 / 4
		c.text(labels[i], bar+barWidth+gap/2, box.Min.Y+capHeight+(box.Dy()-capHeight)*i/2)
	}
}

// scaleBar draws on a white ground in the lower left corner of the box.
func (c canvas) scaleBar(p *Panel, box image.Rectangle) {
	const thickness, inset = 4, 5
	length := int(math.Round(p.Bar.Length * float64(box.Dx()) / float64(p.Cols)))
	if length == 0 {
		return
	}
	width := max(length, font.MeasureString(c.face, p.Bar.Label).Ceil())
	left, bottom := box.Min.X+inset, box.Max.Y-inset
	draw.Draw(c.RGBA, image.Rect(box.Min.X, bottom-thickness-textSize-2*inset, left+width+inset, box.Max.Y), image.White, image.Point{}, draw.Src)
	draw.Draw(c.RGBA, image.Rect(left, bottom-thickness, left+length, bottom), image.Black, image.Point{}, draw.Src)
	c.text(p.Bar.Label, left, bottom-thickness-inset)
}
