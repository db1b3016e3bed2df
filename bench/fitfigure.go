package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/synth"
)

const recoveryFigure = "docs/figures/fit-recovery.png"

func init() {
	register(suite{"fit-figure", "recovery against M/N, which it also draws in " + recoveryFigure, runFitFigure})
}

var recoveryMethods = [...]string{"fit", "fit --convex-only", "solve", "solve --anchor hessian", "amplitude flow"}

func runFitFigure(env *harness.Env) error {
	fmt.Printf("Phase retrieval with N = 100: the number of %d trials with a relative error below %g.\n\n", fitTrials, recoveredBelow)
	harness.Header(append([]string{"Unknown", "M/N"}, recoveryMethods[:]...)...)
	var panels []chart.Chart
	for _, field := range []struct {
		isComplex bool
		ratios    []float64
	}{
		{false, []float64{1, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 5, 6, 8}},
		{true, []float64{2, 2.3, 2.5, 3, 3.5, 4, 5, 6, 8, 10}},
	} {
		name := fieldName(phaseRetrieval(field.isComplex, 1))
		panel := chart.Lines{Title: name + " unknown, N = 100", X: chart.Axis{Label: "equations per unknown, M/N"}, Y: chart.Axis{Label: "share recovered", Min: -0.03, Max: 1.03}}
		for _, method := range recoveryMethods {
			panel.Series = append(panel.Series, chart.Series{Name: method, X: field.ratios, Style: chart.Marked})
		}
		for _, ratio := range field.ratios {
			counts, err := recoveriesByMethod(env, phaseRetrieval(field.isComplex, ratio))
			if err != nil {
				return err
			}
			cells := []any{name, ratio}
			for i, count := range counts {
				cells, panel.Series[i].Y = append(cells, count), append(panel.Series[i].Y, float64(count)/fitTrials)
			}
			harness.Row(cells...)
		}
		panels = append(panels, panel)
	}
	picture, err := chart.Encode(recoveryFigure, panels...)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(recoveryFigure), 0o755); err != nil {
		return err
	}
	return os.WriteFile(recoveryFigure, picture, 0o644)
}

// recoveriesByMethod counts in the order of recoveryMethods.
func recoveriesByMethod(env *harness.Env, spec synth.Spec) (counts [len(recoveryMethods)]int, err error) {
	problems, err := overTrials(env, spec, func(p *synth.Problem) (*synth.Problem, error) { return p, nil })
	if err != nil {
		return counts, err
	}
	design, observed, truth, err := saveProblems(env, problems...)
	if err != nil {
		return counts, err
	}
	var flows []struct{ Error float64 }
	if _, err := env.Python(&flows, "flow.py", design, observed, truth); err != nil {
		return counts, err
	}
	ours, err := overTrials(env, spec, errorsOfOurMethods)
	for trial, distances := range ours {
		for i, distance := range append(distances, flows[trial].Error) {
			if distance < recoveredBelow {
				counts[i]++
			}
		}
	}
	return counts, err
}

func errorsOfOurMethods(p *synth.Problem) (distances []float64, err error) {
	for _, convexOnly := range []bool{false, true} {
		e, err := fitOnOneCore(p, anchored.FitOptions{ConvexOnly: convexOnly})
		if err != nil {
			return nil, err
		}
		distances = append(distances, p.Error(e.X.Flat()))
	}
	for _, recipe := range []anchored.Anchor{{}, anchored.HessianAnchor(nil, nil)} {
		s, err := anchored.Solve(context.Background(), statedProblem(p), anchored.SolveOptions{Options: anchored.Options{Threads: 1}, Anchor: recipe})
		if err != nil {
			return nil, err
		}
		distance := 1.0
		if !s.X.IsEmpty() {
			distance = p.Error(s.X.Flat())
		}
		distances = append(distances, distance)
	}
	return distances, nil
}
