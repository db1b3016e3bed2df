// Package chart draws line charts and heat maps as SVG or PNG. Any data can be
// drawn: zeros on a log axis, constants, NaN and values near overflow.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"path/filepath"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/anchored/anchored/internal/base/fault"
)

// Chart is one panel of a figure: a Lines, a Heat or a Picture.
type Chart interface {
	draw(c draw.Canvas)
}

const (
	panelWidth  vg.Length = 340
	panelHeight vg.Length = 260
	margin      vg.Length = 8
	pngDPI                = 144
)

var (
	sans = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	ink  = color.Gray{Y: 0x30}
)

// CheckName returns an input error unless Encode knows the extension of name.
func CheckName(name string) error {
	if ext := strings.ToLower(filepath.Ext(name)); ext != ".svg" && ext != ".png" {
		return fault.Inputf("%s: a chart is written as .svg or .png; use one of those extensions", name)
	}
	return nil
}

// Encode draws the charts as the panels of one figure, in the format that the
// extension of name gives: ".svg" or ".png".
func Encode(name string, charts ...Chart) ([]byte, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	cols := min(max(len(charts), 1), 3)
	if len(charts) == 4 {
		cols = 2
	}
	tiles := draw.Tiles{Cols: cols, Rows: max((len(charts)+cols-1)/cols, 1)}
	width, height := panelWidth*vg.Length(tiles.Cols), panelHeight*vg.Length(tiles.Rows)

	isPNG := strings.EqualFold(filepath.Ext(name), ".png")
	var target vg.CanvasWriterTo = vgsvg.New(width, height)
	if isPNG {
		target = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	}
	page := draw.New(target)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for i, c := range charts {
		c.draw(draw.Crop(tiles.At(page, i%cols, i/cols), margin, -margin, margin, -margin))
	}

	var out bytes.Buffer
	if _, err := target.WriteTo(&out); err != nil {
		return nil, fmt.Errorf("drawing %s: %w", name, err)
	}
	if isPNG {
		return out.Bytes(), nil
	}
	// Few viewers have Liberation Sans, and Arial has its metrics.
	return bytes.ReplaceAll(out.Bytes(), []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Arial,sans-serif;`)), nil
}

// newPlot returns empty axes in the house style.
func newPlot(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = printable(title), printable(xLabel), printable(yLabel)
	p.Title.TextStyle.Font = font.From(sans, 11)
	p.Title.Padding = 6
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = font.From(sans, 10), sans
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 3, 0, 4
		axis.Color, axis.Tick.Color = ink, ink
	}
	return p
}

// printable makes a label of any text: XML has no way to hold control characters.
func printable(s string) string {
	const longest = 64
	if runes := []rune(s); len(runes) > longest {
		s = string(runes[:longest-1]) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, s)
}
