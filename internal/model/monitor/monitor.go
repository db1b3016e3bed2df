// Package monitor holds what every iterative method needs and none should write
// for itself: limits, cancellation, progress and checkpoints.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/anchored/anchored/internal/base/checkpoint"
	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
)

// Settings are the user's. The zero value sets no limit.
type Settings struct {
	Tol        float64
	MaxIter    int
	Deadline   time.Time
	Seed       uint64
	Progress   func(stage string, iteration int, residual float64)
	Checkpoint *checkpoint.File
	// Name sets this job's entries in the checkpoint apart from other jobs'.
	Name string
}

// Monitor watches one job, from one goroutine. Its decisions are the same on
// all ranks, which must therefore call it in step.
type Monitor struct {
	Settings
	ctx        context.Context
	a          *design.Design
	iterations int
	polls      int
	stopped    problem.Status
	err        error
}

const (
	// pollsPerVote keeps the ranks' vote on stopping from doubling their messages. Beside
	// a pass over longPass entries, which takes a millisecond, every poll can afford one.
	pollsPerVote, longPass = 8, 1 << 22
	// rowWork is what a row's link and loss cost, in entries.
	rowWork = 200
)

// DefaultTol is the tolerance where the user gives none.
const DefaultTol = 1e-6

// New returns the monitor of a job on a, which may be nil if it has no design.
func New(ctx context.Context, a *design.Design, s Settings) *Monitor {
	if s.Tol == 0 {
		s.Tol = DefaultTol
	}
	return &Monitor{Settings: s, ctx: ctx, a: a}
}

// Tick reports whether another iteration may run, and counts it if so. The
// residual is the stage's own relative measure of what remains, or NaN.
func (m *Monitor) Tick(stage string, residual float64) bool {
	if !m.Alive() {
		return false
	}
	if m.MaxIter > 0 && m.iterations >= m.MaxIter {
		m.stopped = problem.IterationLimit
		return false
	}
	m.iterations++
	if m.Progress != nil {
		m.Progress(stage, m.iterations, residual)
	}
	return true
}

// Alive is Tick for inner loops, whose steps do not count as iterations.
func (m *Monitor) Alive() bool {
	if m.stopped != "" {
		return false
	}
	m.polls++
	if m.distributed() && m.polls%pollsPerVote != 0 && m.shortPasses() {
		return true
	}
	return !m.Ended()
}

// Ended looks at the clock and the context now, and reports whether the job has stopped.
func (m *Monitor) Ended() bool {
	switch {
	case m.stopped != "" || !m.anyRank(m.Asked() || m.err != nil):
	case m.anyRank(m.late()):
		m.stopped = problem.TimeLimit
	default:
		m.stopped = problem.Canceled
	}
	return m.stopped != ""
}

// Asked is the job's halt.Signal: it reports whether this rank has met its time limit or
// been canceled. Any goroutine may call it.
func (m *Monitor) Asked() bool { return m.ctx.Err() != nil || m.late() }

func (m *Monitor) late() bool {
	return errors.Is(m.ctx.Err(), context.DeadlineExceeded) || (!m.Deadline.IsZero() && time.Now().After(m.Deadline))
}

// Try runs work that may be abandoned within a long kernel, and reports whether it
// finished. If it did not, the job has stopped.
func (m *Monitor) Try(work func()) bool {
	finished := halt.Try(work)
	if !finished {
		m.Ended()
	}
	return finished
}

func (m *Monitor) shortPasses() bool {
	return m.a.TotalRows()/m.a.Ranks().Size()*(m.a.Len()+rowWork) < longPass
}

// Stop is the opposite of Alive, for the Krylov methods.
func (m *Monitor) Stop() bool { return !m.Alive() }

// Stopped names the limit that ended the job, or is empty.
func (m *Monitor) Stopped() problem.Status { return m.stopped }

// Iterations counts the ticks so far.
func (m *Monitor) Iterations() int { return m.iterations }

// Context returns the job's context.
func (m *Monitor) Context() context.Context { return m.ctx }

// Fail records an error that its caller cannot return.
func (m *Monitor) Fail(err error) { m.err = cmp.Or(m.err, err) }

// Err is the first failure of an oracle or of the checkpoint. It stops the job.
func (m *Monitor) Err() error { return m.err }

// Load reads the job's state under key from the checkpoint, if it is there.
func (m *Monitor) Load(key string, state any) bool {
	found, err := m.Checkpoint.Load(m.Name+"/"+key, state)
	m.err = errors.Join(m.err, err)
	return found && err == nil
}

// Due reports whether it is time to Save, as it is once a limit has been met.
func (m *Monitor) Due() bool {
	return m.Checkpoint != nil && m.anyRank(m.stopped != "" || m.Checkpoint.Due())
}

// Save writes the job's state under key. Only rank 0 writes, so the state must
// be the same on all ranks: gather what is local.
func (m *Monitor) Save(key string, state any) {
	if m.err == nil && (m.a == nil || m.a.Ranks().Rank() == 0) {
		m.err = m.Checkpoint.Save(m.Name+"/"+key, state)
	}
}

func (m *Monitor) distributed() bool { return m.a != nil && m.a.Ranks().Size() > 1 }

func (m *Monitor) anyRank(local bool) bool {
	if m.distributed() {
		return m.a.Any(local)
	}
	return local
}
