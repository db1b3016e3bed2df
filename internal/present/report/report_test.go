package report

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/present/chart"
)

func render(t *testing.T, p Page) string {
	t.Helper()
	var page strings.Builder
	if err := p.Write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestNamesStayText(t *testing.T) {
	const name = `"><script>alert(1)</script>`
	page := render(t, Page{
		Title: name, Command: name, Facts: [][2]string{{name, name}}, Warnings: []string{name},
		Blocks:  []string{name, name + "\tb\n1\t" + name},
		Figures: []Figure{{chart.Lines{Title: name}, name}},
	})
	if strings.Contains(page, "<script") || strings.Count(page, "&lt;script&gt;alert(1)") != 11 {
		t.Errorf("the name is not escaped in all 11 places:\n%s", page)
	}
}

func TestPageNeedsNoOtherFile(t *testing.T) {
	var history History
	for i, residual := range []float64{1, math.NaN(), 1e-3, 0} {
		history.Add("stage", i, residual)
	}
	constant := []float64{2, 2, 2, 2}
	page := render(t, Page{Figures: slices.Concat(
		history.Figures(), Fit("y", constant, constant),
		Estimate{X: constant, Truth: constant, Cols: 1}.Figures(), Estimate{X: constant, Complex: true, Cols: 2}.Figures(),
	)})
	sources := regexp.MustCompile(`(?:src|href)="[^,"]*`).FindAllString(page, -1)
	if want := slices.Repeat([]string{`src="data:image/svg&#43;xml;base64`}, 7); !slices.Equal(sources, want) {
		t.Errorf("the page refers to %q", sources)
	}
}

func TestManyRowsKeepTheirOutlier(t *testing.T) {
	const rows = 100_003
	fitted, observed := make([]float64, rows), make([]float64, rows)
	observed[54321], observed[7] = -9, math.NaN()
	for _, figure := range Fit("y", fitted, observed) {
		if points := figure.Chart.(chart.Lines).Series[0].Y; len(points) > 2*mostPoints || slices.Min(points) != -9 {
			t.Errorf("%q: %d points, down to %v", figure.Caption, len(points), slices.Min(points))
		}
	}
}
