// Package surrogate writes a fitted model of several units as text: a formula,
// and the constraints of a geometric program. Both are valid Python.
package surrogate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/model/catalog"
)

// Fit is a model of several units that was fitted to a table.
type Fit struct {
	Schema *table.Schema
	Model  catalog.Spec
	// Coefficients has a row for each column of the design, and a column for each unit.
	Coefficients []float64
}

// variable is a column of the design other than the intercept.
type variable struct {
	name string
	// indicator is set for a level of a category, which is 0 or 1 and has no log.
	indicator bool
	// reach is the largest magnitude of the variable's log in the fitted rows.
	reach float64
}

// piece is one unit's affine function.
type piece struct {
	offset float64
	slopes []float64
}

func (p piece) times(factor float64) piece {
	scaled := piece{offset: factor * p.offset}
	for _, slope := range p.slopes {
		scaled.slopes = append(scaled.slopes, factor*slope)
	}
	return scaled
}

// writer holds a fit in the terms of its text.
type writer struct {
	target    string
	variables []variable
	pieces    []piece
	sharpness float64
	digits    int
	taken     map[string]bool
}

// reserved are the words that the text itself, or Python, uses.
var reserved = strings.Fields(`log exp max logsumexp relu softplus softplus2 square abs
	and as assert async await break class continue def del elif else except finally for from global
	if import in is lambda nonlocal not or pass raise return try while with yield None True False`)

func (f Fit) writer() *writer {
	w := &writer{sharpness: cmp.Or(f.Model.Sharpness, 1), taken: map[string]bool{}}
	// A blunt logsumexp divides rounding errors by its sharpness.
	w.digits = min(9+max(0, int(math.Ceil(-math.Log10(w.sharpness)))), 17)
	w.target = w.identifier(f.Schema.Target)
	for _, feature := range f.Schema.Features {
		if !feature.IsCategory() {
			reach := max(math.Abs(math.Log(feature.Min)), math.Abs(math.Log(feature.Max)))
			w.variables = append(w.variables, variable{name: w.identifier(feature.Name), reach: reach})
		}
		for i, level := range feature.Levels {
			if i > 0 || !feature.Baseline {
				w.variables = append(w.variables, variable{w.identifier(feature.Name + "_" + level), true, 1})
			}
		}
	}
	w.pieces = make([]piece, f.Model.Units)
	for i, c := range f.Coefficients {
		if p := &w.pieces[i%len(w.pieces)]; f.Schema.Intercept && i < len(w.pieces) {
			p.offset = c
		} else {
			p.slopes = append(p.slopes, c)
		}
	}
	return w
}

// identifier turns a column's name into an unused name of a variable.
func (w *writer) identifier(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name = strings.Join(words, "_")
	if name == "" || unicode.IsDigit([]rune(name)[0]) {
		name = "x" + name
	}
	for w.taken[name] || slices.Contains(reserved, name) {
		name += "_"
	}
	w.taken[name] = true
	return name
}

func (w *writer) number(v float64) string { return strconv.FormatFloat(v, 'g', w.digits, 64) }

// Formula returns the model as an equation over several lines. Under --loglog it
// stays in logs, where nothing overflows.
func (f Fit) Formula() string {
	w := f.writer()
	left := w.target
	if f.Schema.LogLog {
		left = "log(" + left + ")"
	}
	lines := make([]string, len(w.pieces))
	for k, p := range w.pieces {
		switch f.Model.Name {
		case "network":
			lines[k] = fmt.Sprintf("%s*%s(%s)", w.number(f.Model.Weights[k]), f.Model.Activation, w.affine(p, f.Schema.LogLog))
		default:
			lines[k] = w.affine(p.times(w.sharpness), f.Schema.LogLog)
		}
	}
	switch f.Model.Name {
	case "network":
		return fmt.Sprintf("%s = (\n    %s\n)", left, strings.Join(lines, "\n  + "))
	case "max":
		return fmt.Sprintf("%s = max([\n    %s,\n])", left, strings.Join(lines, ",\n    "))
	}
	return fmt.Sprintf("%s = logsumexp([\n    %s,\n]) / %s", left, strings.Join(lines, ",\n    "), w.number(w.sharpness))
}

func (w *writer) affine(p piece, logs bool) string {
	text := w.number(p.offset)
	for j, v := range w.variables {
		sign, name := " + ", v.name
		if p.slopes[j] < 0 {
			sign = " - "
		}
		if logs && !v.indicator {
			name = "log(" + name + ")"
		}
		text += sign + w.number(math.Abs(p.slopes[j])) + "*" + name
	}
	return text
}
