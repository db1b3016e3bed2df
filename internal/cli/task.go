package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/operator/optics"
)

// task is one run of a command that states a problem, such as solve or fit.
type task struct {
	*app
	cmd *cobra.Command

	data      dataFlags
	model     modelFlags
	structure structureFlags
	files     resultFlags
	// anchorFlag is a recipe's name or a file.
	anchorFlag string
	// memory is --memory in bytes, or 0.
	memory float64

	// problem, anchor and options are what the library gets.
	problem anchored.Problem
	anchor  anchored.Anchor
	options anchored.Options
	// fitOptions holds the rest of what fit gets.
	fitOptions anchored.FitOptions
	// table is set if the data came from one.
	table *table.Data
	// spectra is set if the library's unknown is the spectrum of the user's picture.
	spectra *optics.Spectra
	// allEquations is set if problem holds only this rank's share of them.
	allEquations int
	// dropped counts the rows that --drop-missing left out.
	dropped int
	// place, if set, names the line or row of its file that an equation came from.
	place func(row int) string
	// truths holds --truth, flat, for each column of observations.
	truths [][]float64

	extensions []extension
}

// extension adds to the commands that state a problem. Its steps run in this
// order, and any of them may be nil.
type extension struct {
	// prepare checks flags and claims outputs, before any file is read.
	prepare func() error
	// load is a source of data. If its flags are in use, it sets the problem's
	// Design and Observed, and may set the model's name and the unknown's shape.
	load func() error
	// adjust sees the whole problem, before the work starts.
	adjust func() error
	// compute may do the work in the command's place, or return nil to leave it.
	compute func() (*result, error)
	// describe adds to the summary.
	describe func(*result) error
	// write writes files. The summary is complete by then, but for the list of
	// files. In a cluster it runs on one rank only.
	write func(*result) error
}

var extensionBuilders []func(*task, *flagGroups) extension

// registerExtension adds an extension. Call it from an init function. build runs
// once for each command, which t.cmd.Name() names, and defines the flags.
func registerExtension(build func(t *task, groups *flagGroups) extension) {
	extensionBuilders = append(extensionBuilders, build)
}

// newTask gives a command the flags that state a problem. The command adds its
// own to the groups, and then attaches them.
func (a *app) newTask(cmd *cobra.Command) (*task, *flagGroups) {
	t, groups := &task{app: a, cmd: cmd}, new(flagGroups)
	cmd.Args = atMostOneTable
	t.data.define(groups)
	t.model.define(groups, t.fits())
	t.defineAnchor(groups)
	t.structure.define(groups, t.fits())
	t.defineOptions(groups)
	for _, build := range extensionBuilders {
		t.extensions = append(t.extensions, build(t, groups))
	}
	a.addReadFlags(groups)
	return t, groups
}

func atMostOneTable(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return errors.New("only one table can be given, and there are " + listed(args, "and") + "; give arrays with --design and --obs")
	}
	return nil
}

// fits reports whether the command is fit, which chooses what solve must be told.
func (t *task) fits() bool { return t.cmd.Name() == "fit" }

// given reports whether the user gave a flag.
func (t *task) given(flag string) bool { return t.cmd.Flags().Changed(flag) }

func (t *task) defineOptions(groups *flagGroups) {
	flags, o := groups.flags(groupSolver), &t.options
	parsedVar(flags, &o.Tol, "tol", parseFraction, "relative `tolerance` (default 1e-6)")
	parsedVar(flags, &o.MaxIter, "max-iter", parseLimit, "stop each problem after `N` iterations")
	parsedVar(flags, &o.TimeLimit, "time-limit", parseDuration, "stop after this `time`: seconds, or as in 500ms, 90s, 2h")
	parsedVar(flags, &o.Threads, "threads", parseLimit, "use at most `N` cores (default all)")
	flags.Uint64Var(&o.Seed, "seed", 0, "`seed` of the random starts")
}

// watch adds a listener to the library's progress.
func (t *task) watch(listen func(anchored.Progress)) {
	earlier := t.options.Progress
	t.options.Progress = func(p anchored.Progress) {
		if earlier != nil {
			earlier(p)
		}
		listen(p)
	}
}

// state reads the files, and leaves the problem that they and the flags state.
func (t *task) state(args []string) error {
	if len(args) > 0 {
		t.data.table = args[0]
	}
	t.reading.Threads = t.options.Threads
	return inOrder(
		t.model.checkEarly,
		t.claimResults,
		t.step(func(e extension) func() error { return e.prepare }),
		t.step(func(e extension) func() error { return e.load }),
		t.loadData,
		t.buildLink,
		t.buildRegularizers,
		t.loadAnchor,
		t.loadTruth,
		t.step(func(e extension) func() error { return e.adjust }),
	)
}

// run states the problem, has compute answer it, and reports the answer.
func (t *task) run(args []string, compute func() (*result, error)) error {
	if err := t.state(args); err != nil {
		return err
	}
	r, err := t.compute(compute)
	if err != nil {
		return t.placeError(err)
	}
	return t.conclude(r)
}

func (t *task) compute(standard func() (*result, error)) (*result, error) {
	share, err := t.ownShare()
	if err != nil {
		return nil, err
	}
	defer func(whole anchored.Problem) { t.problem = whole }(t.problem)
	t.problem = share
	defer t.showProgress()()
	for _, e := range t.extensions {
		if e.compute == nil {
			continue
		}
		if r, err := e.compute(); r != nil || err != nil {
			return r, err
		}
	}
	return standard()
}

// step returns a function that runs one step of every extension.
func (t *task) step(pick func(extension) func() error) func() error {
	steps := make([]func() error, len(t.extensions))
	for i, e := range t.extensions {
		steps[i] = pick(e)
	}
	return func() error { return inOrder(steps...) }
}

// inOrder runs the steps that are not nil, until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if step == nil {
			continue
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// refuse names the first of the flags that was given, with the reason why it cannot be.
func (t *task) refuse(reason string, flags ...string) error {
	return refuseFlags(t.cmd, reason, flags...)
}

func refuseFlags(cmd *cobra.Command, reason string, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return fault.Inputf("--%s %s", flag, reason)
		}
	}
	return nil
}
