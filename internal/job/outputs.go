package job

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// resultOptions name the files that belong to an answer.
type resultOptions struct {
	out, save, truth string
}

// result is what solve or fit found.
type result struct {
	Report
	// answers has one entry for each column of observations.
	answers []answer
	// estimates is set by fit.
	estimates []*anchored.Estimate
}

// answer is the outcome of one problem.
type answer struct {
	// x is the estimate, flat, or nil if there is none. anchor may be nil.
	x, anchor []float64
	// link is the problem's, with whatever the fit chose of it.
	link link.Link
	// outcome is the status or the verdict.
	outcome string
	// formula and posynomial restate a surrogate in the saved model.
	formula, posynomial string
}

// declareResults declares the options of a command that gives an answer.
func (t *task) declareResults(c *call) {
	options := c.under(groupOutput)
	options.output(&t.files.out, "out", "write the estimate to this `file`, in the format that its extension names")
	options.output(&t.files.save, "save", "write the model to this JSON `file`, for predict")
	options.input(&t.files.truth, "truth", "`file` of the true unknown, if known: report the estimate's distance from it")
	c.under(groupSolver).output(&t.options.Checkpoint, "checkpoint", "keep the state in this `file`, and resume from it if it exists")
}

func (t *task) claimResults() error {
	return inOrder(
		func() error { return t.claimArrayOutput(t.files.out) },
		func() error { return t.claimOutput("--save", t.files.save) },
		func() error { return t.claimOutput("--checkpoint", t.options.Checkpoint) },
	)
}

// conclude completes the report and writes the files.
func (t *task) conclude(r *result) (*Report, error) {
	for _, e := range t.extensions {
		if e.adopt != nil {
			e.adopt(r)
		}
	}
	t.describeError(r)
	t.describeProblem(r)
	for _, e := range t.extensions {
		if e.describe != nil {
			if err := e.describe(r); err != nil {
				return nil, err
			}
		}
	}
	if slices.ContainsFunc(r.answers, func(a answer) bool { return a.x != nil }) {
		r.Arrays, r.Model = slices.Insert(r.Arrays, 0, t.estimate(r)), t.savedModel(r)
	}
	if !t.follower {
		if err := t.writeResults(r); err != nil {
			return nil, err
		}
	}
	r.set("warnings", t.warnings)
	// A copy lets go of the answers.
	return new(r.Report), nil
}

func (t *task) describeProblem(r *result) {
	equations := t.equations()
	n := t.unknowns()
	noun := "real unknown"
	if t.isComplex() && !t.problem.Real && !t.problem.NonNeg {
		noun = "complex unknown"
	}
	spec := catalog.Of(r.answers[0].link)
	text := fmt.Sprintf("%s model, %s, %s", spec.Name, counted(equations, "equation"), counted(n, noun))
	if spec.IsJoint() {
		text += " in each of " + counted(spec.Units, "unit")
		r.set("units", spec.Units)
	}
	if t.problems() > 1 {
		text += fmt.Sprintf("; %d problems", t.problems())
	}
	if t.Ranks.Size() > 1 {
		text += fmt.Sprintf("; on %d ranks", t.Ranks.Size())
	}
	if ranks := t.Ranks.Size() + t.idle; ranks > 1 {
		r.set("ranks", ranks)
	}
	r.linef("Problem", "%s", text)
	r.set("model", spec.Name)
	r.set("equations", equations)
	r.set("unknowns", n)
	r.set("dropped", t.dropped)
}

// mostMatchedUnits bounds the search over the orders of units, which doubles with each.
const mostMatchedUnits = 20

// describeError reports the largest distance from --truth.
func (t *task) describeError(r *result) {
	if t.truths == nil || t.units() > mostMatchedUnits {
		return
	}
	worst := 0.0
	for i, a := range r.answers {
		if a.x == nil {
			worst = math.NaN()
			break
		}
		if t.pictures != nil {
			a.x = t.pictures.comparable(a.x)
		}
		truth := synth.Problem{Spec: synth.Spec{Link: a.link, Complex: t.isComplex()}, Truth: t.truths[i]}
		worst = max(worst, truth.Error(a.x))
	}
	r.set("error", worst)
	r.linef("Error", "%.3g, relative to the truth, up to the model's symmetry", worst)
}

func (t *task) writeResults(r *result) error {
	for _, e := range t.extensions {
		if e.write != nil {
			if err := e.write(r); err != nil {
				return err
			}
		}
	}
	f := &t.files
	if f.out == "" && f.save == "" {
		if t.table == nil && t.find("out") != nil && !t.Embedded && !r.hasLine("Wrote") {
			r.linef("Wrote", "nothing; add --out FILE to keep the estimate")
		}
		return nil
	}
	if r.Model == nil {
		t.warnf("there is no estimate, so none was written")
		return nil
	}
	if f.out != "" {
		estimate := r.Arrays[0]
		if err := dataio.Write(f.out, estimate); err != nil {
			return err
		}
		r.linef("Wrote", "%s (the estimate, %s)", f.out, sizeText(estimate))
	}
	if f.save == "" {
		return nil
	}
	r.linef("Wrote", "%s (the model, for 'anchored predict')", f.save)
	return modelfile.Write(f.save, r.Model)
}

func sizeText(a *dataio.Array) string {
	kind := "real"
	if a.Complex {
		kind = "complex"
	}
	if len(a.Shape) == 1 {
		return counted(a.Shape[0], kind+" value")
	}
	return dataio.ShapeText(a.Shape) + " " + kind + " values"
}

// estimate lays out the answers as --out has them, with the problems along the
// last axis. An answer with fewer units than another, or with no point, is
// filled with NaN.
func (t *task) estimate(r *result) *dataio.Array {
	a := &dataio.Array{Name: "x", Shape: t.unknownShape(), Complex: t.isComplex()}
	n := t.unknowns()
	perRow := a.Width()
	for _, one := range r.answers {
		perRow = max(perRow, len(one.x)/n)
	}
	if t.model.units.auto {
		a.Shape[1] = perRow
	}
	columns := make([][]float64, len(r.answers))
	for i, one := range r.answers {
		columns[i] = slices.Repeat([]float64{math.NaN()}, n*perRow)
		x := t.toUsers(one.x)
		for row, own := 0, len(x)/n; row < n; row++ {
			copy(columns[i][row*perRow:], x[row*own:][:own])
		}
	}
	if a.Data = stack(columns, a.Width()); len(columns) > 1 {
		a.Shape = append(a.Shape, len(columns))
	}
	if a.Complex && (t.problem.Real || t.problem.NonNeg) {
		a.Data, a.Complex = unstack(a.Data, 2, 1)[0], false
	}
	return a
}

func (t *task) savedModel(r *result) *modelfile.File {
	n := t.unknowns()
	file := &modelfile.File{Unknowns: n, Complex: t.isComplex(), Phases: t.data.phases}
	if t.table != nil {
		file.Table = t.table.Schema
	}
	columns := t.data.columns
	file.Offset, file.Exposure, file.RowWeights = columns.Offset != "", columns.Exposure != "", columns.Weights
	for _, a := range r.answers {
		file.Fits = append(file.Fits, modelfile.Fit{
			Model: t.savedLink(a.link), Coefficients: t.toUsers(a.x), Outcome: a.outcome, Formula: a.formula, Posynomial: a.posynomial,
			Quantile: t.fitOptions.Quantile, Ridge: t.fitOptions.Ridge,
		})
	}
	return file
}
