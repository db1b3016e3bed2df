package chart

import (
	"image"
	"image/color"
	"math"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a map of one value over a grid. Its cells have equal size however
// the grid is spaced, and the curves follow that spacing.
type Heat struct {
	Title          string
	XLabel, YLabel string
	// X and Y are the grid's values, in increasing order.
	X, Y []float64
	// Values holds the cell (X[i], Y[j]) at j*len(X) + i. A NaN is grey.
	Values []float64
	// Scale describes the colour bar.
	Scale  Axis
	Curves []Series
}

// Picture shows a matrix with square entries and its first row on top.
type Picture struct {
	Title      string
	Rows, Cols int
	// Values holds the matrix by rows.
	Values []float64
	Scale  Axis
}

func (h Heat) draw(c draw.Canvas) {
	shades := h.Scale.fit(0, h.Values)
	p := newPlot(h.Title, h.XLabel, h.YLabel)
	curves := newTraces(h.Curves, gridAxis(h.X).at, gridAxis(h.Y).at)
	p.Add(cells{len(h.X), len(h.Y), func(i, j int) float64 { return shades.at(h.Values[j*len(h.X)+i]) }}, curves)
	gridAxis(h.X).apply(&p.X)
	gridAxis(h.Y).apply(&p.Y)
	p.Draw(colorBar(curves.legend(c), p, shades, h.Scale.Label))
}

func (m Picture) draw(c draw.Canvas) {
	shades := m.Scale.fit(0, m.Values)
	p := newPlot(m.Title, "", "")
	p.HideAxes()
	c = colorBar(c, p, shades, m.Scale.Label)
	room := p.DataCanvas(c).Size()
	side := min(room.X/vg.Length(m.Cols), room.Y/vg.Length(m.Rows))
	// A very thin matrix is stretched until it can be seen.
	spareX := room.X - max(side*vg.Length(m.Cols), room.X/8)
	spareY := room.Y - max(side*vg.Length(m.Rows), room.Y/8)
	p.Add(cells{m.Cols, m.Rows, func(i, j int) float64 { return shades.at(m.Values[(m.Rows-1-j)*m.Cols+i]) }})
	p.Draw(draw.Crop(c, spareX/2, -spareX/2, spareY/2, -spareY/2))
}

// colorBar draws the scale at the right of c, level with the data of p, and returns the rest of c.
func colorBar(c draw.Canvas, p *plot.Plot, shades scale, label string) draw.Canvas {
	const gap, steps = 10, 256
	bar := newPlot("", "", label)
	bar.HideX()
	bar.Add(cells{1, steps, func(_, j int) float64 { return float64(j) / (steps - 1) }})
	shades.apply(&bar.Y)
	width := c.Size().X - bar.DataCanvas(c).Size().X + 10
	data := p.DataCanvas(c)
	bar.Draw(draw.Crop(c, c.Size().X-width, 0, data.Min.Y-c.Min.Y, data.Max.Y-c.Max.Y))
	return draw.Crop(c, 0, -width-gap, 0, 0)
}

// cells fills the frame with shades in [0, 1]; row 0 is at the bottom.
type cells struct {
	cols, rows int
	shade      func(i, j int) float64
}

// Plot implements plot.Plotter. It draws one bitmap of a fixed size, which
// keeps the cells' edges sharp and a large grid's file small.
func (g cells) Plot(c draw.Canvas, _ *plot.Plot) {
	if g.cols == 0 || g.rows == 0 {
		return
	}
	width, height := max(int(2*c.Size().X), 1), max(int(2*c.Size().Y), 1)
	bitmap := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			bitmap.SetNRGBA(x, height-1-y, viridis(g.shade(x*g.cols/width, y*g.rows/height)))
		}
	}
	c.DrawImage(c.Rectangle, bitmap)
}

// viridis interpolates five colours of the map by van der Walt and Smith (CC0).
func viridis(t float64) color.NRGBA {
	if math.IsNaN(t) {
		return color.NRGBA{R: 0xd0, G: 0xd0, B: 0xd0, A: 0xff}
	}
	stops := [...][3]float64{{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}
	t = min(max(t, 0), 1) * float64(len(stops)-1)
	k := min(int(t), len(stops)-2)
	mix := func(channel int) uint8 {
		return uint8(stops[k][channel] + (t-float64(k))*(stops[k+1][channel]-stops[k][channel]))
	}
	return color.NRGBA{R: mix(0), G: mix(1), B: mix(2), A: 0xff}
}

// gridAxis puts each of its values in the middle of one of equal cells.
type gridAxis []float64

func (g gridAxis) at(v float64) float64 {
	switch {
	case len(g) == 0 || !finite(v):
		return math.NaN()
	case len(g) == 1:
		return 0.5 + (v-g[0])/max(math.Abs(g[0]), 1e-300)
	}
	k := min(max(sort.SearchFloat64s(g, v), 1), len(g)-1)
	return (float64(k) - 0.5 + (v-g[k-1])/(g[k]-g[k-1])) / float64(len(g))
}

func (g gridAxis) apply(a *plot.Axis) {
	const mostTicks = 8
	var ticks plot.ConstantTicks
	for i := 0; i < len(g); i += (len(g) + mostTicks - 1) / mostTicks {
		ticks = append(ticks, plot.Tick{Value: (float64(i) + 0.5) / float64(len(g)), Label: number(g[i], 3)})
	}
	a.Min, a.Max, a.Tick.Marker = 0, 1, ticks
}
