package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/present/report"
	"github.com/anchored/anchored/internal/study/diagnose"
)

func init() { registerExtension(newReporter) }

// reporter writes --report. Its figures are of the first problem.
type reporter struct {
	*task
	path    string
	history report.History
	figures []report.Figure
}

func newReporter(t *task, groups *flagGroups) extension {
	p := &reporter{task: t}
	groups.flags(groupOutput).StringVar(&p.path, "report", "", "write the summary and its plots to this HTML `file`")
	return extension{prepare: p.claim, adjust: p.record, describe: p.draw, write: p.write}
}

func (p *reporter) claim() error {
	if p.given("report") && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(p.path))) {
		return fault.Inputf("--report %q: the report is a web page; give a name that ends in .html", p.path)
	}
	return p.claimOutput("--report", p.path)
}

func (p *reporter) record() error {
	if p.path != "" {
		p.watch(func(step anchored.Progress) {
			if step.Column == 0 {
				p.history.Add(step.Stage, step.Iteration, step.Residual)
			}
		})
	}
	return nil
}

func (p *reporter) draw(r *result) error {
	if p.path == "" || p.follower {
		return nil
	}
	p.figures = p.history.Figures()
	first := r.answers[0]
	if len(first.x) == 0 {
		return nil
	}
	problem := p.problem
	problem.Link = first.link
	e := diagnose.New(problem, 0, p.options.Threads)
	defer e.Close()
	p.figures = slices.Concat(p.figures, report.Fit(p.observedName(), e.Predict(first.x), e.Y), p.picture(e, first.x).Figures())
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
	picture := report.Estimate{X: p.toUsers(x), Complex: p.problem.Design.IsComplex(), Cols: max(e.Link.Traits().Units, 1)}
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
	page := report.Page{
		Title: p.cmd.CommandPath() + ": " + p.subject(), Command: p.commandLine(),
		Facts: slices.Clone(r.lines), Warnings: p.warnings, Figures: p.figures, Blocks: r.blocks,
	}
	if p.problems() > 1 {
		page.Facts = append(page.Facts, [2]string{"Figures", fmt.Sprintf("for the first of the %d problems", p.problems())})
	}
	r.linef("Wrote", "%s (the report)", p.path)
	return atomicfile.Write(p.path, page.Write)
}

// subject names the file of the observations.
func (p *reporter) subject() string {
	if p.table != nil {
		return filepath.Base(p.data.table)
	}
	return filepath.Base(p.data.obs)
}

// commandLine restates the call for a POSIX shell, with its flags in alphabetical order.
func (p *reporter) commandLine() string {
	words := slices.Clone(p.cmd.Flags().Args())
	p.cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch list, isList := flag.Value.(pflag.SliceValue); {
		case isList:
			words = append(words, "--"+flag.Name, strings.Join(list.GetSlice(), ","))
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		case flag.NoOptDefVal != "":
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		default:
			words = append(words, "--"+flag.Name, flag.Value.String())
		}
	})
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'`\\<>&|;()[]{}*?$#!~") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return p.cmd.CommandPath() + " " + strings.Join(words, " ")
}
