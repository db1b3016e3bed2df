package anchored

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/anchored/anchored/internal/base/checkpoint"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// batch is one call's validated problem: a job for each column of observations,
// all sharing the work that depends on the design alone.
type batch struct {
	Problem
	options  Options
	columns  int
	shared   *problem.Equations // without observations
	started  time.Time
	file     *checkpoint.File
	progress sync.Mutex
}

// job is the work on one column of observations.
type job struct {
	column    int
	equations *problem.Equations
	monitor   *monitor.Monitor
	started   time.Time
}

// newBatch validates p. The task names the call and every setting that changes
// its answer, so that a checkpoint can tell another call's.
func newBatch(p Problem, o Options, task ...any) (*batch, error) {
	b := &batch{Problem: p, options: o, started: time.Now()}
	if err := errors.Join(o.validate(), p.checkShapes()); err != nil {
		return nil, err
	}
	_, b.columns = p.Observed.Dims()
	traits := p.Link.Traits()
	a := design.New(p.Design, design.Config{Threads: o.Threads, Units: traits.Units, Group: traits.Group})
	err := errors.Join(a.CheckFinite(), p.checkObservations(a.FirstRow()))
	if err == nil {
		b.shared, err = p.equations(a)
	}
	if err = cluster.FirstError(a.Ranks(), err); err != nil {
		return nil, err
	}
	if b.shared.Count() == 0 {
		return nil, fault.Inputf("every observation is missing or saturated, or has a weight of 0: there is nothing to fit")
	}
	if err = b.checkNotTiny(); err != nil {
		return nil, err
	}
	if o.Checkpoint != "" {
		b.file, err = checkpoint.Open(o.Checkpoint, b.fingerprint(task))
	}
	return b, cluster.FirstError(a.Ranks(), err)
}

// checkNotTiny refuses a column whose squares would all round to zero.
func (b *batch) checkNotTiny() error {
	for column := range b.columns {
		size := kernel.MaxAbs(b.present(b.column(column)))
		if a := b.shared.A; !a.Any(size >= 1/largestMagnitude) && a.Any(size > 0) {
			return b.inColumn(column, fault.Inputf("every observation is below %g in magnitude: give them in smaller units", 1/largestMagnitude))
		}
	}
	return nil
}

// runBatch gives each job to work. With enough columns each gets one core,
// which is cheaper than sharing out the rows of each.
func runBatch[Fields any, Result result[Fields]](ctx context.Context, b *batch, work func(*job) (Result, error)) ([]Result, error) {
	a := b.shared.A
	peers := a.Peers()
	own := (b.columns - peers.Rank() + peers.Size() - 1) / peers.Size()
	together, threadsEach := 1, a.Threads()
	if own >= a.Threads() && own > 1 && a.Ranks().Size() == 1 {
		together, threadsEach = a.Threads(), 1
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	origin := sync.OnceValue(func() Point { return newPoint(a, make([]float64, a.Len())) })
	results, errs := make([]Result, b.columns), make([]error, b.columns)
	parallel.For(together, own, func(i int) {
		column := peers.Rank() + i*peers.Size()
		j := b.newJob(ctx, column, threadsEach)
		defer j.equations.A.Close()
		if results[column], errs[column] = untilStopped(j, origin, func() (Result, error) { return work(j) }); errs[column] != nil {
			cancel()
		}
	})
	var err error
	if column := slices.IndexFunc(errs, func(err error) bool { return err != nil }); column >= 0 {
		err = b.inColumn(column, errs[column])
	}
	if err = cluster.FirstError(peers, err); err != nil {
		return nil, err
	}
	if peers.Size() > 1 {
		err = exchangeResults(peers, results)
	}
	return results, err
}

// inColumn names the column that an error comes from, if there are several.
func (b *batch) inColumn(column int, err error) error {
	if b.columns == 1 {
		return err
	}
	return fmt.Errorf("column %d of the observations: %w", column+1, err)
}

func (b *batch) newJob(ctx context.Context, column, threads int) *job {
	equations := *b.shared
	equations.A, equations.Y = b.shared.A.Fork(threads), b.observations(column)
	j := &job{column, &equations, b.newMonitor(ctx, equations.A, column), time.Now()}
	equations.StopWhen(j.monitor.Asked)
	if b.columns == 1 {
		j.started = b.started
	}
	return j
}

func (b *batch) newMonitor(ctx context.Context, a *design.Design, column int) *monitor.Monitor {
	o := b.options
	settings := monitor.Settings{Tol: o.Tol, MaxIter: o.MaxIter, Seed: o.Seed, Checkpoint: b.file, Name: strconv.Itoa(column)}
	if o.TimeLimit > 0 {
		settings.Deadline = b.started.Add(o.TimeLimit)
	}
	if o.Progress != nil {
		settings.Progress = func(stage string, iteration int, residual float64) {
			b.progress.Lock()
			defer b.progress.Unlock()
			o.Progress(Progress{column, stage, iteration, residual})
		}
	}
	return monitor.New(ctx, a, settings)
}

// observations returns a column of y, with 0 in place of what is missing.
func (b *batch) observations(column int) []float64 {
	given := b.column(column)
	y := pages.Make[float64](len(given))
	parallel.Ranges(b.options.Threads, len(y), func(lo, hi int) { copy(y[lo:hi], given[lo:hi]) })
	return b.present(y)
}

// checkOneColumn keeps Solve and Fit from dropping columns unseen.
func checkOneColumn(p Problem, plural string) error {
	if p.Observed == nil {
		return nil
	}
	if _, columns := p.Observed.Dims(); columns > 1 {
		return fault.Inputf("there are %d columns of observations: give one, or call %s", columns, plural)
	}
	return nil
}

// recoverInput, deferred by each entry point, turns a panic in the caller's
// operator, link, regulariser or matrix into an error.
func recoverInput(err *error) {
	switch cause := recover().(type) {
	case nil:
	case matrix.ReadError:
		*err = cause
	default:
		*err = fmt.Errorf("the call failed inside a design, link, oracle or regulariser: %v", cause)
	}
}
