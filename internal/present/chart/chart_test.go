package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

// labels returns the text of an SVG figure, which must be well formed and finite.
func labels(t *testing.T, charts ...Chart) []string {
	t.Helper()
	svg, err := Encode("figure.svg", charts...)
	if err != nil {
		t.Fatal(err)
	}
	var figure struct {
		Text  []string `xml:"g>text"`
		Paths []struct {
			D string `xml:"d,attr"`
		} `xml:"g>path"`
	}
	if err := xml.Unmarshal(svg, &figure); err != nil {
		t.Fatal(err)
	}
	for _, path := range figure.Paths {
		if strings.Contains(path.D, "NaN") || strings.Contains(path.D, "Inf") {
			t.Fatalf("the path %q is not finite", path.D)
		}
	}
	return figure.Text
}

func TestAwkwardDataGetTicks(t *testing.T) {
	for name, y := range map[string][]float64{
		"zeros":        {0, 0, 0},
		"some zeros":   {1, 0, 1e-9},
		"negative":     {-1, -2, -3},
		"constant":     {7, 7, 7},
		"one ulp":      {1, math.Nextafter(1, 2), 1},
		"not finite":   {math.NaN(), math.Inf(1), math.Inf(-1)},
		"huge":         {-math.MaxFloat64, 0, math.MaxFloat64},
		"denormalised": {5e-324, 1e-323, 0},
	} {
		for _, log := range []bool{false, true} {
			axis := Axis{Log: log}
			if ticks := axis.fit(0.05, y).ticks(); len(ticks) < 2 {
				t.Errorf("%s, log %v: ticks %v", name, log, ticks)
			}
			labels(t, Lines{X: axis, Y: axis, Series: []Series{{X: y, Y: y, Style: Marked}}})
		}
	}
}

func TestZeroSitsOnTheLowerEndOfALogAxis(t *testing.T) {
	s := Axis{Log: true}.fit(0, []float64{0, 1e-3, 1e-1, 10})
	if s.at(0) != 0 || s.at(1e-3) <= 0 || s.at(10) != 1 || math.Abs(2*s.at(0.1)-s.at(1e-3)-1) > 1e-12 {
		t.Errorf("positions %v, %v, %v, %v", s.at(0), s.at(1e-3), s.at(0.1), s.at(10))
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `</text><script>alert("$x^2$")</script> &amp;`
	if got := labels(t, Lines{Title: name, X: Axis{Label: "a\x00b"}}); !slices.Contains(got, name) || !slices.Contains(got, "a b") {
		t.Errorf("labels %q", got)
	}
}

func TestCurvesFollowAnUnevenGrid(t *testing.T) {
	g := gridAxis{0, 1, 10, 100}
	for v, want := range map[float64]float64{0: 0.125, 5.5: 0.5, 100: 0.875, 145: 1} {
		if got := g.at(v); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v is at %v, want %v", v, got, want)
		}
	}
}

func TestMapsHaveTheirFirstRowOnTheRightSide(t *testing.T) {
	values := []float64{0, 1}
	figure, err := Encode("map.PNG", Heat{X: []float64{1}, Y: []float64{1, 2}, Values: values}, Picture{Rows: 2, Cols: 1, Values: values})
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(figure))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	green := func(x, y int) uint32 { _, g, _, _ := img.At(x, y).RGBA(); return g }
	heat, picture := size.X*22/100, size.X*72/100
	if green(heat, size.Y/4) <= green(heat, size.Y*3/4) || green(picture, size.Y/4) >= green(picture, size.Y*3/4) {
		t.Error("a heat map's first row belongs at the bottom, and a picture's on top")
	}
}

func TestUnknownFormatIsBadInput(t *testing.T) {
	if _, err := Encode("map.gif", Lines{}); !errors.Is(err, fault.ErrInput) {
		t.Errorf("got %v", err)
	}
}

func TestLinesAreCutAtTheFrame(t *testing.T) {
	got := clip([]point{{-1, 0.5}, {0.5, 0.5}, {0.5, 1.5}, {2, 2}, {1.5, 0.25}, {-0.5, 0.25}})
	if want := "[[{0 0.5} {0.5 0.5} {0.5 1}] [{1 0.25} {0 0.25}]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAPNGLineHasItsWidthAndDashes(t *testing.T) {
	for p, want := range map[pen]float64{{width: 2}: 2 * 80, {width: 2, dashed: true}: 2 * 50} {
		c, inked := newPNG(100, 100), 0.0
		p.paint = rgb(0)
		c.line(p, point{10, 10}, point{28, 34}, point{58, 74})
		for i := 0; i < len(c.Pix); i += 4 {
			inked += (1 - float64(c.Pix[i])/255) / (pixels * pixels)
		}
		if math.Abs(inked-want) > want/50 {
			t.Errorf("%+v inks %v square points, want %v", p, inked, want)
		}
	}
}
