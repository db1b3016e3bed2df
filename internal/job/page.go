package job

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/present/report"
	"github.com/anchored/anchored/internal/study/diagnose"
)

// reporter writes --report. Its figures are of the first problem.
type reporter struct {
	*task
	path    string
	history report.History
}

func newReporter(t *task) extension {
	p := &reporter{task: t}
	t.under(groupOutput).output(&p.path, "report", "write the summary and its plots to this HTML `file`")
	return extension{prepare: p.claim, adjust: p.record, describe: p.draw, write: p.write}
}

func (p *reporter) claim() error {
	if p.given("report") && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(p.path))) {
		return fault.Inputf("--report %q: the report is a web page; give a name that ends in .html", p.path)
	}
	return p.claimOutput("--report", p.path)
}

func (p *reporter) record() error {
	if p.path != "" || p.Embedded {
		p.watch(func(step anchored.Progress) {
			if step.Column == 0 {
				p.history.Add(step.Stage, step.Iteration, step.Residual)
			}
		})
	}
	return nil
}

func (p *reporter) draw(r *result) error {
	r.page.Title, r.page.Warnings = "anchored "+p.Command, p.warnings
	if !p.inMemory(p.observationsFile()) {
		r.page.Title += ": " + filepath.Base(p.observationsFile())
	}
	if (p.path == "" && !p.Embedded) || p.follower {
		return nil
	}
	if p.problems() > 1 {
		r.page.Facts = [][2]string{{"Figures", fmt.Sprintf("for the first of the %d problems", p.problems())}}
	}
	if !p.Embedded {
		r.page.Command = strings.Join(slices.Concat([]string{"anchored", p.Command}, p.restate(slices.Sorted(maps.Keys(p.Options))...)), " ")
	}
	// A copy, since the report must not keep the task and its data alive.
	history := p.history
	r.plots = []func() []report.Figure{history.Figures}
	first := r.answers[0]
	if len(first.x) == 0 {
		return nil
	}
	if p.pictures != nil {
		r.page.Figures = append(r.page.Figures, p.pictures.figures(first.x)...)
		return nil
	}
	problem := p.problem
	problem.Link = first.link
	e := diagnose.New(problem, 0, p.options.Threads)
	defer e.Close()
	if (p.path != "" || p.Figures) && p.oracle() == nil {
		fit := report.Fit(p.observedName(), e.Predict(first.x), e.Y)
		r.plots = append(r.plots, func() []report.Figure { return fit })
	}
	r.plots = append(r.plots, p.picture(e, first.x).Figures)
	return nil
}

func (p *reporter) observedName() string {
	switch {
	case p.table == nil:
		return "y"
	case p.table.LogLog:
		return "log " + p.table.Target
	}
	return p.table.Target
}

func (p *reporter) picture(e *diagnose.Equations, x []float64) report.Estimate {
	picture := report.Estimate{X: p.toUsers(x), Complex: p.isComplex(), Cols: max(e.Link.Traits().Units, 1)}
	if p.structure.shape != nil {
		picture.Cols = p.structure.shape[1]
	}
	if p.truths != nil && len(p.truths[0]) == len(x) {
		picture.Truth = p.toUsers(e.Turn(p.truths[0], x))
	}
	if picture.Complex && (p.problem.Real || p.problem.NonNeg) {
		picture.Complex, picture.X, picture.Truth = false, unstack(picture.X, 2, 1)[0], unstack(picture.Truth, 2, 1)[0]
	}
	return picture
}

func (p *reporter) write(r *result) error {
	if p.path == "" {
		return nil
	}
	r.page.Warnings = p.warnings
	defer r.linef("Wrote", "%s (the report)", p.path)
	return atomicfile.Write(p.path, r.WriteHTML)
}
