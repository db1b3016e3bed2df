package experiment

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/anchored/anchored/internal/base/checkpoint"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/num/parallel"
)

// Runner says where a sweep runs. None of it changes the results.
type Runner struct {
	Threads int
	// Ranks share the trials. Nil means one process.
	Ranks cluster.Reducer
	// Checkpoint holds the finished trials. On a cluster only rank 0 has one.
	Checkpoint *checkpoint.File
	// Progress, if set, is told how many trials are done, never from two goroutines at once.
	Progress func(done int)
}

// Map is the result of a sweep.
type Map struct {
	Grid
	// Outcomes holds trial t of cell c at c*Trials + t.
	Outcomes []Outcome
	// Done counts the finished trials, and Resumed those of them that came from the checkpoint.
	Done, Resumed int
}

// Fingerprint tells one sweep's checkpoint from another's. It is part of the file's
// format: raise its version if a record, or the problem of a seed, changes.
// Within is left out, because it only judges the outcomes.
func (g Grid) Fingerprint() string {
	s, m := g.Base, g.Base.Model
	return fmt.Sprintf("sweep 1 %v", []any{
		m.Name, m.Units, m.Activation, m.Weights, m.Sharpness, s.Complex, s.Dim, s.Ratio, s.Delta, s.Anchor, s.Sparsity, s.L1,
		s.Noise.Kind, s.Noise.Level, s.Outliers, s.Slack, s.Fit, s.MaxIter, g.X.Name, g.X.Values, g.Y.Name, g.Y.Values, g.Trials, g.Seed,
	})
}

// record is a finished trial, as ranks exchange it and checkpoints keep it.
type record = [5]float64

const checkpointKey = "sweep"

// Run runs the trials that the checkpoint lacks. If ctx ends, it saves the
// finished ones and returns context.Canceled with a Map that only counts them.
func (g Grid) Run(ctx context.Context, r Runner) (*Map, error) {
	if r.Ranks == nil {
		r.Ranks = cluster.Alone{}
	}
	s := &sweep{Runner: r, Map: Map{Grid: g, Outcomes: make([]Outcome, g.Cells()*g.Trials)}}
	s.finished = make([]bool, len(s.Outcomes))
	if err := s.checkSameGrid(); err != nil {
		return nil, err
	}
	var saved []record
	_, err := r.Checkpoint.Load(checkpointKey, &saved)
	err = s.share(saved, err)
	s.Resumed = s.Done
	for patience := time.Second; err == nil && s.Done < len(s.Outcomes); {
		began := time.Now()
		fresh, failure := s.round(ctx, began.Add(patience))
		// Rounds outlast several trials, so that few threads idle at their ends.
		patience = max(time.Second, 8*(time.Since(began)-patience))
		err = s.share(fresh, failure)
		err = cmp.Or(r.Checkpoint.Save(checkpointKey, s.records), err)
	}
	return &s.Map, err
}

type sweep struct {
	Runner
	Map
	finished []bool
	records  []record
}

func (s *sweep) checkSameGrid() error {
	all := s.Ranks.Gather([]byte(s.Fingerprint()))
	for rank, theirs := range all {
		if !bytes.Equal(theirs, all[0]) {
			return fault.Inputf("ranks 0 and %d were given different sweeps; give every rank the same flags", rank)
		}
	}
	return nil
}

// round works on this rank's share of the unfinished trials until the deadline.
func (s *sweep) round(ctx context.Context, deadline time.Time) (fresh []record, failure error) {
	var queue []int
	for i, place := 0, 0; i < len(s.finished); i++ {
		if !s.finished[i] {
			if place++; (place-1)%s.Ranks.Size() == s.Ranks.Rank() {
				queue = append(queue, i)
			}
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mutex sync.Mutex
	parallel.For(s.Threads, len(queue), func(k int) {
		if ctx.Err() != nil || k > 0 && time.Now().After(deadline) {
			return
		}
		i := queue[k]
		o, err := s.Setting(i/s.Trials).Trial(ctx, Seed(s.Seed, i))
		mutex.Lock()
		defer mutex.Unlock()
		if err != nil {
			failure = cmp.Or(failure, err)
			stop(err)
			return
		}
		fresh = append(fresh, record{float64(i), o.Error, o.Delta, o.Noise, o.Proven})
		if s.Progress != nil {
			s.Progress(s.Done + len(fresh))
		}
	})
	return fresh, cmp.Or(failure, ctx.Err())
}

// share gives every rank the others' new trials, and stops them all if one has failed.
func (s *sweep) share(fresh []record, failure error) error {
	var flat []float64
	for _, r := range fresh {
		flat = append(flat, r[:]...)
	}
	for flat = cluster.GatherFloats(s.Ranks, flat); len(flat) > 0; flat = flat[len(record{}):] {
		r := record(flat)
		i := int(r[0])
		s.Outcomes[i], s.finished[i] = Outcome{r[1], r[2], r[3], r[4]}, true
		s.records = append(s.records, r)
	}
	s.Done = len(s.records)
	failed := []float64{0}
	if failure != nil {
		failed[0] = 1
	}
	if s.Ranks.Max(failed); failed[0] > 0 {
		return cmp.Or(failure, context.Canceled)
	}
	return nil
}
