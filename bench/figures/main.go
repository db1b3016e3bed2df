// Figures measures the paper's claims, and rewrites the pictures and the tables
// of docs/theory.md. Run it from the root of the repository:
//
//	go run ./bench/figures           all of them
//	go run ./bench/figures anchors   those between the page's marks of that name
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/experiment"
)

const (
	page       = "docs/theory.md"
	seed       = 1
	confidence = 0.95
)

var (
	ctx     = context.Background()
	threads = parallel.Threads(0)
)

// finding is the measurement of one claim. The table's first row is its header.
type finding struct {
	panels []chart.Chart
	table  [][]string
}

func (f *finding) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
		if v, isFloat := cell.(float64); isFloat {
			texts[i] = fmt.Sprintf("%.3g", v)
		}
	}
	f.table = append(f.table, texts)
}

// example is a model of Example 2.1.
type example struct {
	name, model string
	isComplex   bool
}

var linear, realPhase, relu = example{"linear", "linear", false}, example{"real phase", "square", false}, example{"ReLU", "relu", false}

func (e example) setting(dim int, delta float64) experiment.Setting {
	return experiment.Setting{Model: catalog.Spec{Name: e.model}, Complex: e.isComplex, Dim: dim, Delta: delta}
}

func main() {
	for _, claim := range []struct {
		name    string
		measure func() finding
	}{{"order", order}, {"inclusion", inclusion}, {"error", errorGrowth}, {"sparse", sparse}, {"anchors", anchors}, {"slips", slips}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], claim.name) {
			fmt.Println("measuring", claim.name)
			publish(claim.name, claim.measure())
		}
	}
}

// publish replaces what stands between the page's two marks of that name.
func publish(name string, f finding) {
	if f.panels != nil {
		path := filepath.Join("docs", "figures", "theory-"+name+".png")
		check(atomicfile.WriteBytes(path, must(chart.Encode(path, f.panels...))))
	}
	begin, end := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(must(os.ReadFile(page))), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		check(fmt.Errorf("%s lacks the marks for %s", page, name))
	}
	var table strings.Builder
	for i, row := range f.table {
		fmt.Fprintf(&table, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&table, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	check(atomicfile.WriteBytes(page, []byte(before+begin+"\n"+table.String()+"\n"+end+after)))
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "figures:", err)
		os.Exit(1)
	}
}

func add(s *chart.Series, x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }
