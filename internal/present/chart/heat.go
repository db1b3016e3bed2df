package chart

import (
	"image"
	"image/color"
	"math"
	"sort"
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

func (h Heat) draw(c canvas, region rect) {
	shades := h.Scale.fit(0, h.Values)
	f := frame{h.Title, ruler{h.XLabel, gridAxis(h.X).ticks()}, ruler{h.YLabel, gridAxis(h.Y).ticks()}}
	curves := newTraces(h.Curves, gridAxis(h.X).at, gridAxis(h.Y).at)
	data := colorBar(c, f.inner(curves.legend(c, region)), shades, h.Scale.Label)
	cells{len(h.X), len(h.Y), func(i, j int) float64 { return shades.at(h.Values[j*len(h.X)+i]) }}.draw(c, data)
	curves.draw(c, data)
	f.draw(c, data)
}

func (m Picture) draw(c canvas, region rect) {
	shades, f := m.Scale.fit(0, m.Values), frame{title: m.Title}
	data := colorBar(c, f.inner(region).inset(0, space), shades, m.Scale.Label)
	rows, cols := float64(max(m.Rows, 1)), float64(max(m.Cols, 1))
	side := min(data.width()/cols, data.height()/rows)
	// A very thin matrix is stretched until it can be seen.
	data = data.inset((data.width()-max(side*cols, data.width()/8))/2, (data.height()-max(side*rows, data.height()/8))/2)
	cells{m.Cols, m.Rows, func(i, j int) float64 { return shades.at(m.Values[(m.Rows-1-j)*m.Cols+i]) }}.draw(c, data)
	f.draw(c, data)
}

// colorBar draws the scale at the right of the data's rectangle, and returns the rest of that.
func colorBar(c canvas, data rect, shades scale, label string) rect {
	const gap, width, steps = 10, 10, 256
	f, bar := frame{y: ruler{label, shades.ticks()}}, data
	bar.left = bar.right - width
	cells{1, steps, func(_, j int) float64 { return float64(j) / (steps - 1) }}.draw(c, bar)
	f.draw(c, bar)
	data.right -= f.inner(data).left - data.left + width + gap
	return data
}

// cells fills the frame with shades in [0, 1]; row 0 is at the bottom.
type cells struct {
	cols, rows int
	shade      func(i, j int) float64
}

// draw makes one bitmap of a fixed size, which
// keeps the cells' edges sharp and a large grid's file small.
func (g cells) draw(c canvas, r rect) {
	if g.cols == 0 || g.rows == 0 {
		return
	}
	width, height := max(inPixels(r).Dx(), 1), max(inPixels(r).Dy(), 1)
	bitmap := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			bitmap.SetNRGBA(x, height-1-y, viridis(g.shade(x*g.cols/width, y*g.rows/height)))
		}
	}
	c.picture(r, bitmap)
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

func (g gridAxis) ticks() (ticks []tick) {
	const mostTicks = 8
	for i := 0; i < len(g); i += (len(g) + mostTicks - 1) / mostTicks {
		ticks = append(ticks, tick{(float64(i) + 0.5) / float64(len(g)), number(g[i], 3)})
	}
	return ticks
}
