// Package picture draws images pixel for pixel, with titles and colour scales.
package picture

import (
	"image"
	"image/color"
	"math"
	"math/cmplx"
	"slices"
	"strings"
)

// Panel is one image with its colour scale.
type Panel struct {
	Title string
	// Values holds the image by rows, each of length Cols.
	Values []float64
	Cols   int
	// Low and High are the ends of the scale. Values beyond them are clipped.
	Low, High float64
	// Cyclic marks angles in radians, whose colours meet at -pi and pi.
	Cyclic bool
	// Bar, unless its length is 0, is a scale bar.
	Bar Bar
}

// Bar is a length in pixels of the image, and what it stands for.
type Bar struct {
	Length float64
	Label  string
}

// Stretched is Polar for a picture of a sample, whose pixels of 0 are unknown. Where
// the amplitude or the phase keeps to a narrow range, its scale covers just that.
func Stretched(title string, cols int, x []complex128) []Panel {
	const tails, narrow = 500, 0.7
	panels := Polar(title, cols, x)
	for i := range panels {
		p := &panels[i]
		var known []float64
		for j, v := range p.Values {
			if x[j] != 0 && !math.IsNaN(v) {
				known = append(known, v)
			}
		}
		if slices.Sort(known); len(known) == 0 {
			continue
		}
		// A lone particle in an empty field is a tail, and must not be clipped.
		low, high := known[len(known)/tails], known[len(known)-1-len(known)/tails]
		if whole := known[len(known)-1] - known[0]; high-low < whole/10 {
			low, high = known[0], known[len(known)-1]
		}
		if high-low < narrow*(p.High-p.Low) && high-low > 1e-6*(p.High-p.Low) || (!p.Cyclic && high > p.High) {
			if p.Low, p.High = low, high; p.Cyclic {
				p.Title, p.Cyclic = p.Title+" (rad)", false
			}
		}
	}
	return panels
}

// Polar returns the panels of the amplitude and the phase of x.
func Polar(title string, cols int, x []complex128) []Panel {
	amplitude, phase := make([]float64, len(x)), make([]float64, len(x))
	for i, v := range x {
		amplitude[i], phase[i] = cmplx.Abs(v), math.NaN()
		if v != 0 {
			phase[i] = cmplx.Phase(v)
		}
	}
	return []Panel{
		Shades(strings.TrimSpace(title+" amplitude"), cols, amplitude),
		{Title: strings.TrimSpace(title + " phase"), Values: phase, Cols: cols, Low: -math.Pi, High: math.Pi, Cyclic: true},
	}
}

// Shades returns a grey panel whose scale includes 0 and leaves out the
// brightest pixel in a thousand, so that a few hot ones do not darken the rest.
func Shades(title string, cols int, values []float64) Panel {
	p := Panel{Title: title, Values: values, Cols: cols}
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if len(sorted) > 0 {
		slices.Sort(sorted)
		last := len(sorted) - 1
		p.Low, p.High = min(sorted[0], 0), sorted[last-last/1000]
		if p.High < sorted[last]/20 {
			// The image is a few bright points on a dark ground.
			p.High = sorted[last]
		}
	}
	return p
}

// Grey returns a real image in 16 bits: from black at 0, or at its least value
// if that is negative, to white at its largest.
func Grey(cols int, values []float64) *image.Gray16 {
	var p Panel
	for _, v := range values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			p.Low, p.High = min(p.Low, v), max(p.High, v)
		}
	}
	m := image.NewGray16(image.Rect(0, 0, cols, len(values)/cols))
	for i, v := range values {
		m.SetGray16(i%cols, i/cols, color.Gray16{Y: uint16(math.Round(p.level(v) * math.MaxUint16))})
	}
	return m
}

// level places a value on the scale, from 0 to 1.
func (p *Panel) level(v float64) float64 {
	if t := (v - p.Low) / (p.High - p.Low); t > 0 {
		return min(t, 1)
	}
	return 0
}

// wheel holds colours at every quarter turn from -pi. Lightness changes
// fastest at 0, so that a weak phase shows.
var wheel = [...][3]float64{{196, 78, 72}, {38, 18, 66}, {64, 138, 186}, {244, 242, 226}, {196, 78, 72}}

func (p *Panel) colour(v float64) color.RGBA {
	t := p.level(v)
	if !p.Cyclic || math.IsNaN(v) {
		grey := uint8(math.Round(t * math.MaxUint8))
		return color.RGBA{grey, grey, grey, math.MaxUint8}
	}
	t *= float64(len(wheel) - 1)
	k := min(int(t), len(wheel)-2)
	mix := func(c int) uint8 { return uint8(wheel[k][c] + (t-float64(k))*(wheel[k+1][c]-wheel[k][c])) }
	return color.RGBA{mix(0), mix(1), mix(2), math.MaxUint8}
}
