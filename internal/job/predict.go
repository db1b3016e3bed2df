package job

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/data/table"
)

// prediction is one run of predict.
type prediction struct {
	*call
	data       dataOptions
	saved, out string
	model      *modelfile.File
	// design is a matrix without gaps. observed is nil unless the table has the target.
	design   *dataio.Array
	observed []float64
	// kept lists the rows of the input that the design holds, of rows in all.
	kept    []int
	rows    int
	offsets []float64
}

func newPredict(c *call) *Command {
	p := &prediction{call: c}
	cmd := &Command{
		Name:  "predict",
		Short: "Evaluate a saved fit on a table or a design",
		Long: `Evaluate a model from 'anchored fit --save' on new rows. A table needs the model's
features, in any order. Without --out the predictions go to standard output, one
line for each row.`,
		Example: `  anchored predict model.json new.csv
  anchored predict model.json --design A.npy --out y.npy`,
		run: p.run,
	}
	options := c.under(groupData)
	options.argument(&p.saved, "model", "the model that fit saved")
	options.argument(&p.data.table, "table", "a table with the model's features")
	options.input(&p.data.design, "design", "`file` or file:name of the design A, in place of a table")
	options.toggle(&p.data.phases, "phases", "the design holds angles in radians (default: as in the fit)")
	options.toggle(&p.data.dropMissing, "drop-missing", "give an empty prediction for a row that the model cannot take, such as one with an empty value")
	options.input(&p.data.columns.Offset, "offset", "`column` or, with --design, file to add to A x (default: the column of the fit)")
	options.input(&p.data.columns.Exposure, "exposure", "`column` or file whose log is added to A x (default: the column of the fit)")
	c.under(groupOutput).output(&p.out, "out", "write the predictions to this `file`, in the format that its extension names")
	c.declareReading()
	return cmd
}

func (p *prediction) run() (_ *Report, err error) {
	if (p.data.table == "") == (p.data.design == "") {
		return nil, fault.Inputf("give the rows to predict: either a table after the model, or --design FILE")
	}
	if err := inOrder(p.loadModel, func() error { return p.claimArrayOutput(p.out) }); err != nil {
		return nil, err
	}
	if p.data.table != "" && p.model.Table != nil {
		err = p.loadTable(p.data.table)
	} else {
		p.data.design = cmp.Or(p.data.design, p.data.table)
		err = inOrder(p.loadDesign, p.loadOffsets)
	}
	if err != nil {
		return nil, err
	}
	op := p.held[p.data.design].Operator
	if op == nil {
		if op, err = operatorOf(p.design); err != nil {
			return nil, err
		}
	}
	columns, err := p.model.Evaluate(op, p.offsets)
	if err != nil {
		return nil, fault.Inputf("%s: %w", p.design.Source, err)
	}
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	return p.report(columns)
}

// loadModel reads the model, and repeats the doubt with which it was saved.
func (p *prediction) loadModel() (err error) {
	if p.model = p.held[p.saved].Model; p.model == nil {
		if err := p.claimInput("the model", p.saved); err != nil {
			return err
		}
		if p.model, err = modelfile.Read(p.saved); err != nil {
			return err
		}
	}
	trusted := []string{"", string(anchored.Optimal), string(anchored.Exact), string(anchored.Plausible)}
	for _, fit := range p.model.Fits {
		if !slices.Contains(trusted, fit.Outcome) {
			p.warnf("%s comes from a run that ended as %q, so check its predictions before you rely on them", p.saved, fit.Outcome)
			break
		}
	}
	return nil
}

func (p *prediction) loadTable(spec string) error {
	if p.data.phases {
		return fault.Inputf("--phases is for a design, and this model was fitted to a table; leave it out")
	}
	source, err := p.readTable("the table", spec)
	if err != nil {
		return err
	}
	// An option stands in for the model's column of the same kind, or for its only one.
	schema, given := *p.model.Table, p.data.columns
	switch {
	case schema.Offset != "" && schema.Exposure != "":
		schema.Offset, schema.Exposure = cmp.Or(given.Offset, schema.Offset), cmp.Or(given.Exposure, schema.Exposure)
	case given.Offset != "" || given.Exposure != "":
		schema.Offset, schema.Exposure = given.Offset, given.Exposure
	}
	inMemory := table.Spec{Offset: p.takeHeld(&schema.Offset), Exposure: p.takeHeld(&schema.Exposure)}
	if err := p.encode(&schema, source); err != nil {
		return err
	}
	return p.addOffsets(inMemory)
}

// loadOffsets reads the offsets that go with a design.
func (p *prediction) loadOffsets() error { return p.addOffsets(p.data.columns) }

// addOffsets adds those of some files, and checks that the model has all that it needs.
func (p *prediction) addOffsets(files table.Spec) error {
	described, err := p.readRowFiles(files, p.rows, p.kept)
	if err != nil {
		return err
	}
	if p.offsets = addOffsets(p.offsets, described.Offsets); p.offsets == nil && (p.model.Offset || p.model.Exposure) {
		flag := "--offset"
		if p.model.Exposure {
			flag = "--exposure"
		}
		return fault.Inputf("the model was fitted with %s, so a prediction needs it too; give %s for these rows", flag, flag)
	}
	return nil
}

func (p *prediction) encode(schema *table.Schema, source *dataio.Table) error {
	encoded, err := schema.Encode(source, p.data.dropMissing)
	if err != nil {
		return err
	}
	p.kept, p.rows, p.offsets = encoded.Rows, source.Rows, encoded.Offsets
	for _, note := range encoded.Warnings {
		p.warnf("%s", note)
	}
	p.design = &dataio.Array{Source: source.Source, Shape: []int{len(encoded.Rows), encoded.Cols}, Data: encoded.X}
	p.observed = encoded.Y
	return nil
}

func (p *prediction) loadDesign() (err error) {
	if op := p.held[p.data.design].Operator; op != nil {
		p.rows, _ = op.Dims()
		p.design, p.kept = &dataio.Array{Source: p.data.design}, keptRows(p.rows, nil)
		return p.refuse(needsEntries, "phases", "drop-missing")
	}
	if p.design, err = p.readDesign(p.data); err != nil {
		return err
	}
	if p.model.Phases && !p.design.Complex {
		if err := exponentiate(p.design); err != nil {
			return err
		}
	}
	shape, n := p.design.Shape, p.model.Unknowns
	if shape[1] == 1 && shape[0] == n && !p.design.IsSparse() {
		shape[0], shape[1] = 1, n
	}
	if schema := p.model.Table; schema != nil && (schema.LogLog || shape[1] != n) {
		return p.encodeFeatures()
	}
	if shape[1] != n {
		return fault.Inputf("%s is %d x %d, but the model has %s; give a design with one column for each", p.design.Source, shape[0], shape[1], counted(n, "unknown"))
	}
	p.rows = shape[0]
	kept, err := keepComplete(p.data.dropMissing, p.design)
	if err != nil {
		return err
	}
	p.kept = keptRows(shape[0], kept)
	return nil
}

// encodeFeatures takes the design's columns as the features of a table's model, in order.
func (p *prediction) encodeFeatures() error {
	a, features := p.design, p.model.Table.Features
	names := make([]string, len(features))
	for i, f := range features {
		names[i] = f.Name
	}
	if a.Shape[1] != len(features) {
		return fault.Inputf("%s has %s, but the model was fitted to a table; give a table, or one column for each of %s",
			a.Source, counted(a.Shape[1], "column"), firstFew(names))
	}
	if err := asReal(a, "the model was fitted to a table of real values"); err != nil {
		return err
	}
	source := &dataio.Table{Source: a.Source, Rows: a.Shape[0], Named: true}
	for i, values := range unstack(a.Data, len(features), 1) {
		source.Columns = append(source.Columns, dataio.Column{Name: names[i], Values: values})
	}
	schema := *p.model.Table
	schema.Offset, schema.Exposure = "", ""
	return p.encode(&schema, source)
}

func (p *prediction) report(columns [][]float64) (*Report, error) {
	out := new(Report)
	out.set("rows", p.rows)
	out.set("dropped", p.rows-len(p.kept))
	if len(p.kept) < p.rows {
		p.warnf("%s of %d cannot be predicted, and the output is empty there", counted(p.rows-len(p.kept), "row"), p.rows)
	}
	inLogs := p.model.Table != nil && p.model.Table.LogLog
	p.describeResidual(out, columns[0], inLogs)
	values := &dataio.Array{Name: "y", Shape: []int{p.rows}, Data: stack(columns, 1)}
	if len(columns) > 1 {
		values.Shape = append(values.Shape, len(columns))
	}
	if inLogs {
		for i, v := range values.Data {
			values.Data[i] = math.Exp(v)
		}
	}
	if at, value := findNonFinite(values.Data); at >= 0 {
		p.warnf("not every prediction is finite: number %d is %g, as its row lies where the model overflows or is undefined", p.kept[at/len(columns)]+1, value)
	}
	values.Data = p.withGaps(values.Data, len(columns))
	out.set("warnings", p.warnings)
	if out.Arrays = append(out.Arrays, values); p.out == "" {
		out.plain = func() string { return rowsText(values.Data, len(columns)) }
	}
	switch {
	case p.out != "":
		if err := dataio.Write(p.out, values); err != nil {
			return nil, err
		}
		out.linef("Wrote", "%s (the predictions, %s)", p.out, sizeText(values))
	case p.Embedded:
	case len(columns) == 1:
		out.set("predictions", values.Data)
	default:
		out.set("predictions", slices.Collect(slices.Chunk(values.Data, len(columns))))
	}
	return out, nil
}

// withGaps returns a row of values for each row of the input, with NaN for those left out.
func (p *prediction) withGaps(values []float64, perRow int) []float64 {
	if len(p.kept) == p.rows {
		return values
	}
	all := slices.Repeat([]float64{math.NaN()}, p.rows*perRow)
	for i, row := range p.kept {
		copy(all[row*perRow:][:perRow], values[i*perRow:])
	}
	return all
}

func (p *prediction) describeResidual(out *Report, predicted []float64, inLogs bool) {
	var misses []float64
	for i, y := range p.observed {
		if isFinite(y) {
			misses = append(misses, y-predicted[i])
		}
	}
	if misses == nil {
		return
	}
	rms := floats.Norm(misses, 2) / math.Sqrt(float64(len(misses)))
	units := ""
	if inLogs {
		units = ", in logs"
	}
	out.set("rms", rms)
	out.linef("Residual", "%.5g RMS against %s%s", rms, p.model.Table.Target, units)
}

func rowsText(values []float64, perRow int) string {
	var text []byte
	for row := range slices.Chunk(values, perRow) {
		for _, v := range row {
			if !math.IsNaN(v) {
				text = strconv.AppendFloat(text, v, 'g', -1, 64)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}
