package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"fit-noise", "the error under Gaussian noise against least squares started at the truth", runFitNoise})
	register(suite{"fit-diffuser", "the held-out score on a measured transmission matrix", runFitDiffuser})
}

func runFitNoise(env *harness.Env) error {
	fmt.Printf("Mean relative errors of %d trials. fit is told neither the kind of noise nor its level. The peer is SciPy's least_squares.\n\n", fitTrials)
	harness.Header("Case", "fit", "Least squares", "Ratio", "Worst ratio", "Doubtful", "Noise chosen")
	for _, spec := range []synth.Spec{
		{Link: link.Square(), Complex: true}, {Link: link.Square()}, {Link: link.ReLU()}, {Link: link.Softplus()}, {Link: link.Exp()},
	} {
		for _, c := range []struct {
			rows  int
			sigma float64
		}{{500, 0.02}, {1000, 0.1}, {1000, 0.5}} {
			spec.Rows, spec.Cols, spec.Noise = c.rows, 100, synth.Noise{Kind: synth.Gaussian, Level: c.sigma}
			name := fmt.Sprintf("%s, %s %d x %d, sigma %g", spec.Link.Traits().Name, fieldName(spec), spec.Rows, spec.Cols, c.sigma)
			if !env.Wants(name) {
				continue
			}
			if err := compareWithLeastSquares(env, name, spec); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareWithLeastSquares(env *harness.Env, name string, spec synth.Spec) error {
	problems, err := overTrials(env, spec, func(p *synth.Problem) (*synth.Problem, error) { return p, nil })
	if err != nil {
		return err
	}
	estimates, err := overTrials(env, spec, func(p *synth.Problem) (*anchored.Estimate, error) { return fitOnOneCore(p, anchored.FitOptions{}) })
	if err != nil {
		return err
	}
	design, observed, truth, err := saveProblems(env, problems...)
	if err != nil {
		return err
	}
	var peerErrors []float64
	if _, err := env.Python(&peerErrors, "leastsquares.py", design, observed, truth, spec.Link.Traits().Name); err != nil {
		return err
	}
	var ours, theirs, worst float64
	chosen, doubtful := map[anchored.NoiseModel]int{}, 0
	for i, e := range estimates {
		distance := problems[i].Error(e.X.Flat())
		ours, theirs, worst = ours+distance/fitTrials, theirs+peerErrors[i]/fitTrials, max(worst, distance/peerErrors[i])
		if chosen[e.Noise]++; e.Verdict == anchored.Doubtful {
			doubtful++
		}
	}
	harness.Row(name, ours, theirs, ours/theirs, worst, doubtful, tally(chosen))
	return nil
}

func tally[Name ~string](counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

func runFitDiffuser(env *harness.Env) error {
	d, err := loadDiffuser(env)
	if d == nil {
		return err
	}
	fmt.Print("Every fifth row is held out. The score is the relative misfit of its amplitudes, as the median over the columns.\n\n")
	harness.Header("Stages", "Score", "Verdicts", "Noise chosen")
	for _, convexOnly := range []bool{true, false} {
		estimates, err := anchored.FitColumns(context.Background(), d.problem, anchored.FitOptions{ConvexOnly: convexOnly})
		if err != nil {
			return err
		}
		var answers []anchored.Point
		verdicts, chosen := map[anchored.Verdict]int{}, map[anchored.NoiseModel]int{}
		for _, e := range estimates {
			answers = append(answers, e.X)
			verdicts[e.Verdict]++
			chosen[e.Noise]++
		}
		harness.Row(map[bool]string{true: "convex only", false: "all"}[convexOnly], fmt.Sprintf("%.4f", d.score(answers)), tally(verdicts), tally(chosen))
	}
	return nil
}
