package main

import (
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/experiment"
	"github.com/anchored/anchored/theory"
)

// sample holds one figure for each of several random problems.
type sample []float64

func (s sample) mean() float64 { return stat.Mean(s, nil) }

func (s sample) String() string {
	stdErr := stat.StdErr(stat.StdDev(s, nil), float64(len(s)))
	digits := max(0, int(math.Ceil(-math.Log10(stdErr))))
	return fmt.Sprintf("%.*f ± %.*f", digits, s.mean(), digits, stdErr)
}

// onsets returns the ratio M/N from which each of some noiseless problems is recovered.
func onsets(s experiment.Setting) sample {
	const trials = 15
	ratios, _, err := s.FindOnsets(ctx, trials, threads, seed)
	check(err)
	return ratios
}

// order measures that M grows as N does.
func order() (f finding) {
	const delta = 0.8
	f.row("Model", "N = 25", "N = 50", "N = 100", "N = 200", "Sharp formula", "Corollary 2.2, N = 200", "With the tighter set")
	growth := chart.Lines{Title: "Equations needed, δ = 0.8", X: chart.Axis{Label: "unknowns, N"}, Y: chart.Axis{Label: "equations, M (dashed: sharp formula)"}}
	for i, e := range []example{linear, realPhase, relu, {"complex phase", "square", true}} {
		measured, formula := chart.Series{Name: e.name, Style: chart.Dots, Color: i + 1}, chart.Series{Style: chart.Dashed, Color: i + 1}
		cells := []any{e.name}
		var s experiment.Setting
		for _, dim := range []int{25, 50, 100, 200} {
			s = e.setting(dim, delta)
			ratios, n := onsets(s), float64(dim)
			add(&measured, n, n*ratios.mean())
			add(&formula, n, n*s.Threshold())
			cells = append(cells, ratios)
		}
		promised := func(tight bool) string {
			return fmt.Sprintf("%.1e", must(s.Promise(confidence, tight)).Equations/float64(s.Dim))
		}
		f.row(append(cells, s.Threshold(), promised(false), promised(true))...)
		growth.Series = append(growth.Series, measured, formula)
	}
	grid := experiment.Grid{
		Base: realPhase.setting(50, delta), X: experiment.Range("ratio", 1.5, 6.5, 11), Y: experiment.Range("delta", 0.3, 1, 8),
		Trials: 20, Within: experiment.Exact, Seed: seed,
	}
	f.panels = []chart.Chart{growth, must(grid.Run(ctx, experiment.Runner{Threads: threads})).Chart()}
	return f
}

// inclusion measures the equations from which a search finds no vector of C_delta outside the cone.
func inclusion() (f finding) {
	const dim, trials = 20, 7
	f.row("delta", "One random anchor", "Every anchor that the search tried", "Corollary 2.2 with the tighter set")
	for _, delta := range []float64{0.5, 0.7, 0.9} {
		s := realPhase.setting(dim, delta)
		s.Ratio = 100
		ratios := make(sample, trials)
		parallel.For(threads, trials, func(i int) {
			p := must(s.Draw(experiment.Seed(seed, i)))
			gradients, set := must(theory.Gradients(p.Operator(), p.Link, p.Truth)), theory.AscentSet{Truth: p.Truth, Delta: delta}
			ratios[i] = float64(1+sort.Search(p.Rows, func(last int) bool {
				return must(set.SearchOutside(ctx, gradients.Slice(0, last+1, 0, dim).(*mat.Dense), seed)) == nil
			})) / dim
		})
		f.row(delta, onsets(s), ratios, fmt.Sprintf("%.1e", must(s.Promise(confidence, true)).Equations/dim))
	}
	return f
}

// sparse measures M against s log^2 N.
func sparse() (f finding) {
	const delta = 0.95
	type size struct{ sparsity, dim int }
	f.row("Model", "M / (s log² N), least", "Largest", "Corollary 2.3 at s = 4, N = 400")
	panels := []struct {
		lines chart.Lines
		sizes []size
		at    func(size) int
	}{
		{
			chart.Lines{Title: "N = 400", X: chart.Axis{Label: "nonzero entries, s"}},
			[]size{{2, 400}, {4, 400}, {8, 400}, {12, 400}, {16, 400}}, func(z size) int { return z.sparsity },
		},
		{
			chart.Lines{Title: "s = 4", X: chart.Axis{Label: "unknowns, N", Log: true}},
			[]size{{4, 50}, {4, 100}, {4, 200}, {4, 400}, {4, 800}}, func(z size) int { return z.dim },
		},
	}
	for _, e := range []example{linear, realPhase, relu} {
		least, most := math.Inf(1), 0.0
		for i, panel := range panels {
			measured := chart.Series{Name: e.name, Style: chart.Marked}
			for _, z := range panel.sizes {
				s := e.setting(z.dim, delta)
				s.Sparsity = z.sparsity
				rows := onsets(s).mean() * float64(z.dim)
				add(&measured, float64(panel.at(z)), rows)
				share := rows / experiment.SparseOrder(z.sparsity, z.dim)
				least, most = min(least, share), max(most, share)
			}
			panels[i].lines.Series = append(panels[i].lines.Series, measured)
		}
		s := e.setting(400, delta)
		s.Sparsity = 4
		f.row(e.name, least, most, fmt.Sprintf("%.1e", must(s.Promise(confidence, false)).Equations/experiment.SparseOrder(s.Sparsity, s.Dim)))
	}
	for _, panel := range panels {
		order := chart.Series{Name: "s log² N", Style: chart.Dashed, Color: chart.Black}
		for _, z := range panel.sizes {
			add(&order, float64(panel.at(z)), experiment.SparseOrder(z.sparsity, z.dim))
		}
		panel.lines.Y, panel.lines.Series = chart.Axis{Label: "equations needed, M"}, append(panel.lines.Series, order)
		f.panels = append(f.panels, panel.lines)
	}
	return f
}
