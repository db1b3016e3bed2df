// Package chart draws line charts and heat maps as SVG or PNG. Any data can be
// drawn: zeros on a log axis, constants, NaN and values near overflow.
package chart

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/anchored/anchored/internal/base/fault"
)

// Chart is one panel of a figure: a Lines, a Heat or a Picture.
type Chart interface {
	draw(c canvas, region rect)
}

const panelWidth, panelHeight, margin = 340, 260, 8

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
	width, height := float64(panelWidth*cols), float64(panelHeight*max((len(charts)+cols-1)/cols, 1))
	var page canvas = newSVG(width, height)
	if strings.EqualFold(filepath.Ext(name), ".png") {
		page = newPNG(width, height)
	}
	for i, c := range charts {
		left, top := float64(i%cols*panelWidth), float64(i/cols*panelHeight)
		c.draw(page, rect{left, top, left + panelWidth, top + panelHeight}.inset(margin, margin))
	}
	figure, err := page.encode()
	if err != nil {
		return nil, fmt.Errorf("drawing %s: %w", name, err)
	}
	return figure, nil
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
