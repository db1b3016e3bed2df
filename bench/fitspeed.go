package main

import (
	"fmt"
	"math"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"fit-speed", "noiseless phase retrieval against amplitude flow in NumPy", runFitSpeed})
	register(suite{"fit-scale", "the time and memory of fit as the rows grow", runFitScale})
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

func runFitScale(env *harness.Env) error {
	harness.Header("Case", "Rows", "Verdict", "Time", "Per million rows", "Peak memory", "Over the matrix")
	for _, c := range []struct {
		name, model, noise string
		cols               int
		rows               []int
	}{
		{"median regression, 10 columns", "linear", "laplace", 10, []int{300_000, 1_000_000, 3_000_000}},
		{"real phase retrieval, 1,000 columns", "square", "", 1000, []int{10_000, 100_000}},
	} {
		if !env.Wants(c.name) {
			continue
		}
		for _, rows := range c.rows {
			// The command draws the data, since a child's peak memory starts from its parent's.
			simulate := []string{"simulate", "--model", c.model, "--equations", fmt.Sprint(rows), "--dim", fmt.Sprint(c.cols), "--seed", fmt.Sprint(env.Seed), "--out", env.Path("scale")}
			fit := []string{"--design", env.Path("scale/design.npy"), "--obs", env.Path("scale/obs.npy"), "--model", c.model}
			if c.noise != "" {
				simulate, fit = append(simulate, "--noise", c.noise+":1"), append(fit, "--noise", c.noise)
			}
			if _, err := env.Anchored(nil, simulate...); err != nil {
				return err
			}
			report, process, err := fastestFit(env, 2, fit...)
			if err != nil {
				return err
			}
			harness.Row(c.name, rows, report.Verdict, harness.Seconds(report.Seconds), harness.Seconds(report.Seconds*1e6/float64(rows)),
				fmt.Sprint(process.PeakBytes/1e6, " MB"), float64(process.PeakBytes)/float64(8*rows*c.cols))
		}
	}
	return nil
}
