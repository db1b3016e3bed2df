package main

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/testkit/trial"
)

func init() {
	register(suite{"campaign", "110,000 random programs, judged by construction and by Clarabel", campaign})
}

const (
	sampleSize = 600
	// A program that needs more iterations counts as unproven.
	campaignIterations = 20_000
)

func campaign(env *harness.Env) error {
	harness.Header("Programs", "Count", "Optimal", "Infeasible", "Unbounded", "Unproven", "False by construction", "Compared with Clarabel", "Differ")
	for _, kind := range []struct {
		name  string
		count int
		draw  func(seed uint64) *trial.Case
	}{{"as drawn", 10_000, trial.Draw}, {"restated", 100_000, trial.Restated}} {
		if !env.Wants(kind.name) {
			continue
		}
		if err := runCampaign(env, kind.name, kind.count, kind.draw); err != nil {
			return err
		}
	}
	return nil
}

func runCampaign(env *harness.Env, name string, count int, draw func(uint64) *trial.Case) error {
	cases, solutions, errs := make([]*trial.Case, count), make([]*anchored.Solution, count), make([]error, count)
	var wrong atomic.Int64
	parallel.For(parallel.Threads(0), count, func(i int) {
		c := draw(env.Seed*uint64(count) + uint64(i))
		if solutions[i], errs[i] = c.Solve(anchored.Options{Threads: 1, MaxIter: campaignIterations}); errs[i] != nil {
			errs[i] = fmt.Errorf("%s: %w", c.Name, errs[i])
		} else if err := c.Judge(solutions[i], 1e-6); err != nil {
			wrong.Add(1)
			fmt.Fprintf(os.Stderr, "%s: %v\n", c.Name, err)
		}
		if c.WellScaled {
			cases[i] = c
		}
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	statuses := map[anchored.Status]int{}
	for _, s := range solutions {
		statuses[s.Status]++
	}
	compared, differing, err := compareSample(env, cases, solutions)
	if err != nil {
		return err
	}
	proven := statuses[anchored.Optimal] + statuses[anchored.Infeasible] + statuses[anchored.Unbounded]
	harness.Row(name, count, statuses[anchored.Optimal], statuses[anchored.Infeasible], statuses[anchored.Unbounded], count-proven, int(wrong.Load()), compared, differing)
	return nil
}

// compareSample asks Clarabel about the first programs that are scaled well enough
// for its absolute tolerances, and counts those on which both sides are sure.
func compareSample(env *harness.Env, cases []*trial.Case, solutions []*anchored.Solution) (compared, differing int, err error) {
	var sample []trial.Program
	var ours []*anchored.Solution
	for i, c := range cases {
		if len(sample) < sampleSize && c != nil && trial.Proven(solutions[i].Status) {
			sample, ours = append(sample, c.Program), append(ours, solutions[i])
		}
	}
	if sample == nil {
		return 0, 0, nil
	}
	path := env.Path("sample.json")
	if err := trial.WriteJSON(path, sample); err != nil {
		return 0, 0, err
	}
	var answers []trial.PeerAnswer
	if _, err := env.Python(&answers, "conic.py", path); err != nil {
		return 0, 0, err
	}
	for i, answer := range answers {
		if answer.Status == "" {
			continue
		}
		compared++
		if err := answer.Agrees(ours[i], 1e-5, 0.1*max(floats.Norm(ours[i].X.Flat(), 2), 1)); err != nil {
			differing++
			fmt.Fprintf(os.Stderr, "%s: %v\n", sample[i].Name, err)
		}
	}
	return compared, differing, nil
}
