package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/dataio"
)

// Data is an encoded table.
type Data struct {
	*Schema
	// Rows lists the rows of the table that were kept.
	Rows []int
	// X is the design, by rows, with Cols columns.
	X    []float64
	Cols int
	// Y holds the observations. Encode leaves it nil where the table has none.
	Y []float64
	// Weights, Offsets and Clusters are nil unless a column gives them. Offsets includes
	// the log of the exposure, and clusters are numbered from 0.
	Weights, Offsets []float64
	Clusters         []int
	// Notes says how the columns were read, where there was a choice.
	Notes []string
	// Warnings describes doubtful categories, and values that leave the fitted range.
	Warnings []string
}

// Encode applies the schema to a table, which need not have the target. With dropMissing
// it leaves out every row that the model cannot take, such as one with a level never seen.
func (s *Schema) Encode(t *dataio.Table, dropMissing bool) (*Data, error) {
	t = ownColumns(t)
	columns := make([]*dataio.Column, len(s.Features))
	var err error
	for i, f := range s.Features {
		if columns[i], err = s.column(t, f.Name, !f.IsCategory()); err != nil {
			return nil, err
		}
	}
	var extra rowColumns
	if extra.offset, err = s.column(t, s.Offset, true); err != nil {
		return nil, err
	}
	if extra.exposure, err = s.column(t, s.Exposure, true); err != nil {
		return nil, err
	}
	rows, err := completeRows(t, append(extra.all(), columns...), dropMissing)
	if err != nil {
		return nil, err
	}
	var refusal error
	if dropMissing {
		if rows, refusal = s.takenRows(t, columns, rows); len(rows) == 0 {
			return nil, refusal
		}
	}
	d, err := s.encode(t, columns, rows)
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%v; such rows have no prediction", refusal))
	}
	if err := extra.fill(t, d); err != nil {
		return nil, err
	}
	for i := range s.Features {
		if note := s.Features[i].outside(t, columns[i], rows); note != "" {
			d.Warnings = append(d.Warnings, note)
		}
	}
	// A prediction needs no target, so one that cannot be used is no error.
	if target, err := s.column(t, s.Target, s.Outcomes == nil); err == nil && target != nil {
		d.Y, _ = s.encodeTarget(t, target, rows)
	}
	return d, nil
}

// takenRows leaves out the rows whose features the model cannot take, and says why it left out one of them.
func (s *Schema) takenRows(t *dataio.Table, columns []*dataio.Column, rows []int) (_ []int, first error) {
	for i, c := range columns {
		f := &s.Features[i]
		check := func(row int) error { return s.checkPositive(t, c, []int{row}) }
		if f.IsCategory() {
			find := s.spelling(f).finder(t, c, f.Levels)
			check = func(row int) (err error) {
				_, err = find(row)
				return err
			}
		}
		rows = slices.DeleteFunc(rows, func(row int) bool {
			err := check(row)
			first = cmp.Or(first, err)
			return err != nil
		})
	}
	return rows, first
}

// column finds a column that the model needs. It is nil for an empty name.
func (s *Schema) column(t *dataio.Table, name string, numeric bool) (*dataio.Column, error) {
	if name == "" {
		return nil, nil
	}
	at, err := t.Find(name)
	if err != nil {
		return nil, fmt.Errorf("the model needs a column %s: %w", name, err)
	}
	c := &t.Columns[at]
	if !numeric {
		return c, nil
	}
	if notation, known := s.Notations[name]; known {
		return c, notation.orKindred(c).rewrite(t, c)
	}
	return c, requireNumbers(t, c, "the model was fitted with numbers in this column")
}

// ownColumns returns a table whose columns may be replaced.
func ownColumns(t *dataio.Table) *dataio.Table {
	own := *t
	own.Columns = slices.Clone(t.Columns)
	return &own
}

func isMissing(c *dataio.Column, row int) bool {
	v := c.Values[row]
	return v-v != 0 && (c.Codes == nil || c.Codes[row] < 0)
}

// completeRows lists the rows that have a value in each of the columns.
func completeRows(t *dataio.Table, columns []*dataio.Column, dropMissing bool) ([]int, error) {
	incomplete := make([]bool, t.Rows)
	for _, c := range columns {
		gaps := 0
		for row := range incomplete {
			if isMissing(c, row) {
				incomplete[row] = true
				gaps++
			}
		}
		if gaps == t.Rows && gaps > 0 {
			return nil, fault.Inputf("%s: column %s has no values; name the columns to use with --features", t.Source, c.Name)
		}
	}
	if row := slices.Index(incomplete, true); row >= 0 && !dropMissing {
		c := columns[slices.IndexFunc(columns, func(c *dataio.Column) bool { return isMissing(c, row) })]
		what := "empty or not a number"
		if math.IsInf(c.Values[row], 0) {
			what = "infinite"
		}
		return nil, cellError(t, c, row, "the value is %s; add --drop-missing to leave out such rows", what)
	}
	rows := make([]int, 0, t.Rows)
	for row, skip := range incomplete {
		if !skip {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, fault.Inputf("%s has no row with a value in every column that is needed", t.Source)
	}
	return rows, nil
}

// tileRows is how many rows of the design are filled at a time, so that they
// stay in the cache from one column to the next.
const tileRows = 512

// filler writes a feature's columns for rows[lo:hi], with x at the first of them.
type filler func(x []float64, lo, hi int)

func (s *Schema) encode(t *dataio.Table, columns []*dataio.Column, rows []int) (*Data, error) {
	d := &Data{Schema: s, Rows: rows, Cols: len(s.Names())}
	if d.Cols == 0 {
		return nil, fault.Inputf("%s gives the design no column", t.Source)
	}
	if err := limits.Memory(8*float64(len(rows))*float64(d.Cols), "the %d x %d design of %s", len(rows), d.Cols, t.Source); err != nil {
		return nil, err
	}
	var fillers []filler
	at := 0
	if s.Intercept {
		fillers = append(fillers, func(x []float64, _, _ int) {
			for i := 0; i < len(x); i += d.Cols {
				x[i] = 1
			}
		})
		at++
	}
	for i := range s.Features {
		fill, err := d.filler(t, &s.Features[i], columns[i], at)
		if err != nil {
			return nil, err
		}
		fillers = append(fillers, fill)
		at += len(s.Features[i].names())
	}
	d.X = make([]float64, len(rows)*d.Cols)
	for lo := 0; lo < len(rows); lo += tileRows {
		hi := min(lo+tileRows, len(rows))
		for _, fill := range fillers {
			fill(d.X[lo*d.Cols:hi*d.Cols], lo, hi)
		}
	}
	return d, nil
}

// filler checks a feature's values, whose columns of the design start at first.
func (d *Data) filler(t *dataio.Table, f *Feature, c *dataio.Column, first int) (filler, error) {
	if !f.IsCategory() {
		return func(x []float64, lo, hi int) {
			for i, row := range d.Rows[lo:hi] {
				x[i*d.Cols+first] = d.transform(c.Values[row])
			}
		}, d.checkPositive(t, c, d.Rows)
	}
	level, err := d.spelling(f).levelsOf(t, c, d.Rows, f.Levels)
	skipped := len(f.Levels) - len(f.names())
	return func(x []float64, lo, hi int) {
		for i, at := range level[lo:hi] {
			if column := int(at) - skipped; column >= 0 {
				x[i*d.Cols+first+column] = 1
			}
		}
	}, err
}

func (s *Schema) encodeTarget(t *dataio.Table, c *dataio.Column, rows []int) ([]float64, error) {
	y := make([]float64, len(rows))
	if len(s.Outcomes) == 0 {
		for i, row := range rows {
			y[i] = s.transform(c.Values[row])
		}
		if err := s.checkPositive(t, c, rows); err != nil {
			return nil, err
		}
		return y, nil
	}
	if s.LogLog {
		return nil, fault.Inputf("%s: the target %s has two outcomes, which have no logarithm; leave out --loglog", t.Source, c.Name)
	}
	outcome, err := spelling{keepSpaces: s.SpacesCount}.levelsOf(t, c, rows, s.Outcomes)
	if err != nil {
		return nil, err
	}
	for i, v := range outcome {
		y[i] = float64(v)
	}
	return y, nil
}

func (s *Schema) transform(v float64) float64 {
	if s.LogLog {
		return math.Log(v)
	}
	return v
}

func (s *Schema) checkPositive(t *dataio.Table, c *dataio.Column, rows []int) error {
	if !s.LogLog {
		return nil
	}
	for _, row := range rows {
		if v := c.Values[row]; v <= 0 {
			return cellError(t, c, row, "%g has no logarithm, and --loglog needs positive values; remove the row, or shift the column", v)
		}
	}
	return nil
}

// outside describes the values that leave the fitted range, if any do.
func (f *Feature) outside(t *dataio.Table, c *dataio.Column, rows []int) string {
	if f.IsCategory() {
		return ""
	}
	count, first := 0, 0
	for _, row := range slices.Backward(rows) {
		if v := c.Values[row]; v < f.Min || v > f.Max {
			count, first = count+1, row
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%s is outside the fitted range, %g to %g, in %d of %d rows (first at %s: %g); the model is extrapolating there",
		f.Name, f.Min, f.Max, count, len(rows), t.Where(first), c.Values[first])
}
