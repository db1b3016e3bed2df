package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
)

// Spec is what the user asks of a table.
type Spec struct {
	Target string
	// Features names the columns of the design. None means all but the target.
	Features []string
	// Categorical names columns that are categories although they hold numbers.
	Categorical                      []string
	NoIntercept, LogLog, DropMissing bool
	// Weights, Offset, Exposure and Cluster name columns that describe the rows.
	Weights, Offset, Exposure, Cluster string
	// Case says whether letter case sets levels apart.
	Case Case
	// Probability is set if the target is modelled as one, so that two other values stand for 0 and 1.
	Probability bool
}

// learner holds the columns of a table whose schema is being worked out.
type learner struct {
	Spec
	t                *dataio.Table
	target           *dataio.Column
	features, forced []*dataio.Column
	extra            rowColumns
	rows             []int
	schema           *Schema
	notes            []string
}

// Learn works out the schema of a table, and encodes the table by it.
func Learn(t *dataio.Table, spec Spec) (d *Data, err error) {
	l := &learner{Spec: spec, t: ownColumns(t), schema: &Schema{Intercept: !spec.NoIntercept, LogLog: spec.LogLog}}
	for _, step := range []func() error{l.choose, l.readNotations, l.checkKinds, l.keepRows, l.learnTarget, l.learnFeatures} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if d, err = l.encode(); err != nil {
		return nil, err
	}
	if d, err = l.settleCase(d); err != nil {
		return nil, err
	}
	for i, c := range l.features {
		if f := &l.schema.Features[i]; f.IsCategory() && !slices.Contains(l.forced, c) {
			d.Warnings = append(d.Warnings, d.spelling(f).doubtCategory(t, c, l.rows, f.Levels)...)
		}
	}
	d.Notes = l.notes
	return d, nil
}

func (l *learner) keepRows() (err error) {
	l.rows, err = completeRows(l.t, slices.Concat([]*dataio.Column{l.target}, l.features, l.extra.all()), l.DropMissing)
	return err
}

func (l *learner) learnTarget() (err error) {
	switch {
	case l.target.FirstText() >= 0:
		l.schema.Outcomes, err = outcomes(l.t, l.target, l.rows)
	case l.Probability:
		l.schema.Outcomes = twoOutcomes(l.target, l.rows)
	}
	return err
}

func (l *learner) learnFeatures() (err error) {
	// Without an intercept the first category keeps all its levels, and stands in for one.
	spansOnes := l.schema.Intercept
	for _, c := range l.features {
		f, confirmed := Feature{Name: c.Name}, slices.Contains(l.forced, c)
		if c.FirstText() < 0 && !confirmed {
			f.Min, f.Max = extent(c, l.rows)
		} else {
			f.KeepCase = l.Case == CaseKeep
			if f.Levels, err = l.schema.spelling(&f).categoryLevels(l.t, c, l.rows, confirmed); err != nil {
				return err
			}
			f.Baseline, spansOnes = spansOnes, true
		}
		l.schema.Features = append(l.schema.Features, f)
	}
	return nil
}

func (l *learner) encode() (*Data, error) {
	d, err := l.schema.encode(l.t, l.features, l.rows)
	if err != nil {
		return nil, err
	}
	if d.Y, err = l.schema.encodeTarget(l.t, l.target, l.rows); err != nil {
		return nil, err
	}
	return d, l.extra.fill(l.t, d)
}

func (l *learner) choose() error {
	t := l.t
	at, err := t.Find(l.Target)
	if err != nil {
		return err
	}
	l.target, l.schema.Target = &t.Columns[at], t.Columns[at].Name
	if l.features, err = findAll(t, l.Features); err != nil {
		return err
	}
	if l.forced, err = findAll(t, l.Categorical); err != nil {
		return err
	}
	if err := l.chooseRowColumns(); err != nil {
		return err
	}
	if slices.Contains(l.features, l.target) {
		return fault.Inputf("%s is the target, so it cannot be among --features", l.target.Name)
	}
	if len(l.Features) == 0 {
		for i := range t.Columns {
			if c := &t.Columns[i]; i != at && !slices.Contains(l.extra.all(), c) {
				l.features = append(l.features, c)
			}
		}
	}
	if len(l.features) == 0 && l.NoIntercept {
		return fault.Inputf("%s has no column but the target, so --no-intercept leaves nothing to fit", t.Source)
	}
	return checkDistinct(t, l.features)
}

// checkDistinct refuses features that a saved model could not tell apart.
func checkDistinct(t *dataio.Table, features []*dataio.Column) error {
	seen := make(map[string]*dataio.Column, len(features))
	for _, c := range features {
		switch earlier := seen[c.Name]; {
		case earlier == c:
			return fault.Inputf("--features names %s twice", c.Name)
		case earlier != nil:
			return fault.Inputf("%s has two columns called %q; rename one of them", t.Source, c.Name)
		}
		seen[c.Name] = c
	}
	return nil
}

func findAll(t *dataio.Table, names []string) ([]*dataio.Column, error) {
	columns := make([]*dataio.Column, len(names))
	for i, name := range names {
		at, err := t.Find(name)
		if err != nil {
			return nil, err
		}
		columns[i] = &t.Columns[at]
	}
	return columns, nil
}

// checkKinds refuses text in a column of numbers, where it is more likely a
// slip than a category.
func (l *learner) checkKinds() error {
	for _, c := range append(l.extra.numeric(), l.target) {
		if c != l.target || mostlyNumbers(c) {
			if err := requireNumbers(l.t, c, "correct the cell, or empty it and add --drop-missing"); err != nil {
				return err
			}
		}
	}
	for _, c := range l.features {
		if mostlyNumbers(c) && !slices.Contains(l.forced, c) {
			if err := requireNumbers(l.t, c, orCategory(c)); err != nil {
				return err
			}
		}
	}
	return nil
}

func orCategory(c *dataio.Column) string {
	return "correct the cell or, if the column is a category, add --categorical " + c.Name
}

func mostlyNumbers(c *dataio.Column) bool {
	lead := 0
	for row, code := range c.Codes {
		if code >= 0 {
			lead--
		} else if !math.IsNaN(c.Values[row]) {
			lead++
		}
	}
	return lead >= 0
}

func requireNumbers(t *dataio.Table, c *dataio.Column, remedy string) error {
	if c.Imag != nil {
		return fault.Inputf("%s: column %s is complex, which a table cannot be; give complex data with --design and --obs", t.Source, c.Name)
	}
	if row := c.FirstText(); row >= 0 {
		return cellError(t, c, row, "%q is not a number; %s", c.Text(row), remedy)
	}
	return nil
}

func cellError(t *dataio.Table, c *dataio.Column, row int, format string, args ...any) error {
	return fault.Inputf("%s: %s, column %s: %s", t.Source, t.Where(row), c.Name, fmt.Sprintf(format, args...))
}

func extent(c *dataio.Column, rows []int) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, row := range rows {
		if v := c.Values[row]; v < low || v > high {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}
