package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lines is a chart of curves and points, with a legend below it.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Series is one curve or cloud of points. A NaN or an infinity leaves a gap.
type Series struct {
	// Name is the legend's entry. A series without one gets none.
	Name  string
	X, Y  []float64
	Style Style
	// Color counts from 1, so that two series can share one. Zero takes the series' own place in the list.
	Color int
}

// Style says how a series is drawn.
type Style int

// The styles.
const (
	Solid  Style = iota // a line
	Marked              // a line with a dot on each point, for measurements
	Dashed              // a broken line, for formulas and bounds
	Dots                // points alone
	Rings               // open circles, which leave dots visible
)

// colors is Okabe and Ito's palette, which colour-blind readers can tell apart.
var colors = []color.Color{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000),
}

// Black is the Color for a line of reference.
const Black = 7

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func (l Lines) draw(c draw.Canvas) {
	var xs, ys [][]float64
	for _, s := range l.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y)
	}
	x, y := l.X.fit(0.03, xs...), l.Y.fit(0.05, ys...)
	p := newPlot(l.Title, l.X.Label, l.Y.Label)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 0xe4}, color.Gray{Y: 0xe4}
	traces := newTraces(l.Series, x.at, y.at)
	p.Add(grid, traces)
	x.apply(&p.X)
	y.apply(&p.Y)
	p.Draw(traces.legend(c))
}

// trace is a series placed in the unit square.
type trace struct {
	Series
	x, y func(float64) float64
}

type traces []trace

func newTraces(series []Series, x, y func(float64) float64) traces {
	all := make(traces, len(series))
	for i, s := range series {
		if s.Color <= 0 {
			s.Color = i + 1
		}
		all[i] = trace{s, x, y}
	}
	return all
}

// Plot implements plot.Plotter.
func (all traces) Plot(c draw.Canvas, _ *plot.Plot) {
	// A position far outside the frame would overflow in the clipping.
	near := func(v float64) float64 { return min(max(v, -1e4), 1e4) }
	for _, t := range all {
		var run []vg.Point
		for i := range min(len(t.X), len(t.Y)) {
			x, y := t.x(t.X[i]), t.y(t.Y[i])
			if math.IsNaN(x) || math.IsNaN(y) {
				t.stroke(c, run)
				run = nil
				continue
			}
			run = append(run, vg.Point{X: c.X(near(x)), Y: c.Y(near(y))})
		}
		t.stroke(c, run)
	}
}

// stroke draws one unbroken run of points.
func (t trace) stroke(c draw.Canvas, run []vg.Point) {
	paint := colors[(t.Color-1)%len(colors)]
	if t.Style != Dots && t.Style != Rings {
		line := draw.LineStyle{Color: paint, Width: 1.4}
		if t.Style == Dashed {
			line.Dashes = []vg.Length{5, 3}
		}
		c.StrokeLines(line, c.ClipLinesXY(run)...)
	}
	if t.Style != Solid && t.Style != Dashed || len(run) == 1 {
		dot := draw.GlyphStyle{Color: paint, Radius: 2.2, Shape: draw.CircleGlyph{}}
		if len(run) > 150 {
			dot.Radius = 1.1
		}
		if t.Style == Rings {
			dot.Radius, dot.Shape = dot.Radius+1.3, draw.RingGlyph{}
		}
		for _, point := range run {
			c.DrawGlyph(dot, point)
		}
	}
}

// legend draws the names in rows along the bottom of c, where they hide no
// data, and returns the rest of c.
func (all traces) legend(c draw.Canvas) draw.Canvas {
	const sample, gap, rowHeight vg.Length = 16, 4, 12
	style := text.Style{Color: ink, Font: sans, YAlign: text.YCenter, Handler: plot.DefaultTextHandler}
	var named traces
	var places []vg.Point // from the legend's top left corner
	var next vg.Point
	for _, t := range all {
		if t.Name == "" {
			continue
		}
		width := sample + gap + style.Width(printable(t.Name))
		if next.X > 0 && next.X+width > c.Size().X {
			next = vg.Point{Y: next.Y - rowHeight}
		}
		named, places = append(named, t), append(places, next)
		next.X += width + 3*gap
	}
	if len(named) == 0 {
		return c
	}
	for i, t := range named {
		at := c.Min.Add(places[i]).Add(vg.Point{X: gap, Y: rowHeight/2 - next.Y})
		mark := []vg.Point{at, at.Add(vg.Point{X: sample - gap})}
		if t.Style == Dots || t.Style == Rings {
			mark = []vg.Point{at.Add(vg.Point{X: sample / 2})}
		}
		t.stroke(c, mark)
		c.FillText(style, at.Add(vg.Point{X: sample + 1}), printable(t.Name))
	}
	return draw.Crop(c, 0, 0, rowHeight-next.Y+gap, 0)
}
