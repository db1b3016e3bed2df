package table

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
)

// rowColumns describe the rows, and are no features. Any of them may be nil.
type rowColumns struct{ weights, offset, exposure, cluster *dataio.Column }

func (r rowColumns) all() []*dataio.Column {
	return slices.DeleteFunc([]*dataio.Column{r.weights, r.offset, r.exposure, r.cluster}, func(c *dataio.Column) bool { return c == nil })
}

func (r rowColumns) numeric() []*dataio.Column {
	r.cluster = nil
	return r.all()
}

func (l *learner) chooseRowColumns() error {
	for _, role := range []struct {
		flag, name string
		column     **dataio.Column
	}{
		{"--row-weights", l.Weights, &l.extra.weights}, {"--offset", l.Offset, &l.extra.offset},
		{"--exposure", l.Exposure, &l.extra.exposure}, {"--cluster", l.Cluster, &l.extra.cluster},
	} {
		if role.name == "" {
			continue
		}
		at, err := l.t.Find(role.name)
		if err != nil {
			return fault.Inputf("%s takes a column of the table: %w", role.flag, err)
		}
		if *role.column = &l.t.Columns[at]; *role.column == l.target {
			return fault.Inputf("%s is the target, so it cannot be the column of %s", l.target.Name, role.flag)
		}
	}
	if c := l.extra.offset; c != nil {
		l.schema.Offset = c.Name
	}
	if c := l.extra.exposure; c != nil {
		l.schema.Exposure = c.Name
	}
	return nil
}

// Describe returns the Weights, Offsets or Clusters that the columns which spec names
// give to some rows of a table. It needs no target.
func Describe(t *dataio.Table, spec Spec, rows []int) (*Data, error) {
	l := &learner{Spec: spec, t: t, schema: new(Schema)}
	if err := l.chooseRowColumns(); err != nil {
		return nil, err
	}
	for _, c := range l.extra.all() {
		if at := slices.IndexFunc(rows, func(row int) bool { return isMissing(c, row) }); at >= 0 {
			return nil, cellError(t, c, rows[at], "the value is empty or not finite; give one for each row")
		}
	}
	for _, c := range l.extra.numeric() {
		if err := requireNumbers(t, c, "correct the cell"); err != nil {
			return nil, err
		}
	}
	d := &Data{Rows: rows}
	return d, l.extra.fill(t, d)
}

// fill checks the columns, and sets what they say of d's rows.
func (r rowColumns) fill(t *dataio.Table, d *Data) error {
	if c := r.weights; c != nil {
		d.Weights = kernel.Pick(c.Values, d.Rows)
		if at := slices.IndexFunc(d.Weights, func(w float64) bool { return w < 0 }); at >= 0 {
			return cellError(t, c, d.Rows[at], "the weight %g is negative; correct it, or give 0 to leave the row out", d.Weights[at])
		}
		if slices.Max(d.Weights) == 0 {
			return cellError(t, c, d.Rows[0], "this weight is 0, and so are all others, which leaves nothing to fit; give a positive weight to the rows that count")
		}
	}
	if c := r.offset; c != nil {
		d.Offsets = kernel.Pick(c.Values, d.Rows)
	}
	if c := r.exposure; c != nil {
		if d.Offsets == nil {
			d.Offsets = make([]float64, len(d.Rows))
		}
		for i, row := range d.Rows {
			if c.Values[row] <= 0 {
				return cellError(t, c, row, "an exposure of %g has no logarithm; correct it, or remove the row, in which nothing could happen", c.Values[row])
			}
			d.Offsets[i] += math.Log(c.Values[row])
		}
	}
	if r.cluster != nil {
		return d.numberClusters(t, r.cluster)
	}
	return nil
}

// numberClusters takes labels that differ in case as different, as codes often do.
func (d *Data) numberClusters(t *dataio.Table, c *dataio.Column) error {
	numbers, weighted := map[string]int{}, map[int]bool{}
	d.Clusters = make([]int, len(d.Rows))
	for i, row := range d.Rows {
		label := spelling{keepCase: true}.key(c.Text(row))
		if _, seen := numbers[label]; !seen {
			numbers[label] = len(numbers)
		}
		if d.Clusters[i] = numbers[label]; len(weighted) < 2 && (d.Weights == nil || d.Weights[i] > 0) {
			weighted[d.Clusters[i]] = true
		}
	}
	if len(weighted) < 2 {
		return cellError(t, c, d.Rows[0], "all rows are in one cluster, such as %q here, and errors need several to compare; "+
			"name a column with more groups, or leave out --cluster", c.Text(d.Rows[0]))
	}
	return nil
}
