package experiment

import (
	"fmt"
	"math"

	"github.com/anchored/anchored/internal/present/chart"
)

// Cell sums up the trials of one setting.
type Cell struct {
	Setting
	Recovered, Proven int
	// Error is the median over the trials. So is the setting's Delta, if the anchors came from the data.
	Error float64
}

// Cell returns the summary of a cell. X varies fastest.
func (m *Map) Cell(i int) Cell {
	cell := Cell{Setting: m.Setting(i)}
	outcomes := m.Outcomes[i*m.Trials:][:m.Trials]
	for _, o := range outcomes {
		cell.Proven += int(o.Proven)
		if o.Error <= m.Within {
			cell.Recovered++
		}
	}
	if cell.Error = MedianError(outcomes); cell.Fit || cell.Anchor != "" {
		cell.Delta = MedianOf(outcomes, func(o Outcome) float64 { return o.Delta })
	}
	return cell
}

// Noisy reports whether some cell has noise, under which no recovery is exact.
func (g Grid) Noisy() bool { return g.Setting(g.Cells()-1).Noise.Level > 0 }

// Values returns what the chart shows of each cell: the share of trials
// recovered or, under noise, the median error.
func (m *Map) Values() []float64 {
	values := make([]float64, m.Cells())
	for i := range values {
		if cell := m.Cell(i); m.Noisy() {
			values[i] = cell.Error
		} else {
			values[i] = float64(cell.Recovered) / float64(m.Trials)
		}
	}
	return values
}

var axisLabels = map[string]string{
	"ratio": "equations per unknown, M/N", "delta": "correlation of the anchor, δ", "sparsity": "nonzero entries, s",
	"noise": "noise level", "outliers": "share of outliers",
}

// Chart draws the map with the theory's curve, or a line if Y has one value.
func (m *Map) Chart() chart.Chart {
	method, field := "one program", ""
	if m.Base.Fit {
		method = "fit"
	}
	if m.Base.Complex {
		field = "complex "
	}
	title := fmt.Sprintf("%s%s, N = %d, %s", field, m.Base.Model.Name, m.Base.Dim, method)
	scale, values := chart.Axis{Label: fmt.Sprintf("share of %d trials recovered", m.Trials), Max: 1}, m.Values()
	if m.Noisy() {
		scale = m.errorScale(values)
	}
	if len(m.Y.Values) > 1 {
		return chart.Heat{
			Title: title, XLabel: axisLabels[m.X.Name], YLabel: axisLabels[m.Y.Name],
			X: m.X.Values, Y: m.Y.Values, Values: values, Scale: scale, Curves: m.curve(),
		}
	}
	series := []chart.Series{{Name: "measured", X: m.X.Values, Y: values, Style: chart.Marked}}
	for i := range values {
		values[i] = max(values[i], scale.Min)
	}
	for _, curve := range m.curve() {
		curve.X, curve.Y = []float64{curve.X[0], curve.X[0]}, []float64{scale.Min, scale.Max}
		series = append(series, curve)
	}
	return chart.Lines{Title: title, X: chart.Axis{Label: axisLabels[m.X.Name]}, Y: scale, Series: series}
}

// errorScale ends below the noisy cells, since the rounding errors of the exact
// ones would take up most of the colours.
func (m *Map) errorScale(errors []float64) chart.Axis {
	least, most := 1.0, 0.0
	for i, e := range errors {
		if !math.IsInf(e, 1) {
			most = max(most, e)
		}
		if m.Setting(i).Noise.Level > 0 && e > 0 {
			least = min(least, e)
		}
	}
	return chart.Axis{Label: "median relative error", Log: true, Min: least / 3, Max: 1.2 * max(most, least)}
}

// curve traces where the equations just meet what the theory asks of one noiseless program.
func (m *Map) curve() []chart.Series {
	curve := chart.Series{Name: "sharp threshold, without noise or outliers", Style: chart.Dashed, Color: 2}
	needed := Setting.Threshold
	switch {
	case m.Setting(m.Cells()-1).Sparsity > 0:
		curve.Name = "M = s log² N, the order of Example 2.2"
		needed = func(s Setting) float64 { return SparseOrder(s.Sparsity, s.Dim) / float64(s.Dim) }
	case m.Base.Fit || m.Base.Anchor != "":
		curve.Name = "sharp threshold of one program with δ = 1 and exact data"
		needed = func(s Setting) float64 {
			s.Fit, s.Anchor, s.Delta = false, "", 1
			return s.Threshold()
		}
	}
	if curve.X, curve.Y = m.trace(m.X, m.Y, needed); curve.X == nil && len(m.Y.Values) > 1 {
		curve.Y, curve.X = m.trace(m.Y, m.X, needed)
	}
	if curve.X == nil {
		return nil
	}
	return []chart.Series{curve}
}

// SparseOrder is s log^2 N, the order of the equations that Example 2.2 asks for.
func SparseOrder(sparsity, dim int) float64 {
	return float64(sparsity) * math.Pow(math.Log(float64(dim)), 2)
}

// trace returns the crossings of one axis, and the values along the other at which there is one.
func (m *Map) trace(across, along Axis, needed func(Setting) float64) (crossings, places []float64) {
	values := along.Values
	if along.Name == "delta" && len(values) > 1 {
		values = spaced(values[0], values[len(values)-1], 60)
	}
	for _, v := range values {
		if at := across.crossing(along.Apply(m.Base, v), needed); !math.IsNaN(at) {
			crossings, places = append(crossings, at), append(places, v)
		}
	}
	return crossings, places
}

// crossing returns the value of the axis at which the ratio is the needed one, or NaN.
func (a Axis) crossing(s Setting, needed func(Setting) float64) float64 {
	switch a.Name {
	case "ratio":
		return needed(s)
	case "sparsity":
		return s.Ratio / needed(a.Apply(s, 1))
	case "delta":
		enough := func(delta float64) bool { return needed(a.Apply(s, delta)) <= s.Ratio }
		lo, hi := 0.01, 1.0
		if enough(lo) || !enough(hi) {
			break
		}
		for hi-lo > 1e-3 {
			if mid := (lo + hi) / 2; enough(mid) {
				hi = mid
			} else {
				lo = mid
			}
		}
		return hi
	}
	return math.NaN()
}
