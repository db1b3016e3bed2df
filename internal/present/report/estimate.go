package report

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/present/chart"
)

// Estimate is a value of the unknown to draw.
type Estimate struct {
	// X holds the entries by rows, complex ones as interleaved reals.
	X []float64
	// Truth, if known, is laid out as X is.
	Truth   []float64
	Complex bool
	// Cols is the width of a matrix or an image, and 1 for a vector.
	Cols int
}

// Figures draws a vector by its entries, and a matrix as a picture.
func (e Estimate) Figures() []Figure {
	switch {
	case len(e.X) == 0:
		return nil
	case !e.Complex:
		return []Figure{e.figure("Estimate", "value", e.X, e.Truth)}
	}
	phase := func(re, im float64) float64 { return math.Atan2(im, re) }
	return []Figure{
		e.figure("Amplitude of the estimate", "amplitude", parts(e.X, math.Hypot), parts(e.Truth, math.Hypot)),
		e.figure("Phase of the estimate", "radians", parts(e.X, phase), parts(e.Truth, phase)),
	}
}

func (e Estimate) figure(title, unit string, values, truth []float64) Figure {
	if e.Cols > 1 {
		picture := chart.Picture{Title: title, Rows: len(values) / e.Cols, Cols: e.Cols, Values: values, Scale: chart.Axis{Label: unit}}
		return Figure{picture, "The first row is on top."}
	}
	shown, caption := thin(values), "Each entry of the unknown, counted from 1."
	if len(shown) < len(values) {
		caption = "A sample of the entries, with the largest among them."
	}
	entries := make([]float64, len(shown))
	for k, i := range shown {
		entries[k] = float64(i + 1)
	}
	series := []chart.Series{{X: entries, Y: kernel.Pick(values, shown), Style: chart.Dots, Color: 1}}
	if len(truth) > 0 {
		series[0].Name = "estimate"
		series = append([]chart.Series{{Name: "truth", X: entries, Y: kernel.Pick(truth, shown), Style: chart.Rings, Color: 2}}, series...)
	}
	return Figure{chart.Lines{Title: title, X: chart.Axis{Label: "entry", Whole: true}, Y: chart.Axis{Label: unit}, Series: series}, caption}
}

func parts(x []float64, part func(re, im float64) float64) []float64 {
	values := make([]float64, len(x)/2)
	for i := range values {
		values[i] = part(x[2*i], x[2*i+1])
	}
	return values
}
