package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/study/diagnose"
)

func init() { registerCommand(newDiagnose) }

// diagnosis is one run of diagnose.
type diagnosis struct {
	*task
	program anchored.SolveOptions
	// useFit and estimateFile put another estimate in the place of the program's.
	useFit       bool
	estimateFile string
}

func newDiagnose(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose [TABLE]",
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
	t, groups := a.newTask(cmd)
	d := &diagnosis{task: t}
	flags := groups.flags(groupModel)
	parsedVar(flags, &d.program.Budget, "budget", parseLevel, "`bound` on the mean of (f_m(x) - y_m)+ (default 0, or with --truth the truth's own)")
	parsedVar(flags, &d.program.Noise, "noise", parseBudgetNoise, "set the budget from the `noise`: gaussian:SIGMA, laplace:B, uniform:A or poisson")
	flags = groups.flags("What to explain")
	flags.StringVar(&t.files.truth, "truth", "", "`file` of the true unknown")
	flags.BoolVar(&d.useFit, "fit", false, "explain the estimate of 'anchored fit', in place of one program's")
	flags.StringVar(&d.estimateFile, "estimate", "", "explain the estimate in this `file`, as --out wrote it")
	groups.attach(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return d.run(args) }
	return cmd
}

func (d *diagnosis) run(args []string) error {
	switch {
	case d.given("budget") && d.given("noise"):
		return fault.Inputf("--noise sets the budget, so it cannot go with --budget; give one of them")
	case d.useFit && d.estimateFile != "":
		return fault.Inputf("--fit and --estimate each name the estimate to explain; give one of them")
	}
	if err := d.state(args); err != nil {
		return err
	}
	r, err := d.diagnose()
	if err != nil {
		return err
	}
	return d.conclude(r)
}

func (d *diagnosis) diagnose() (*result, error) {
	request := diagnose.Request{Program: d.program, Truths: d.truths, Fit: d.useFit, TruthsBudget: !d.given("budget") && !d.given("noise")}
	if d.estimateFile != "" {
		var err error
		if request.Estimates, err = d.readUnknowns("--estimate", d.estimateFile); err != nil {
			return nil, err
		}
	}
	defer d.showProgress()()
	request.Program.Options, request.Program.Anchor = d.options, d.anchor
	all, err := request.Run(d.ctx, d.problem)
	if err != nil {
		return nil, err
	}
	r := &result{trusted: true}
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
	d.describeFindings(&r.summary, worst)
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
