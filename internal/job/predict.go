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
	dropped  int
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
	options.toggle(&p.data.dropMissing, "drop-missing", "leave out rows with an empty or non-finite value")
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
		err = p.loadDesign()
	}
	if err != nil {
		return nil, err
	}
	op, err := operatorOf(p.design)
	if err != nil {
		return nil, err
	}
	columns, err := p.model.Evaluate(op)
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
	return p.encode(source)
}

func (p *prediction) encode(source *dataio.Table) error {
	encoded, err := p.model.Table.Encode(source, p.data.dropMissing)
	if err != nil {
		return err
	}
	p.dropped = p.noteDropped(len(encoded.Rows), source.Rows)
	for _, note := range encoded.Warnings {
		p.warnf("%s", note)
	}
	p.design = &dataio.Array{Source: source.Source, Shape: []int{len(encoded.Rows), encoded.Cols}, Data: encoded.X}
	p.observed = encoded.Y
	return nil
}

func (p *prediction) loadDesign() (err error) {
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
	rows := shape[0]
	if _, err := keepComplete(p.data.dropMissing, p.design); err != nil {
		return err
	}
	p.dropped = p.noteDropped(shape[0], rows)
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
	return p.encode(source)
}

func (p *prediction) report(columns [][]float64) (*Report, error) {
	out := new(Report)
	rows := len(columns[0])
	out.set("rows", rows)
	out.set("dropped", p.dropped)
	inLogs := p.model.Table != nil && p.model.Table.LogLog
	p.describeResidual(out, columns[0], inLogs)
	values := &dataio.Array{Name: "y", Shape: []int{rows}, Data: stack(columns, 1)}
	if len(columns) > 1 {
		values.Shape = append(values.Shape, len(columns))
	}
	if inLogs {
		for i, v := range values.Data {
			values.Data[i] = math.Exp(v)
		}
	}
	if at, value := findNonFinite(values.Data); at >= 0 {
		p.warnf("not every prediction is finite: number %d is %g, as its row lies where the model overflows or is undefined", at/len(columns)+1, value)
	}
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

func (p *prediction) describeResidual(out *Report, predicted []float64, inLogs bool) {
	if p.observed == nil {
		return
	}
	rms := floats.Distance(predicted, p.observed, 2) / math.Sqrt(float64(len(predicted)))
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
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return string(text)
}
