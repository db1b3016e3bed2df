package report

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/present/chart"
)

// History records how a run converged. The zero value is empty.
type History struct {
	steps []step
}

type step struct {
	stage     string
	iteration int
	residual  float64
}

// Add records one iteration. One without a finite measure is dropped.
func (h *History) Add(stage string, iteration int, residual float64) {
	if residual < math.Inf(1) {
		h.steps = append(h.steps, step{stage, iteration, residual})
	}
}

// Figures draws one curve for each stage, or nothing if nothing was measured.
func (h *History) Figures() []Figure {
	if len(h.steps) == 0 {
		return nil
	}
	var series []chart.Series
	every := len(h.steps)/mostPoints + 1
	for i, s := range h.steps {
		first := i == 0 || h.steps[i-1].stage != s.stage
		last := i == len(h.steps)-1 || h.steps[i+1].stage != s.stage
		if !first && !last && i%every != 0 {
			continue
		}
		k := slices.IndexFunc(series, func(other chart.Series) bool { return other.Name == s.stage })
		if k < 0 {
			k, series = len(series), append(series, chart.Series{Name: s.stage})
		}
		series[k].X, series[k].Y = append(series[k].X, float64(s.iteration)), append(series[k].Y, s.residual)
		if last { // a gap, in case the stage comes back
			series[k].X, series[k].Y = append(series[k].X, math.NaN()), append(series[k].Y, math.NaN())
		}
	}
	lines := chart.Lines{Title: "Convergence", X: chart.Axis{Label: "iteration", Whole: true}, Y: chart.Axis{Label: "relative residual", Log: true}, Series: series}
	return []Figure{{lines, "Each stage has its own measure of what remains. An exact zero sits on the lower edge."}}
}
