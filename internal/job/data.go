package job

import (
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/table"
)

// dataOptions say where the design and the observations are.
type dataOptions struct {
	design, obs string
	// table is the command's argument.
	table       string
	columns     table.Spec
	phases      bool
	dropMissing bool
	// unchecked is a design that was not searched for gaps. The library's first pass finds
	// any, so a pass of our own is needed only to say where in the file one is.
	unchecked *dataio.Array
}

func (f *dataOptions) declare(c *call) {
	options := c.under(groupData)
	options.input(&f.design, "design", "`file` or file:name of the design A, one row for each equation")
	options.input(&f.obs, "obs", "`file` or file:name of the observations y; R columns are R problems")
	options.toggle(&f.phases, "phases", "the design holds angles in radians: use exp(iA)")
	f.declareTable(options)
	options.toggle(&f.dropMissing, "drop-missing", "leave out rows with an empty or non-finite value")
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
	if err := t.refuse("needs a table: name its file, as in 'anchored "+t.Command+" data.csv --target y'", tableOnly...); err != nil {
		return err
	}
	switch {
	case t.problem.Design != nil:
		return nil
	case f.design == "" && f.obs == "":
		return fault.Inputf("give the data: either --design FILE --obs FILE, or TABLE --target COLUMN\nRun '%s --help' for examples", "anchored "+t.Command)
	case f.design == "":
		return fault.Inputf("--obs needs the design that was measured with: add --design FILE")
	case f.obs == "":
		return fault.Inputf("--design needs the observations: add --obs FILE")
	}
	switch file := t.designOnDisk(); {
	case t.held[f.design].Operator != nil:
		return t.loadOperator(t.held[f.design].Operator)
	case t.oracle() != nil:
		return t.loadOracle()
	case file == nil:
		return t.loadArrays()
	case file.Single && !f.phases:
		return loadOnDisk[float32](t, file)
	default:
		return loadOnDisk[float64](t, file)
	}
}

func (t *task) loadArrays() error {
	design, err := t.readDesign(t.data)
	if err != nil {
		return err
	}
	obs, err := t.readObservations(design)
	if err != nil {
		return err
	}
	// With a header too many in both files, their lengths agree.
	if design.HeaderDoubt() != "" && obs.HeaderDoubt() != "" && design.Shape[1] > 1 {
		t.warnf("%s", design.HeaderDoubt())
	}
	if t.data.dropMissing || design.IsSparse() {
		err = t.observe(obs, design)
	} else {
		t.data.unchecked, err = design, t.observe(obs)
	}
	if err != nil {
		return err
	}
	t.problem.Design, err = operatorOf(design)
	return err
}

// observe makes obs the problem's observations. A row with a gap, there or in one of
// the other matrices, is refused or is removed from them all.
func (t *task) observe(obs *dataio.Array, others ...*dataio.Array) (err error) {
	rows := obs.Shape[0]
	if t.kept, err = keepComplete(t.data.dropMissing, append(others, obs)...); err != nil {
		return err
	}
	t.dropped = t.noteDropped(obs.Shape[0], rows)
	t.place = func(row int) string { return obs.Where(t.kept(row)) }
	t.problem.Observed = mat.NewDense(obs.Shape[0], obs.Shape[1], obs.Data)
	return nil
}

// readObservations reads --obs as a real, dense matrix with a row for each row
// of a design, which need have only its source and its shape. It may hold NaN.
func (t *task) readObservations(design *dataio.Array) (*dataio.Array, error) {
	designRows, designCols := design.Shape[0], design.Shape[1]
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
		design.Source, counted(designRows, "row"), designRows, designCols, obs.Source, rows, rows, cols,
		hint+surplusRow(obs, designRows)+surplusRow(design, rows))
}
