package main

import (
	"fmt"
	"math"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"fit-speed", "noiseless phase retrieval against amplitude flow in NumPy", runFitSpeed})
	register(suite{"fit-median", "time and memory of median regression on 10 columns, as the rows grow", runFitMedian})
}

// flowResult is what peers/flow.py prints for each problem.
type flowResult struct{ Error, Seconds float64 }

func runFitSpeed(env *harness.Env) error {
	const repeats = 3
	fmt.Print("The least of 3 runs, anchor included and files not. The peer is told the truth, and stops at an error of 1e-6.\n\n")
	harness.Header("Design", "fit", "Passes", "Error", "Amplitude flow", "Its error", "Speed-up")
	for _, spec := range []synth.Spec{
		{Rows: 1600, Cols: 200, Complex: true}, {Rows: 8000, Cols: 1000, Complex: true}, {Rows: 5000, Cols: 1000, Complex: true}, {Rows: 8000, Cols: 1000},
	} {
		spec.Link, spec.Seed = link.Square(), env.Seed
		name := fmt.Sprintf("%s %d x %d", fieldName(spec), spec.Rows, spec.Cols)
		if !env.Wants(name) {
			continue
		}
		design, observed, truth, err := saveProblems(env, synth.New(spec))
		if err != nil {
			return err
		}
		ours, _, err := fastestFit(env, repeats, "--design", design, "--obs", observed, "--truth", truth, "--model", "square")
		if err != nil {
			return err
		}
		var peer []flowResult
		if _, err := env.Python(&peer, "flow.py", design, observed, truth, fmt.Sprint(repeats)); err != nil {
			return err
		}
		harness.Row(name, harness.Seconds(ours.Seconds), ours.Passes, ours.Error, harness.Seconds(peer[0].Seconds), peer[0].Error, peer[0].Seconds/ours.Seconds)
	}
	return nil
}

func fieldName(s synth.Spec) string {
	if s.Complex {
		return "complex"
	}
	return "real"
}

// fastestFit runs the command several times, and returns its fastest run.
func fastestFit(env *harness.Env, repeats int, args ...string) (best fitReport, process harness.Process, err error) {
	best.Seconds = math.Inf(1)
	for range repeats {
		var report fitReport
		run, err := env.Anchored(&report, append([]string{"fit", "--json"}, args...)...)
		if err != nil {
			return best, run, err
		}
		if report.Seconds < best.Seconds {
			best, process = report, run
		}
	}
	return best, process, nil
}

func runFitMedian(env *harness.Env) error {
	const cols = 10
	harness.Header("Rows", "Verdict", "Passes", "Time", "Per million rows", "Peak MB", "Per million rows")
	for _, rows := range []int{300_000, 1_000_000, 3_000_000} {
		if _, err := env.Anchored(nil, "simulate", "--model", "linear", "--noise", "laplace:1", "--equations", fmt.Sprint(rows), "--dim", fmt.Sprint(cols),
			"--seed", fmt.Sprint(env.Seed), "--out", env.Path("median")); err != nil {
			return err
		}
		if err := harness.ForgetPeak(); err != nil {
			return err
		}
		report, process, err := fastestFit(env, 2, "--design", env.Path("median/design.npy"), "--obs", env.Path("median/obs.npy"), "--model", "linear", "--noise", "laplace")
		if err != nil {
			return err
		}
		millions := float64(rows) / 1e6
		harness.Row(rows, report.Verdict, report.Passes, harness.Seconds(report.Seconds), harness.Seconds(report.Seconds/millions),
			process.PeakBytes/1e6, int(float64(process.PeakBytes)/1e6/millions))
	}
	return nil
}
