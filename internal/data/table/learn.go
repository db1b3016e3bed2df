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
}

// Learn works out the schema of a table, and encodes the table by it.
func Learn(t *dataio.Table, spec Spec) (*Data, error) {
	target, features, err := spec.choose(t)
	if err != nil {
		return nil, err
	}
	forced, err := findAll(t, spec.Categorical)
	if err != nil {
		return nil, err
	}
	if err := checkKinds(t, target, features, forced); err != nil {
		return nil, err
	}
	rows, err := completeRows(t, append([]*dataio.Column{target}, features...), spec.DropMissing)
	if err != nil {
		return nil, err
	}
	schema := &Schema{Target: target.Name, Intercept: !spec.NoIntercept, LogLog: spec.LogLog}
	if target.FirstText() >= 0 {
		if schema.Outcomes, err = outcomes(t, target, rows); err != nil {
			return nil, err
		}
	}
	// Without an intercept the first category keeps all its levels, and stands in for one.
	spansOnes := schema.Intercept
	var doubts []string
	for _, c := range features {
		f := Feature{Name: c.Name}
		if c.FirstText() < 0 && !slices.Contains(forced, c) {
			f.Min, f.Max = extent(c, rows)
		} else {
			if f.Levels, err = categoryLevels(t, c, rows); err != nil {
				return nil, err
			}
			f.Baseline, spansOnes = spansOnes, true
			if !slices.Contains(forced, c) {
				doubts = append(doubts, doubtCategory(t, c, rows, f.Levels)...)
			}
		}
		schema.Features = append(schema.Features, f)
	}
	d, err := schema.encode(t, features, rows)
	if err != nil {
		return nil, err
	}
	d.Warnings = doubts
	d.Y, err = schema.encodeTarget(t, target, rows)
	return d, err
}

func (spec Spec) choose(t *dataio.Table) (target *dataio.Column, features []*dataio.Column, err error) {
	at, err := t.Find(spec.Target)
	if err != nil {
		return nil, nil, err
	}
	target = &t.Columns[at]
	if features, err = findAll(t, spec.Features); err != nil {
		return nil, nil, err
	}
	if slices.Contains(features, target) {
		return nil, nil, fault.Inputf("%s is the target, so it cannot be among --features", target.Name)
	}
	if len(spec.Features) == 0 {
		for i := range t.Columns {
			if i != at {
				features = append(features, &t.Columns[i])
			}
		}
	}
	if len(features) == 0 && spec.NoIntercept {
		return nil, nil, fault.Inputf("%s has no column but the target, so --no-intercept leaves nothing to fit", t.Source)
	}
	return target, features, checkDistinct(t, features)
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
func checkKinds(t *dataio.Table, target *dataio.Column, features, forced []*dataio.Column) error {
	if mostlyNumbers(target) {
		if err := requireNumbers(t, target, "correct the cell, or empty it and add --drop-missing"); err != nil {
			return err
		}
	}
	for _, c := range features {
		if mostlyNumbers(c) && !slices.Contains(forced, c) {
			remedy := "correct the cell or, if the column is a category, add --categorical " + c.Name
			if err := requireNumbers(t, c, remedy); err != nil {
				return err
			}
		}
	}
	return nil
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
