package job

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/data/dataio"
)

func newInspect(c *call) *Command {
	cmd := &Command{
		Name:  "inspect",
		Short: "List what a data file holds",
		Long: `Inspect lists the arrays or the columns in a file, as the other commands see them.
For a single array, or one named as FILE:NAME, it reads the values too and gives their range.`,
		Example: "  anchored inspect data.mat\n  anchored inspect data.mat:A\n  anchored inspect table.csv",
	}
	var spec string
	c.under(groupData).argument(&spec, "file", "the file, or file:name")
	c.declareReading()
	cmd.run = func() (*Report, error) { return c.inspect(spec) }
	return cmd
}

// inspected is an array, a table or a column, as inspect reports it.
type inspected struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Shape   []int  `json:"shape"`
	Complex bool   `json:"complex"`
	Sparse  bool   `json:"sparse"`
	// Refusal says why it cannot serve as data.
	Refusal string      `json:"refusal,omitempty"`
	Values  *valueRange `json:"values,omitempty"`
	Layout  string      `json:"layout,omitempty"`
	Columns []inspected `json:"columns,omitempty"`
}

// valueRange describes the stored values, or the moduli of complex ones.
type valueRange struct {
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
	Missing int     `json:"missing"`
	// Texts counts the distinct texts in a column.
	Texts int `json:"texts,omitempty"`
}

func (c *call) inspect(spec string) (*Report, error) {
	f, err := dataio.Open(spec, c.readOptions())
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.Selected()
	if err != nil {
		return nil, err
	}
	items := make([]inspected, len(entries))
	for i, e := range entries {
		items[i] = inspected{Name: e.Name, Type: e.Type, Shape: e.Shape, Complex: e.Complex, Sparse: e.Sparse, Refusal: e.Refusal}
		if e.Table == nil && (e.Load == nil || len(entries) > 1) {
			continue
		}
		if err := items[i].read(e); err != nil && len(entries) == 1 {
			return nil, f.Blame(err)
		} else if err != nil {
			items[i].Refusal = err.Error()
		}
	}
	return inspectSummary(f.Format, items), nil
}

func (item *inspected) read(e dataio.Entry) error {
	if e.Visit != nil {
		item.Values = newValueRange()
		return e.Visit(func(values []float64) { addValues(item.Values, values, e.Complex) })
	}
	if e.Load != nil {
		array, err := e.Load()
		if err != nil {
			return err
		}
		item.Values = newValueRange()
		addValues(item.Values, array.Data, array.Complex)
		addValues(item.Values, array.Data32, array.Complex)
		return nil
	}
	t, err := e.Table()
	if err != nil {
		return err
	}
	item.Shape, item.Layout = []int{t.Rows, len(t.Columns)}, t.Layout
	for i := range t.Columns {
		item.Columns = append(item.Columns, inspectColumn(&t.Columns[i]))
		item.Complex = item.Complex || t.Columns[i].Imag != nil
	}
	return nil
}

func newValueRange() *valueRange { return &valueRange{Min: math.Inf(1), Max: math.Inf(-1)} }

func (r *valueRange) add(v float64) {
	switch {
	case r.Min <= v && v <= r.Max: // as nearly all are
	case math.Abs(v) <= math.MaxFloat64:
		r.Min, r.Max = min(r.Min, v), max(r.Max, v)
	default:
		r.Missing++
	}
}

func addValues[T float32 | float64](r *valueRange, values []T, isComplex bool) {
	for i := 0; i < len(values); i++ {
		v := float64(values[i])
		if isComplex {
			i++
			v = math.Hypot(v, float64(values[i]))
		}
		r.add(v)
	}
}

func inspectColumn(c *dataio.Column) inspected {
	item := inspected{Name: c.Name, Type: "number", Shape: []int{len(c.Values)}, Complex: c.Imag != nil, Values: newValueRange()}
	for row, v := range c.Values {
		if item.Complex {
			v = math.Hypot(v, c.Imag[row])
		}
		if c.Codes == nil || c.Codes[row] < 0 {
			item.Values.add(v)
		}
	}
	if item.Values.Texts = len(c.Levels); item.Values.Texts > 0 {
		item.Type = "text"
		if item.Values.Min <= item.Values.Max {
			item.Type = "mixed"
		}
	}
	return item
}

func inspectSummary(format string, items []inspected) *Report {
	var s Report
	s.set("format", format)
	s.set("entries", items)
	s.linef("Format", "%s", format)
	s.table(inspectRows("Name", items))
	for _, item := range items {
		if item.Columns != nil {
			s.block("Layout: " + printable(item.Layout))
			s.table(inspectRows("Column", item.Columns))
		}
	}
	return &s
}

func inspectRows(heading string, items []inspected) [][]string {
	const shown = 200
	rows := [][]string{{heading, "Size", "Type", "Contents"}}
	for _, item := range items[:min(len(items), shown)] {
		kind := item.Type
		if item.Complex && !strings.Contains(kind, "complex") {
			kind = "complex " + kind
		}
		if item.Sparse && !strings.Contains(kind, "sparse") {
			kind = "sparse " + kind
		}
		rows = append(rows, []string{printable(item.Name), dataio.ShapeText(item.Shape), printable(kind), item.contents()})
	}
	if len(items) > shown {
		rows = append(rows, []string{fmt.Sprintf("and %d more, which --json lists", len(items)-shown)})
	}
	if len(items) == 1 && items[0].Name == "" {
		return [][]string{rows[0][1:], rows[1][1:]}
	}
	return rows
}

func (item inspected) contents() string {
	r := item.Values
	if r == nil {
		if item.Columns != nil {
			return counted(len(item.Columns), "column")
		}
		return item.Refusal
	}
	var parts []string
	if r.Min <= r.Max {
		parts = append(parts, fmt.Sprintf("%.6g to %.6g", r.Min, r.Max))
		if item.Complex {
			parts[0] += " in modulus"
		}
	}
	if r.Texts > 0 {
		parts = append(parts, counted(r.Texts, "distinct text"))
	}
	if r.Missing > 0 {
		parts = append(parts, fmt.Sprint(r.Missing, " missing or infinite"))
	}
	return strings.Join(parts, ", ")
}

// printable escapes a name that would move the cursor or break the table.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}
