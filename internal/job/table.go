package job

import (
	"errors"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/linop"
)

// tableOnly lists the options that have a meaning only for a table.
var tableOnly = []string{"target", "features", "categorical", "level-case", "no-intercept", "loglog"}

func (f *dataOptions) declareTable(options group) {
	options.argument(&f.table, "table", "a table with a row for each equation, in place of --design and --obs")
	options.text(&f.columns.Target, "target", "`column` of TABLE to explain")
	option(options, &f.columns.Features, "features", parseList, "`columns` of TABLE that explain it, as in A,B (default all others)")
	option(options, &f.columns.Categorical, "categorical", parseList, "`columns` that are categories although they hold numbers")
	option(options, &f.columns.Case, "level-case", parseCase, "whether letter case sets levels apart: `keep`, ignore or auto, by which the target decides (default auto)")
	options.toggle(&f.columns.NoIntercept, "no-intercept", "put no column of ones before the features")
	options.toggle(&f.columns.LogLog, "loglog", "fit the log of the target on the logs of the features")
}

func parseCase(text string) (table.Case, error) {
	return parseChoice(text, table.CaseKeep, table.CaseIgnore, table.CaseAuto)
}

// parseChoice takes one of some keywords, in any letter case.
func parseChoice[T ~string](text string, choices ...T) (T, error) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = string(choice); strings.EqualFold(text, names[i]) {
			return choice, nil
		}
	}
	return "", errors.New("give " + listed(names, "or"))
}

func (t *task) loadTable() error {
	f := &t.data
	if err := t.refuse("is for arrays, and cannot go with the table "+f.table+"; give one or the other", "design", "obs", "phases"); err != nil {
		return err
	}
	source, err := t.readTable("the table", f.table)
	if err != nil {
		return err
	}
	if f.columns.Target == "" {
		return fault.Inputf("%s: name the column to explain with --target; the columns are %s", f.table, firstFew(source.Names()))
	}
	f.columns.DropMissing, f.columns.Probability = f.dropMissing, t.model.name == "logistic"
	if t.table, err = table.Learn(source, t.withoutHeld(f.columns)); err != nil {
		return err
	}
	t.fitOptions.Regression, t.fitOptions.Intercept, t.fitOptions.Names = true, t.table.Intercept, t.table.Names()
	rows := len(t.table.Rows)
	t.dropped = t.noteDropped(rows, source.Rows)
	for _, warning := range t.table.Warnings {
		t.warnf("%s", warning)
	}
	if t.fitOptions.Ridge == 0 {
		t.withinLimits(func(stop halt.Signal) {
			for _, dependence := range t.table.Collinear(stop, t.options.Threads) {
				t.warnf("%s, so the data cannot tell their coefficients apart; leave one out with --features", dependence.Text)
			}
		})
	}
	t.place = func(row int) string { return source.Where(t.table.Rows[row]) }
	t.problem.Observed = mat.NewDense(rows, 1, t.table.Y)
	t.problem.Design, err = linop.FromRows(rows, t.table.Cols, t.table.X)
	return err
}
