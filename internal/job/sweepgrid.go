package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/study/experiment"
	"github.com/anchored/anchored/internal/study/synth"
)

// axisOptions hold the values that the user gave for each quantity of a sweep.
type axisOptions struct {
	ratio, delta, sparsity, noise, outliers experiment.Axis
	noiseKind                               synth.NoiseKind
}

func (f *axisOptions) declare(options group) {
	axis := func(target *experiment.Axis, name, usage string) {
		option(options, target, name, func(text string) (experiment.Axis, error) { return experiment.ParseAxis(name, text) }, usage)
	}
	axis(&f.ratio, "ratio", "`VALUES` of M/N, the equations for each unknown (default 1:12:12, or 8 if two others vary)")
	axis(&f.delta, "delta", "`VALUES` of the anchor's correlation with the truth (default 0.3:1:8, or 0.9 if another varies)")
	axis(&f.sparsity, "sparsity", "`VALUES` of the number of entries that are not zero (default all)")
	option(options, &f.noise, "noise", f.parseNoise, "`VALUES` of the noise level, after gaussian: (default), laplace:, uniform: or poisson:")
	axis(&f.outliers, "outliers", "`VALUES` of the fraction of observations that are zeroed or inflated")
}

func (f *axisOptions) parseNoise(text string) (experiment.Axis, error) {
	name, values, found := strings.Cut(strings.ToLower(text), ":")
	kind := synth.NoiseKind(name)
	switch _, needsLevel := levelNames[kind]; {
	case !needsLevel && kind != synth.Poisson:
		kind, values = synth.Gaussian, text
	case !found:
		return experiment.Axis{}, errors.New("give the levels too, as in " + name + ":0.01,0.1")
	}
	f.noiseKind = kind
	return experiment.ParseAxis("noise", values)
}

// grid spans the quantities that have several values, and fixes the others.
func (f *axisOptions) grid(base experiment.Setting) (experiment.Grid, error) {
	ownAnchor := base.Fit || base.Anchor != ""
	if ownAnchor && f.delta.Values != nil {
		return experiment.Grid{}, fault.Inputf("--fit and --anchor make the anchor from the data, so --delta has no use; leave it out")
	}
	if f.noiseKind != "" {
		base.Noise.Kind = f.noiseKind
	}
	base.Ratio = 8
	var varying []experiment.Axis
	for _, axis := range []experiment.Axis{f.ratio, f.delta, f.sparsity, f.noise, f.outliers} {
		if len(axis.Values) == 1 {
			base = axis.Apply(base, axis.Values[0])
		} else if len(axis.Values) > 1 {
			varying = append(varying, axis)
		}
	}
	if len(varying) > 2 {
		return experiment.Grid{}, fault.Inputf("a map has two axes, and --%s, --%s and --%s all have several values; give one of them a single value", varying[0].Name, varying[1].Name, varying[2].Name)
	}
	if varying == nil && f.delta.Values == nil && !ownAnchor {
		varying = append(varying, experiment.Range("delta", 0.3, 1, 8))
	}
	if len(varying) < 2 && f.ratio.Values == nil {
		varying = slices.Insert(varying, 0, experiment.Range("ratio", 1, 12, 12))
	}
	// An axis of one value leaves a line, or a single cell.
	varying = append(varying, experiment.Range("ratio", base.Ratio, base.Ratio, 1), experiment.Range("delta", base.Delta, base.Delta, 1))
	if varying[1].Name == varying[0].Name {
		varying[1] = varying[2]
	}
	return experiment.Grid{Base: base, X: varying[0], Y: varying[1]}, nil
}

// cellFields gives one row of a sweep's table.
func cellFields(c experiment.Cell, trials int) object {
	return object{
		{"ratio", c.Ratio}, {"equations", float64(c.Rows())}, {"delta", c.Delta}, {"sparsity", float64(c.Sparsity)},
		{"noise", c.Noise.Level}, {"outliers", c.Outliers}, {"trials", float64(trials)}, {"recovered", float64(c.Recovered)},
		{"success_rate", float64(c.Recovered) / float64(trials)}, {"median_error", c.Error}, {"proven", float64(c.Proven)},
		{"threshold_ratio", c.Threshold()},
	}
}

func cellTable(m *experiment.Map) *dataio.Table {
	table := &dataio.Table{Rows: m.Cells(), Named: true}
	for i := range m.Cells() {
		for k, field := range cellFields(m.Cell(i), m.Trials) {
			if i == 0 {
				table.Columns = append(table.Columns, dataio.Column{Name: field.key})
			}
			table.Columns[k].Values = append(table.Columns[k].Values, field.value.(float64))
		}
	}
	return table
}

// describeCells prints a map that fits a screen, laid out as its picture is.
func describeCells(out *Report, m *experiment.Map) {
	const widest, tallest = 16, 25
	if len(m.X.Values) > widest || len(m.Y.Values) > tallest {
		return
	}
	row := func(label string, digits int, values []float64) []string {
		cells := []string{label}
		for _, v := range values {
			cells = append(cells, fmt.Sprintf("%.*g", digits, v))
		}
		return cells
	}
	rows, values := [][]string{row(m.Y.Name+` \ `+m.X.Name, 3, m.X.Values)}, m.Values()
	for j, y := range slices.Backward(m.Y.Values) {
		rows = append(rows, row(fmt.Sprintf("%.3g", y), 2, values[j*len(m.X.Values):][:len(m.X.Values)]))
	}
	if m.Noisy() {
		out.block("Median relative error:")
	} else {
		out.block("Share of the trials recovered:")
	}
	out.table(rows)
}
