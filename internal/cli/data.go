package cli

import (
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/linop"
)

// dataFlags say where the design and the observations are.
type dataFlags struct {
	design, obs string
	// table is the command's argument.
	table       string
	columns     table.Spec
	phases      bool
	dropMissing bool
}

// tableFlags have a meaning only for a table.
var tableFlags = []string{"target", "features", "categorical", "no-intercept", "loglog"}

func (f *dataFlags) define(groups *flagGroups) {
	flags := groups.flags(groupData)
	flags.StringVar(&f.design, "design", "", "`file` or file:name of the design A, one row for each equation")
	flags.StringVar(&f.obs, "obs", "", "`file` or file:name of the observations y; R columns are R problems")
	flags.BoolVar(&f.phases, "phases", false, "the design holds angles in radians: use exp(iA)")
	flags.StringVar(&f.columns.Target, "target", "", "`column` of TABLE to explain")
	flags.StringSliceVar(&f.columns.Features, "features", nil, "`columns` of TABLE that explain it, as in A,B (default all others)")
	flags.StringSliceVar(&f.columns.Categorical, "categorical", nil, "`columns` that are categories although they hold numbers")
	flags.BoolVar(&f.columns.NoIntercept, "no-intercept", false, "put no column of ones before the features")
	flags.BoolVar(&f.columns.LogLog, "loglog", false, "fit the log of the target on the logs of the features")
	flags.BoolVar(&f.dropMissing, "drop-missing", false, "leave out rows with an empty or non-finite value")
}

// loadData reads a table or a pair of arrays, unless an extension gave the data.
func (t *task) loadData() error {
	f := &t.data
	if f.table != "" {
		if t.problem.Design != nil {
			return fault.Inputf("the flags already give the data, so the table %s has no use; leave it out", f.table)
		}
		return t.loadTable()
	}
	if err := t.refuse("needs a table: name its file, as in 'anchored "+t.cmd.Name()+" data.csv --target y'", tableFlags...); err != nil {
		return err
	}
	switch {
	case t.problem.Design != nil:
		return nil
	case f.design == "" && f.obs == "":
		return fault.Inputf("give the data: either --design FILE --obs FILE, or TABLE --target COLUMN\nRun '%s --help' for examples", t.cmd.CommandPath())
	case f.design == "":
		return fault.Inputf("--obs needs the design that was measured with: add --design FILE")
	case f.obs == "":
		return fault.Inputf("--design needs the observations: add --obs FILE")
	}
	switch file := t.designOnDisk(); {
	case file == nil:
		return t.loadArrays()
	case file.Single && !f.phases:
		return loadOnDisk[float32](t, file)
	default:
		return loadOnDisk[float64](t, file)
	}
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
	f.columns.DropMissing = f.dropMissing
	if t.table, err = table.Learn(source, f.columns); err != nil {
		return err
	}
	rows := len(t.table.Rows)
	t.dropped = t.noteDropped(rows, source.Rows)
	for _, warning := range t.table.Warnings {
		t.warnf("%s", warning)
	}
	for _, dependence := range t.table.Collinear(t.options.Threads) {
		t.warnf("%s, so the data cannot tell their coefficients apart; leave one out with --features", dependence.Text)
	}
	t.place = func(row int) string { return source.Where(t.table.Rows[row]) }
	t.problem.Observed = mat.NewDense(rows, 1, t.table.Y)
	t.problem.Design, err = linop.FromRows(rows, t.table.Cols, t.table.X)
	return err
}

func (t *task) loadArrays() error {
	design, err := t.readDesign(t.data.design, t.data.phases)
	if err != nil {
		return err
	}
	obs, err := t.readObservations(design.Source, design.Shape[0], design.Shape[1])
	if err != nil {
		return err
	}
	rows := design.Shape[0]
	kept, err := keepComplete(t.data.dropMissing, design, obs)
	if err != nil {
		return err
	}
	t.dropped = t.noteDropped(obs.Shape[0], rows)
	t.place = func(row int) string { return obs.Where(kept(row)) }
	t.problem.Observed = mat.NewDense(obs.Shape[0], obs.Shape[1], obs.Data)
	t.problem.Design, err = operatorOf(design)
	return err
}

// readObservations reads --obs as a real, dense matrix with a row for each row
// of a design, which the other arguments describe. It may hold NaN.
func (t *task) readObservations(design string, designRows, designCols int) (*dataio.Array, error) {
	obs, err := t.readArray("--obs", t.data.obs)
	if err != nil {
		return nil, err
	}
	if err := asMatrix(obs); err != nil {
		return nil, err
	}
	if err := asReal(obs, "observations are real; for phase retrieval give the intensities |z|^2 or the amplitudes |z|"); err != nil {
		return nil, err
	}
	rows, cols := obs.Shape[0], obs.Shape[1]
	if rows == 1 && designRows != 1 {
		rows, cols = cols, rows
		obs.Shape = []int{rows, cols}
	}
	if rows == designRows {
		return obs, nil
	}
	hint := "each row of the design needs one observation"
	switch {
	case cols == designRows:
		hint = "the observations look transposed: save them with one row for each equation"
	case rows == designCols:
		hint = "the design looks transposed: save it with one row for each equation"
	}
	return nil, fault.Inputf("the design %s has %s (%d x %d), but the observations %s have %d (%d x %d); %s",
		design, counted(designRows, "row"), designRows, designCols, obs.Source, rows, rows, cols, hint)
}
