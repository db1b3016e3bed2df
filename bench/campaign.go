package main

import (
	"errors"
	"fmt"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/testkit/trial"
)

func init() {
	register(suite{"campaign", "10,000 random programs, judged by construction and by Clarabel", campaign})
}

const (
	campaignSize = 10_000
	sampleSize   = 600
)

func campaign(env *harness.Env) error {
	cases, solutions, errs := make([]*trial.Case, campaignSize), make([]*anchored.Solution, campaignSize), make([]error, campaignSize)
	parallel.For(parallel.Threads(0), campaignSize, func(i int) {
		cases[i] = trial.Draw(env.Seed*campaignSize + uint64(i))
		solutions[i], errs[i] = cases[i].Solve(anchored.Options{Threads: 1})
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	statuses, wrong := map[anchored.Status]int{}, 0
	for i, s := range solutions {
		statuses[s.Status]++
		if err := cases[i].Judge(s, 1e-6); err != nil {
			wrong++
			fmt.Fprintf(os.Stderr, "%s: %v\n", cases[i].Name, err)
		}
	}
	compared, differing, err := compareSample(env, cases, solutions)
	if err != nil {
		return err
	}
	proven := statuses[anchored.Optimal] + statuses[anchored.Infeasible] + statuses[anchored.Unbounded]
	harness.Header("Programs", "Optimal", "Infeasible", "Unbounded", "Unproven", "False by construction", "Compared with Clarabel", "Differ")
	harness.Row(campaignSize, statuses[anchored.Optimal], statuses[anchored.Infeasible], statuses[anchored.Unbounded], campaignSize-proven, wrong, compared, differing)
	return nil
}

// compareSample asks Clarabel about the first programs that are scaled well enough
// for its absolute tolerances, and counts those on which both sides are sure.
func compareSample(env *harness.Env, cases []*trial.Case, solutions []*anchored.Solution) (compared, differing int, err error) {
	var sample []trial.Program
	var ours []*anchored.Solution
	for i, c := range cases {
		if len(sample) < sampleSize && c.WellScaled && trial.Proven(solutions[i].Status) {
			sample, ours = append(sample, c.Program), append(ours, solutions[i])
		}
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
