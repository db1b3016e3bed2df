package job

import (
	"cmp"
	"fmt"
	"math"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/operator/optics"
)

// task is one run of a command that states a problem, such as solve or fit.
type task struct {
	*call
	data      dataOptions
	model     modelOptions
	structure structureOptions
	files     resultOptions
	// anchorFlag is a recipe's name or a file.
	anchorFlag string
	// memory is --memory in bytes, or 0.
	memory byteSize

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
	// pictures is set if the data are the frames of an instrument.
	pictures *imaging
	// allEquations is set if problem holds only this rank's share of them.
	allEquations int
	// dropped counts the rows that --drop-missing left out.
	dropped int
	// clusters counts the groups of --cluster.
	clusters int
	// kept, if set, gives the row of the user's arrays that an equation came from.
	kept func(row int) int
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
	// adopt restates the problem, if the answer goes with another than was given.
	adopt func(*result)
	// describe adds to the summary.
	describe func(*result) error
	// write writes files. The summary is complete by then, but for the list of
	// files. In a cluster it runs on one rank only.
	write func(*result) error
}

// newTask declares the options that state a problem. The command adds its own.
func newTask(c *call) *task {
	t := &task{call: c}
	t.data.declare(c)
	t.model.declare(c, t.fits())
	t.declareAnchor(c)
	t.structure.declare(c, t.fits())
	t.extensions = []extension{
		newLimits(t),
		newImaging(t),
		newSupport(t),
		newDrawing(t),
		newReporter(t),
		newSurrogate(t),
		newOwnParts(t),
		newRegression(t),
	}
	c.declareReading()
	return t
}

// fits reports whether the command is fit, which chooses what solve must be told.
func (t *task) fits() bool { return t.Command == "fit" }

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
func (t *task) state() error {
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
func (t *task) run(compute func() (*result, error)) (*Report, error) {
	if err := t.state(); err != nil {
		return nil, err
	}
	share, err := t.ownShare()
	if err != nil {
		return nil, err
	}
	whole := t.problem
	t.problem = t.withOracle(share)
	t.showProgress()
	r, err := compute()
	if t.problem = whole; err != nil {
		return nil, t.placeError(err)
	}
	// Whoever cancels an embedded run takes no report, so no file may come of it.
	if t.Embedded && t.ctx.Err() != nil {
		return nil, t.ctx.Err()
	}
	t.restoreOwnLink(r)
	return t.conclude(r)
}

// showProgress passes the library's progress on. With one problem the fraction
// rises as the residual falls to the tolerance, in digits.
func (t *task) showProgress() {
	if t.Progress == nil {
		return
	}
	column, fraction := 0, 0.0
	t.watch(func(p anchored.Progress) {
		if problems := t.problems(); problems > 1 {
			column = max(column, p.Column)
			t.Progress(float64(column)/float64(problems), fmt.Sprintf("problem %d of %d", column+1, problems))
			return
		}
		caption := fmt.Sprintf("%s, step %d", p.Stage, p.Iteration)
		if p.Residual > 0 && isFinite(p.Residual) {
			fraction = math.Log(p.Residual) / math.Log(cmp.Or(t.options.Tol, monitor.DefaultTol))
			caption += fmt.Sprintf(", residual %.1e", p.Residual)
		}
		t.Progress(fraction, caption)
	})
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
