package state

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// The names of the stages that are not named by their packages.
const (
	AnchorStage = "anchor"
	// DescentStage lowers a simple loss, to see where a start leads.
	DescentStage    = "descent"
	LikelihoodStage = "likelihood"
)

// Stage is one step of the pipeline, with all its repeats.
type Stage struct {
	Name   string
	Convex bool
	// Gain is the largest fraction of its own objective that a run of it removed.
	Gain               float64
	Iterations, Passes int
}

// Log records the stages of a fit. With a checkpoint it keeps those that ran to
// their end: the pipeline is deterministic, so a resumed fit replays them.
type Log struct {
	Stages  []Stage
	model   *objective.Model
	entries []entry
	next    int
	keys    map[string]int
	// latest is the point that the last stage worked on.
	latest []float64
}

// entry is a finished stage, as a checkpoint stores it.
type entry struct {
	Name string `checkpoint:"Name"`
	// From is a hash of the point at which it began, so that no other work can pass for it.
	From    uint64            `checkpoint:"From"`
	X       []float64         `checkpoint:"X"`
	Outcome objective.Outcome `checkpoint:"Outcome"`
	Passes  int               `checkpoint:"Passes"`
}

// The entries are stored under logKey. Those under unhashedKey have no From.
const logKey, unhashedKey = "stages", "fit"

func newLog(m *objective.Model) *Log {
	l := &Log{model: m, keys: map[string]int{}}
	m.Monitor.Load(logKey, &l.entries)
	return l
}

// SavedStart returns the last point of n reals among the stages that a checkpoint
// holds but that cannot be replayed, or nil.
func SavedStart(watch *monitor.Monitor, n int) []float64 {
	var entries []entry
	watch.Load(unhashedKey, &entries)
	for _, e := range slices.Backward(entries) {
		if len(e.X) == n {
			return e.X
		}
	}
	return nil
}

// Passes counts those of the fit so far.
func (l *Log) Passes() int {
	if l.model.Oracle != nil {
		return l.model.Oracle.Passes
	}
	return l.model.A.Passes()
}

// Stage runs work, which improves x in place, and records it. Repeats of a name
// are reported as one stage. A checkpoint stands in for work that it has seen
// finished, so work must change nothing but x, and must not call Stage. Work that
// is abandoned at a stop leaves x where it had come to, with an infinite loss.
func (l *Log) Stage(name string, convex bool, x []float64, work func() objective.Outcome) objective.Outcome {
	watch, done := l.model.Monitor, entry{Name: name}
	if watch.Checkpoint != nil {
		done.From = hash(x)
	}
	if l.next < len(l.entries) && l.entries[l.next].Name == name && l.entries[l.next].From == done.From {
		done = l.entries[l.next]
		copy(x, done.X)
	} else {
		l.entries = l.entries[:min(l.next, len(l.entries))]
		before := l.Passes()
		if !watch.Try(func() { done.Outcome = work() }) {
			done.Outcome = objective.Outcome{Start: math.Inf(1), Loss: math.Inf(1)}
		}
		done.Passes = l.Passes() - before
		if watch.Checkpoint != nil && watch.Stopped() == "" {
			done.X = slices.Clone(x)
			l.entries = append(l.entries, done)
		}
		if watch.Due() {
			watch.Save(logKey, l.entries)
		}
	}
	l.next, l.latest = l.next+1, x
	l.Record(Stage{name, convex, 1 - done.Outcome.Loss/done.Outcome.Start, done.Outcome.Iterations, done.Passes})
	return done.Outcome
}

// Salvage returns a candidate for a search that was abandoned before it had one: the point of
// the last stage, or else the origin. That stage may have had coordinates of its own, so
// its point is taken only if it fits better.
func (f *Fit) Salvage() *Candidate {
	c := NewCandidate(f.Model, nil)
	c.Model.Terms = c.Model.Bounds()
	if len(f.latest) == len(c.X) && c.Model.Value(f.latest) < c.Model.Value(c.X) {
		copy(c.X, f.latest)
	}
	return c
}

// hash rounds what it takes of x, so that the processor and the thread count seldom matter.
func hash(x []float64) uint64 {
	digest := fnv.New64a()
	fmt.Fprintf(digest, "%d %.6e %.6e", len(x), kernel.Norm(x), floats.Norm(x, 1))
	return digest.Sum64()
}

// Record reports a stage. Work that runs outside Stage keeps its own checkpoint, under a Key.
func (l *Log) Record(s Stage) {
	i := slices.IndexFunc(l.Stages, func(known Stage) bool { return known.Name == s.Name })
	if i < 0 {
		i, l.Stages = len(l.Stages), append(l.Stages, Stage{Name: s.Name, Convex: true})
	}
	stage := &l.Stages[i]
	stage.Convex = stage.Convex && s.Convex
	stage.Iterations += s.Iterations
	stage.Passes += s.Passes
	if s.Gain > stage.Gain {
		stage.Gain = s.Gain
	}
}

// Key returns a name in the checkpoint that differs at each call, and is the same when the fit resumes.
func (l *Log) Key(name string) string {
	l.keys[name]++
	return name + strings.Repeat("'", l.keys[name]-1)
}
