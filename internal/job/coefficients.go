package job

import (
	"fmt"
	"strings"

	"github.com/anchored/anchored/internal/data/table"
)

// describeCoefficients names the entries of a table's estimate, with their
// standard errors if there are any.
func (t *task) describeCoefficients(r *result, standardErrors []float64) {
	x := r.answers[0].x
	if t.table == nil || x == nil {
		return
	}
	names := t.table.Names()
	units := len(x) / len(names)
	header := []string{"Term", "Coefficient"}
	switch {
	case t.model.spec().IsJoint():
		header, standardErrors = header[:1], nil
		for k := range units {
			header = append(header, fmt.Sprint("Unit ", k+1))
		}
	case standardErrors != nil:
		header = append(header, "Std. error")
	}
	rows, list := [][]string{header}, make([]object, len(names))
	for i, name := range names {
		row, values := []string{name}, x[i*units:][:units]
		for _, v := range values {
			row = append(row, fmt.Sprintf("% .7g", v))
		}
		list[i] = object{{"name", name}, {"estimate", values[0]}, {"standard_error", nil}}
		switch {
		case t.model.spec().IsJoint():
			list[i].set("estimate", values)
		case standardErrors != nil && isFinite(standardErrors[i]):
			list[i].set("standard_error", standardErrors[i])
			row = append(row, fmt.Sprintf("%.4g", standardErrors[i]))
		case standardErrors != nil:
			row = append(row, "none")
		}
		rows = append(rows, row)
	}
	r.set("coefficients", list)
	r.table(rows)
	describeCoding(&r.Report, t.table)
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
