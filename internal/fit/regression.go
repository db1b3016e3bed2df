package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/slips"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// A fit treats stray rows in one of two ways. Measurements have noise of some law and
// gross errors, and the residuals choose the loss and the outliers. A table's rows are
// all data, however skewed, and their mean is estimated from all but the slips.

// onSoundRows runs the pipeline on the rows that belong to the fit.
func onSoundRows(given *objective.Model, o state.Options) (*answer, error) {
	switch {
	case o.Noise != loss.Auto || o.ConvexOnly:
		return estimate(given, o)
	case o.Ridge > 0 || o.Regression && !given.Link.Traits().Radial:
		return regress(given, o)
	}
	a, err := estimate(given, o)
	if err == nil && a.shunsRareCounts() {
		given.Monitor.Name += "/counts"
		return regress(given, o)
	}
	return a, err
}

// shunsRareCounts reports whether small counts, or outcomes of 0 and 1, were taken for
// measurements with gross errors. Equations that hold show that they are, unless they
// hold only by being flat.
func (a *answer) shunsRareCounts() bool {
	const smallCount = 5
	m := a.Model
	if m.Link.Traits().Radial || a.fit.Stopped() || len(a.Outliers) == 0 && m.Loss.Kind != loss.Laplace {
		return false
	}
	small := m.Sum(func(_ int, y float64) float64 { return min(max(smallCount+1-y, 0), 1) })
	if y := shape.Describe(&m.Equations); !y.Whole || y.Least != 0 || 2*small < a.Rows {
		return false
	}
	kept := withoutRows(m, a.outlying(), false)
	y := shape.Describe(&kept.Equations)
	return !a.Holds() || y.Least == y.Most
}

// outlying marks the local rows that the answer left out.
func (a *answer) outlying() []bool {
	out := make([]bool, len(a.Model.Y))
	for _, row := range a.Outliers {
		if i := row - a.Model.A.FirstRow(); i >= 0 && i < len(out) {
			out[i] = true
		}
	}
	return out
}

// regress estimates the mean from every row that is no slip.
func regress(given *objective.Model, o state.Options) (a *answer, err error) {
	if given.Oracle != nil || given.A.Group() > 1 || given.Link.Traits().Radial {
		return estimateMean(given, o)
	}
	var left []bool
	weights := make([]float64, len(given.Y))
	for i := range weights {
		if given.Kind(i) == problem.Measured {
			weights[i] = given.Weight(i)
		}
	}
	table := slips.Table{A: given.A.With(1, 1), Y: given.Y, Weights: weights}
	table.Size = func(mean, y float64) float64 {
		if a == nil {
			return 0
		}
		return a.Model.Loss.Steadied(mean, y)
	}
	table.Means = func() []float64 {
		if a == nil {
			return given.Y
		}
		return a.meansOf(given)
	}
	table.Fit = func(out []bool) {
		if err != nil || a != nil && a.fit.Stopped() {
			return
		}
		if left != nil {
			given.Monitor.Name += "/again" // a checkpoint keeps each fit's stages apart
		}
		rows := withoutRows(given, out, subspace.IsDense(given.A))
		if a, err = estimateMean(rows, o); err == nil {
			if left = out; rows.A != given.A {
				given.A.AddPasses(rows.A.Passes())
			}
		}
	}
	if halt.Try(func() { slips.Find(table) }); a == nil && err == nil {
		return estimateMean(given, o)
	}
	if err == nil && given.A.Any(slices.Contains(left, true)) {
		a.nameSlips(given, left)
	}
	return a, err
}

// estimateMean fits under the loss whose minimum is the mean, whatever the noise.
func estimateMean(m *objective.Model, o state.Options) (*answer, error) {
	kind, stray := noise.OfMean(m)
	if !math.IsNaN(stray) {
		return nil, fault.Observationf(stray, "the %s model gives probabilities, and one observation is %g: give two outcomes, or proportions between 0 and 1", m.Link.Traits().Name, stray)
	}
	o.Noise = kind
	return estimate(m, o)
}

// withoutRows returns the model with some local rows missing. If it may copy the others,
// no wild value is left to spoil the scales of the columns.
func withoutRows(m *objective.Model, out []bool, mayCopy bool) *objective.Model {
	if !m.A.Any(slices.Contains(out, true)) {
		return m
	}
	var kept []int
	fewer := m.With(m.Loss)
	fewer.Y, fewer.Kinds = slices.Clone(m.Y), make([]problem.Kind, len(m.Y))
	for i := range out {
		if fewer.Kinds[i] = m.Kind(i); out[i] {
			fewer.Y[i], fewer.Kinds[i] = 0, problem.Missing
		} else {
			kept = append(kept, i)
		}
	}
	if m.A.Any(!mayCopy || kept == nil) {
		return fewer
	}
	return m.Subset(kept)
}

// onRowsOf returns the answer's link and loss on other rows.
func (a *answer) onRowsOf(rows *objective.Model) *objective.Model {
	m := a.Model.With(a.Model.Loss)
	m.A, m.Y, m.Kinds, m.Weights, m.Offset = rows.A.With(m.A.Units(), m.A.Group()), rows.Y, rows.Kinds, rows.Weights, rows.Offset
	return m
}

// meansOf returns the fitted values at all the rows of a model.
func (a *answer) meansOf(rows *objective.Model) []float64 {
	if !rows.A.Any(len(a.Means) != len(rows.Y)) {
		return a.Means
	}
	means := make([]float64, len(rows.Y))
	a.onRowsOf(rows).Means(means, a.X)
	return means
}

// nameSlips restates an answer on all rows, with the slips as its outliers.
func (a *answer) nameSlips(given *objective.Model, slips []bool) {
	var rows []float64
	for i, slip := range slips {
		if slip {
			rows = append(rows, float64(given.A.FirstRow()+i))
		}
	}
	for _, row := range given.A.Gather(rows) {
		a.Outliers = append(a.Outliers, int(row))
	}
	means := a.meansOf(given)
	a.Model, a.Means, a.Local = a.onRowsOf(given), means, nil
	a.RMS = math.Sqrt(given.Sum(func(i int, y float64) float64 { return (means[i] - y) * (means[i] - y) }) / given.Count())
	a.Report.Findings = append(a.Report.Findings, verdict.Findingf(verdict.Warning, "outliers",
		"%d of %.0f rows were left out as slips, since a value in each is too far from all others to belong: correct them, or name the noise to keep every row", len(a.Outliers), given.Count()))
}

// codeOutcomes takes two values that are no probabilities as 0 and 1, under a link that gives probabilities.
func codeOutcomes(m *objective.Model) (coded *objective.Model, findings []verdict.Finding) {
	if !noise.IsProbability(m) {
		return m, nil
	}
	y := shape.Describe(&m.Equations)
	if y.Least >= 0 && y.Most <= 1 || y.Least == y.Most || m.Sum(func(_ int, v float64) float64 { return (v - y.Least) * (y.Most - v) }) > 0 {
		return m, nil
	}
	coded = m.With(m.Loss)
	coded.Y = make([]float64, len(m.Y))
	for i, v := range m.Y {
		if v == y.Most {
			coded.Y[i] = 1
		}
	}
	return coded, []verdict.Finding{verdict.Findingf(verdict.Warning, "outcomes_coded", "the observations have two values, so %g is taken as 0 and %g as 1", y.Least, y.Most)}
}
