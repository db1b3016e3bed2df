package cli

import "fmt"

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
}
