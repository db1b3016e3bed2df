package chart

// The sizes of text, and of what lies around it.
const (
	titleSize, labelSize, tickSize = 11, 10, 9
	tickLength, space              = 4, 3
)

var (
	inkPen  = pen{paint: rgb(0x303030), width: 0.5}
	gridPen = pen{paint: rgb(0xe4e4e4), width: 0.5}
)

// tick is a labelled place on the unit interval.
type tick struct {
	at    float64
	label string
}

// ruler is an axis as it is drawn. One without ticks takes no room.
type ruler struct {
	label string
	ticks []tick
}

// frame is a title and axes around the unit square of the data.
type frame struct {
	title string
	x, y  ruler
}

// lineRoom is the room that a line of text takes.
func lineRoom(text string, size float64) float64 {
	if text == "" {
		return 0
	}
	return size + 2*space
}

// tickRoom is the width of upright ticks with their labels.
func (r ruler) tickRoom() (room float64) {
	for _, t := range r.ticks {
		room = max(room, textWidth(t.label, tickSize)+space+tickLength)
	}
	return room
}

// inner returns the part of a region that is left for the data.
func (f frame) inner(r rect) rect {
	r.left += lineRoom(f.y.label, labelSize) + f.y.tickRoom()
	r.top += max(lineRoom(f.title, titleSize)+space, tickSize/2)
	r.bottom -= lineRoom(f.x.label, labelSize)
	if n := len(f.x.ticks); n > 0 {
		r.bottom -= tickLength + space + tickSize
		last := f.x.ticks[n-1]
		r.right -= max(0, textWidth(last.label, tickSize)/2-(1-last.at)*r.width())
	}
	return r
}

// draw puts the title and the axes around the data's rectangle.
func (f frame) draw(c canvas, data rect) {
	write := func(l label, at point) {
		if l.text = printable(l.text); l.text != "" {
			c.write(l, at)
		}
	}
	middle, corner := data.at(point{0.5, 0.5}), data.at(point{})
	write(label{f.title, titleSize, 0.5, false}, point{middle.x, data.top - 3*space - titleSize/2})
	write(label{f.x.label, labelSize, 0.5, false}, point{middle.x, data.bottom + tickLength + tickSize + 3*space + labelSize/2})
	write(label{f.y.label, labelSize, 0.5, true}, point{data.left - f.y.tickRoom() - 2*space - labelSize/2, middle.y})
	if len(f.x.ticks) > 0 {
		c.line(inkPen, corner, point{data.right, data.bottom})
	}
	for _, t := range f.x.ticks {
		at := data.at(point{x: t.at})
		c.line(inkPen, at, point{at.x, at.y + tickLength})
		write(label{t.label, tickSize, 0.5, false}, point{at.x, at.y + tickLength + space + tickSize/2})
	}
	if len(f.y.ticks) > 0 {
		c.line(inkPen, corner, point{data.left, data.top})
	}
	for _, t := range f.y.ticks {
		at := data.at(point{y: t.at})
		c.line(inkPen, at, point{at.x - tickLength, at.y})
		write(label{t.label, tickSize, 1, false}, point{at.x - tickLength - space, at.y})
	}
}

func (f frame) drawGrid(c canvas, data rect) {
	for _, t := range f.x.ticks {
		c.line(gridPen, data.at(point{t.at, 0}), data.at(point{t.at, 1}))
	}
	for _, t := range f.y.ticks {
		c.line(gridPen, data.at(point{0, t.at}), data.at(point{1, t.at}))
	}
}

// clip returns the pieces of a line that lie within the unit square.
func clip(line []point) (pieces [][]point) {
	isOpen := false
	for i := 1; i < len(line); i++ {
		a, b, enter, leave := line[i-1], line[i], 0.0, 1.0
		// Each edge has a distance inwards from it, at both ends of the segment.
		for _, d := range [][2]float64{{a.x, b.x}, {1 - a.x, 1 - b.x}, {a.y, b.y}, {1 - a.y, 1 - b.y}} {
			switch crossing := d[0] / (d[0] - d[1]); {
			case d[0] < 0 && d[1] < 0:
				leave = -1
			case d[0] < 0:
				enter = max(enter, crossing)
			case d[1] < 0:
				leave = min(leave, crossing)
			}
		}
		if enter <= leave {
			if !isOpen {
				pieces = append(pieces, []point{between(a, b, enter)})
			}
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], between(a, b, leave))
		}
		isOpen = leave == 1
	}
	return pieces
}
