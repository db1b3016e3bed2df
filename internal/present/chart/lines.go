package chart

import (
	"image/color"
	"math"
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
var colors = []color.NRGBA{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000),
}

// Black is the Color for a line of reference.
const Black = 7

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func (l Lines) draw(c canvas, region rect) {
	var xs, ys [][]float64
	for _, s := range l.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y)
	}
	x, y := l.X.fit(0.03, xs...), l.Y.fit(0.05, ys...)
	f := frame{l.Title, ruler{l.X.Label, x.ticks()}, ruler{l.Y.Label, y.ticks()}}
	traces := newTraces(l.Series, x.at, y.at)
	data := f.inner(traces.legend(c, region))
	f.drawGrid(c, data)
	traces.draw(c, data)
	f.draw(c, data)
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

func (all traces) draw(c canvas, data rect) {
	// A position far outside the frame would overflow in the clipping.
	near := func(v float64) float64 { return min(max(v, -1e4), 1e4) }
	for _, t := range all {
		var run []point
		for i := range min(len(t.X), len(t.Y)) {
			x, y := t.x(t.X[i]), t.y(t.Y[i])
			if math.IsNaN(x) || math.IsNaN(y) {
				t.stroke(c, data, run)
				run = nil
				continue
			}
			run = append(run, point{near(x), near(y)})
		}
		t.stroke(c, data, run)
	}
}

// stroke draws one unbroken run of points of the unit square.
func (t trace) stroke(c canvas, data rect, run []point) {
	paint := colors[(t.Color-1)%len(colors)]
	placed := func(points []point) (on []point) {
		const rounding = 1e-9
		for _, p := range points {
			if min(p.x, p.y, 1-p.x, 1-p.y) > -rounding {
				on = append(on, data.at(p))
			}
		}
		return on
	}
	if t.Style != Dots && t.Style != Rings {
		for _, piece := range clip(run) {
			c.line(pen{paint, 1.4, t.Style == Dashed}, placed(piece)...)
		}
	}
	if t.Style != Solid && t.Style != Dashed || len(run) == 1 {
		dot, radius := pen{paint: paint}, 2.2
		if len(run) > 150 {
			radius = 1.1
		}
		if t.Style == Rings {
			dot.width, radius = 0.5, radius+1.3
		}
		c.dots(dot, radius, placed(run))
	}
}

// legend draws the names in rows along the bottom of a region, where they hide no
// data, and returns the rest of it.
func (all traces) legend(c canvas, region rect) rect {
	const sample, gap, rowHeight = 16, 4, 12
	var named traces
	var places []point // from the legend's top left corner
	var next point
	for _, t := range all {
		if t.Name == "" {
			continue
		}
		width := sample + gap + textWidth(printable(t.Name), tickSize)
		if next.x > 0 && next.x+width > region.width() {
			next = point{y: next.y + rowHeight}
		}
		named, places = append(named, t), append(places, next)
		next.x += width + 3*gap
	}
	if len(named) == 0 {
		return region
	}
	top := region.bottom - next.y - rowHeight
	for i, t := range named {
		left, middle := region.left+gap+places[i].x, top+places[i].y+rowHeight/2
		mark := []point{{0, 0}, {1, 0}}
		if t.Style == Dots || t.Style == Rings {
			mark = []point{{0.5, 0}}
		}
		t.stroke(c, rect{left, middle, left + sample - gap, middle}, mark)
		c.write(label{text: printable(t.Name), size: tickSize}, point{left + sample + 1, middle})
	}
	// However many names there are, the data keep some room.
	region.bottom = max(top-gap, region.top+region.height()/3)
	return region
}
