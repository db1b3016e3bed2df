package anchored_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func longerProblem(seed uint64) anchored.Problem {
	return stated(synth.New(synth.Spec{Rows: 600, Cols: 60, Complex: true, Link: link.Square(), Seed: seed}))
}

func TestLimitsAreStatusesWithTheBestPoint(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for want, o := range map[anchored.Status]anchored.Options{
		anchored.IterationLimit: {MaxIter: 5},
		anchored.TimeLimit:      {TimeLimit: time.Nanosecond},
	} {
		s := solved(t, longerProblem(1), anchored.SolveOptions{Options: o}, want)
		if s.X.IsEmpty() || floats.HasNaN(s.X.Flat()) || s.Iterations > 5 || s.Advice == "" {
			t.Errorf("%s: %+v", want, s)
		}
	}
	s, err := anchored.Solve(ctx, longerProblem(1), anchored.SolveOptions{Options: anchored.Options{Progress: func(p anchored.Progress) {
		if p.Iteration == 7 {
			cancel()
		}
	}}})
	if err != nil || s.Status != anchored.Canceled || s.Iterations != 7 || !(s.Objective > 0) {
		t.Errorf("after a cancellation: %+v, %v", s, err)
	}
}

func TestSolveResumesFromItsCheckpointAndNoOther(t *testing.T) {
	whole := solved(t, longerProblem(1), anchored.SolveOptions{}, anchored.Optimal)
	o := anchored.SolveOptions{Options: anchored.Options{Checkpoint: filepath.Join(t.TempDir(), "state"), MaxIter: whole.Iterations * 2 / 3}}
	solved(t, longerProblem(1), o, anchored.IterationLimit)
	if resumed := solved(t, longerProblem(1), o, anchored.Optimal); math.Abs(resumed.Objective/whole.Objective-1) > 2e-6 {
		t.Errorf("the objective is %.9g, want %.9g", resumed.Objective, whole.Objective)
	}
	if _, err := anchored.Solve(context.Background(), longerProblem(2), o); !errors.Is(err, anchored.ErrInput) {
		t.Errorf("another problem gets the error %v", err)
	}
}
