package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/refine"
)

// The names of the stages that are not named by their packages.
const (
	AnchorStage     = "anchor"
	LikelihoodStage = "likelihood"
)

const journalKey = "fit"

// journal lists the stages that ran to their end. The pipeline is
// deterministic, so a resumed job replays them and goes on to the same answer.
type journal struct {
	Entries []entry
	next    int
}

// entry is stored in checkpoints, so its fields keep their names and meanings.
type entry struct {
	Name    string
	X       []float64
	Outcome refine.Outcome
	Passes  int
}

// Stage runs work, which improves x in place, and records it. Repeats of a name
// are reported as one stage. A checkpoint stands in for work that it has seen
// finished, so work must change nothing but x, and must not call Stage.
func (j *Job) Stage(name string, convex bool, x []float64, work func() refine.Outcome) refine.Outcome {
	log, watch := &j.journal, j.Model.Monitor
	var done entry
	if log.next < len(log.Entries) && log.Entries[log.next].Name == name && len(log.Entries[log.next].X) == len(x) {
		done = log.Entries[log.next]
		copy(x, done.X)
	} else {
		log.Entries = log.Entries[:min(log.next, len(log.Entries))]
		before := j.Model.A.Passes()
		done.Outcome = work()
		done.Passes = j.Model.A.Passes() - before
		if watch.Checkpoint != nil && !j.stopped() {
			done.Name, done.X = name, slices.Clone(x)
			log.Entries = append(log.Entries, done)
		}
		if watch.Due() {
			watch.Save(journalKey, log.Entries)
		}
	}
	log.next++
	j.report(name, convex, done)
	return done.Outcome
}

// Record reports a stage that ran outside Stage, and keeps its own checkpoint.
func (j *Job) Record(s Stage) { j.stages = append(j.stages, s) }

func (j *Job) report(name string, convex bool, done entry) {
	i := slices.IndexFunc(j.stages, func(s Stage) bool { return s.Name == name })
	if i < 0 {
		i, j.stages = len(j.stages), append(j.stages, Stage{Name: name, Convex: true})
	}
	stage := &j.stages[i]
	stage.Convex = stage.Convex && convex
	stage.Iterations += done.Outcome.Iterations
	stage.Passes += done.Passes
	if gain := 1 - done.Outcome.Loss/done.Outcome.Start; !math.IsNaN(gain) {
		stage.Gain = max(stage.Gain, gain)
	}
}
