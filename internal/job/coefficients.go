package job

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/table"
)

// showsErrors reports whether the summary lists coefficients with errors.
func (t *task) showsErrors(e *anchored.Estimate) bool {
	return e != nil && !e.StdErr.IsEmpty() && !t.model.spec().IsJoint() && t.namesCoefficients()
}

// namesCoefficients reports whether the summary lists the entries of the estimate. Those
// of a design are listed once their errors are asked for.
func (t *task) namesCoefficients() bool {
	return t.table != nil || (t.given("errors") || t.given("cluster")) && t.problems() == 1 && !t.isComplex() && t.data.design != ""
}

// describeCoefficients names the entries of the answer, with the errors of e, which may be nil.
func (t *task) describeCoefficients(r *result, e *anchored.Estimate) {
	x := r.answers[0].x
	if x == nil || !t.namesCoefficients() {
		return
	}
	names := t.fitOptions.Names
	for j := len(names); j < t.unknowns(); j++ {
		names = append(names, fmt.Sprint("x", j+1))
	}
	units, joint := len(x)/len(names), t.model.spec().IsJoint()
	rows, list := [][]string{{"Term", "Coefficient"}}, make([]object, len(names))
	if joint {
		rows[0] = rows[0][:1]
		for k := range units {
			rows[0] = append(rows[0], fmt.Sprint("Unit ", k+1))
		}
	}
	for i, name := range names {
		row, values := []string{name}, x[i*units:][:units]
		for _, v := range values {
			row = append(row, fmt.Sprintf("% .7g", v))
		}
		list[i] = object{{"name", name}, {"estimate", values[0]}, {"standard_error", nil}, {"lower", nil}, {"upper", nil}, {"p_value", nil}}
		if rows = append(rows, row); joint {
			list[i].set("estimate", values)
		}
	}
	if t.showsErrors(e) {
		addErrors(rows, list, e)
	}
	r.set("coefficients", list)
	r.table(rows)
	if t.showsErrors(e) {
		describeUndefined(&r.Report, names, e.Undefined)
	}
	if t.table != nil {
		describeCoding(&r.Report, t.table)
	}
}

// addErrors adds to each coefficient's row of text and to its fields.
func addErrors(rows [][]string, list []object, e *anchored.Estimate) {
	se, lower, upper, p := e.StdErr.Flat(), e.Lower.Flat(), e.Upper.Flat(), e.PValue.Flat()
	if slices.ContainsFunc(se, isFinite) {
		rows[0] = append(rows[0], "Std. error", "95% from", "to", "p-value")
	}
	for i := range list {
		if !isFinite(se[i]) {
			if e.Undefined != nil {
				list[i].set("undefined", e.Undefined[i])
			}
			if slices.ContainsFunc(se, isFinite) {
				rows[i+1] = append(rows[i+1], "none", "", "", "")
			}
			continue
		}
		list[i].set("standard_error", se[i])
		list[i].set("lower", lower[i])
		list[i].set("upper", upper[i])
		list[i].set("p_value", p[i])
		// The ends show two digits of the error, however small it is beside them.
		digits := 4
		for digits < 12 && math.Abs(upper[i]) > se[i]*math.Pow10(digits-2) {
			digits++
		}
		rows[i+1] = append(rows[i+1], fmt.Sprintf("%.4g", se[i]), fmt.Sprintf("% .*g", digits, lower[i]), fmt.Sprintf("% .*g", digits, upper[i]), pValueText(p[i]))
	}
}

func pValueText(p float64) string {
	switch {
	case math.IsNaN(p):
		return "none"
	case p < 1e-15:
		return "<1e-15"
	}
	return fmt.Sprintf("%.2g", p)
}

// describeUndefined gives each reason for a missing error once, with the terms that have it.
func describeUndefined(out *Report, names, reasons []string) {
	for i, reason := range reasons {
		if reason == "" || slices.Index(reasons, reason) < i {
			continue
		}
		var terms []string
		for k, name := range names {
			if reasons[k] == reason {
				terms = append(terms, printable(name))
			}
		}
		if len(terms) == len(names) {
			terms = []string{"any term"}
		}
		out.linef("No error", "for %s: %s", firstFew(terms), reason)
	}
}

// describeCoding says what the numbers stand for where the table has text.
func describeCoding(out *Report, schema *table.Data) {
	for _, note := range schema.Notes {
		out.linef("Columns", "%s", printable(note))
	}
	out.set("column_notes", schema.Notes)
	if o := schema.Outcomes; o != nil {
		out.linef("Target", "%s is 0 for %q and 1 for %q", printable(schema.Target), o[0], o[1])
		out.set("outcomes", o)
	}
	var baselines []string
	for _, f := range schema.Features {
		if f.Baseline {
			baselines = append(baselines, printable(f.Name+"="+f.Levels[0]))
		}
	}
	if baselines != nil {
		out.linef("Baseline", "%s", strings.Join(baselines, ", "))
	}
}
