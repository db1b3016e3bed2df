package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"l1-auto", "fit --l1 auto on noisy linear equations, beside scikit-learn's LassoCV", runLasso})
}

type lassoResult struct{ Error, Entries, Seconds float64 }

func runLasso(env *harness.Env) error {
	fmt.Printf("Medians of %d trials on one core. The unknown has 10 non-zero entries and a length of 1.\n\n", fitTrials)
	harness.Header("Case", "Error", "LassoCV's", "Entries", "LassoCV's", "Time", "LassoCV's")
	for _, c := range []struct {
		rows, cols         int
		noise, correlation float64
	}{{200, 1000, 0.1, 0}, {200, 1000, 0.5, 0}, {200, 1000, 0.1, 0.8}, {1000, 100, 1, 0}} {
		name := fmt.Sprintf("%d x %d, noise %g, correlation %g", c.rows, c.cols, c.noise, c.correlation)
		if !env.Wants(name) {
			continue
		}
		spec := sparseSpec(link.Linear(), c.rows, c.cols, 10)
		spec.Noise, spec.Correlation = synth.Noise{Kind: synth.Gaussian, Level: c.noise}, c.correlation
		ours, theirs, err := raceLasso(env, spec)
		if err != nil {
			return err
		}
		harness.Row(name, ours.Error, theirs.Error, ours.Entries, theirs.Entries, harness.Seconds(ours.Seconds), harness.Seconds(theirs.Seconds))
	}
	return nil
}

func raceLasso(env *harness.Env, spec synth.Spec) (ours, theirs lassoResult, err error) {
	problems, _ := overTrials(env, spec, func(p *synth.Problem) (*synth.Problem, error) { return p, nil })
	var results []lassoResult
	for _, p := range problems {
		e, err := fitOnOneCore(p, anchored.FitOptions{AutoL1: true})
		if err != nil {
			return ours, theirs, err
		}
		entries := floats.Count(func(v float64) bool { return v != 0 }, e.X.Flat())
		results = append(results, lassoResult{p.Error(e.X.Flat()), float64(entries), e.Elapsed.Seconds()})
	}
	ours = lassoMedians(results)
	design, observed, truth, err := saveProblems(env, problems...)
	if err == nil {
		_, err = env.Python(&results, "lasso.py", design, observed, truth)
	}
	return ours, lassoMedians(results), err
}

func lassoMedians(results []lassoResult) lassoResult {
	var errors, entries, seconds []float64
	for _, r := range results {
		errors, entries, seconds = append(errors, r.Error), append(entries, r.Entries), append(seconds, r.Seconds)
	}
	middle := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	return lassoResult{middle(errors), middle(entries), middle(seconds)}
}
