package job

import (
	"cmp"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/study/diagnose"
)

// diagnosis is one run of diagnose.
type diagnosis struct {
	*task
	program anchored.SolveOptions
	// useFit and estimateFile put another estimate in the place of the program's.
	useFit       bool
	estimateFile string
}

func newDiagnose(c *call) *Command {
	cmd := &Command{
		Name:  "diagnose",
		Short: "Explain a result, from the data alone or against the truth",
		Long: `Solve the program that 'anchored solve' would, and explain its answer.

From the data alone: the spectral gap, the conditioning of the gradients, the active
equations, the shape of the residuals, and the error on held-out equations.

With --truth, also the paper's theory: the anchor's correlation delta, whether it lies
in the cone of the gradients, and the error beside its bound.

The exit status is 0 whatever the diagnosis finds.`,
		Example: `  anchored diagnose --design A.npy --obs y.npy --model square --anchor a.npy --truth x.npy
  anchored diagnose visits.csv --target count --model exp --fit --report visits.html`,
	}
	t := newTask(c)
	d := &diagnosis{task: t}
	t.declareBudget(&d.program, "0, or with --truth the truth's own")
	options := c.under("What to explain")
	options.input(&t.files.truth, "truth", "`file` of the true unknown")
	options.toggle(&d.useFit, "fit", "explain the estimate of 'anchored fit', in place of one program's")
	options.input(&d.estimateFile, "estimate", "explain the estimate in this `file`, as --out wrote it")
	cmd.run = d.run
	return cmd
}

func (d *diagnosis) run() (*Report, error) {
	if d.useFit && d.estimateFile != "" {
		return nil, fault.Inputf("--fit and --estimate each name the estimate to explain; give one of them")
	}
	return d.task.run(d.diagnose)
}

func (d *diagnosis) diagnose() (*result, error) {
	request := diagnose.Request{Program: d.program, Truths: d.truths, Fit: d.useFit, TruthsBudget: !d.given("budget") && !d.given("noise")}
	if d.estimateFile != "" {
		var err error
		if request.Estimates, err = d.readUnknowns("--estimate", d.estimateFile); err != nil {
			return nil, err
		}
	}
	request.Program.Options, request.Program.Anchor = d.options, d.anchor
	all, err := request.Run(d.ctx, d.problem)
	if err != nil {
		return nil, err
	}
	r := new(result)
	each := make([]object, len(all))
	for i, f := range all {
		r.answers = append(r.answers, answer{x: f.X, anchor: f.Solution.Anchor.Flat(), link: d.problem.Link, outcome: string(f.Solution.Status)})
		each[i] = findingFields(f)
	}
	worst := slices.MaxFunc(all, compareFindings)
	r.fields = findingFields(worst)
	if len(all) > 1 {
		r.set("problems", each)
		r.linef("Problems", "%s; the worst, below, is column %d", tally(r.answers, statuses), slices.Index(all, worst)+1)
	}
	d.describeFindings(&r.Report, worst)
	return r, nil
}

// compareFindings orders them from the best to the worst: by the cone test, the
// status, and then delta or else the held-out error.
func compareFindings(a, b *diagnose.Findings) int {
	key := func(f *diagnose.Findings) []float64 {
		status := float64(slices.Index(statuses, f.Solution.Status))
		switch {
		case f.Truth == nil:
			return []float64{0, status, f.HeldOut.Relative}
		case f.Truth.Inside:
			return []float64{0, status, -f.Truth.Delta}
		}
		return []float64{1, status, -f.Truth.Delta}
	}
	return slices.CompareFunc(key(a), key(b), cmp.Compare)
}
