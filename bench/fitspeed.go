package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"fit-speed", "pictures, dense phase retrieval and tables, beside the strongest peers", runFitSpeed})
	register(suite{"fit-median", "time and memory of median regression on 10 columns, as the rows grow", runFitMedian})
}

func runFitSpeed(env *harness.Env) error {
	fmt.Print("Least times on one thread, without files, to a relative error of 1e-6 as NumPy finds it. Ours includes the verdict\n" +
		"and the error estimate or standard errors; no peer's does. The ratio is the peer's time over ours.\n\n")
	harness.Header("Work", "fit", "On two threads", "Passes", "Error", "Peer", "Its time", "Its error", "Ratio")
	for _, c := range slices.Concat(pictureRaces(), denseRaces(), tableRaces()) {
		if !env.Wants(c.name) {
			continue
		}
		if err := c.run(env); err != nil {
			return err
		}
	}
	return nil
}

// fitRace is one problem for fit and its peers.
type fitRace struct {
	name string
	// prepare writes the problem. It returns the arguments of fit and those of the peers'
	// script, to which the file of our answer is added; or none, if the data are absent.
	prepare func(*harness.Env) (ours, peers []string, err error)
}

func (c fitRace) run(env *harness.Env) error {
	const repeats = 3
	args, script, err := c.prepare(env)
	if err != nil || args == nil {
		return err
	}
	answer := env.Path("x.npy")
	var ours [2]fitReport
	for _, threads := range []int{2, 1} {
		if ours[threads-1], _, err = fastestFit(env, repeats, append(args, "--threads", fmt.Sprint(threads), "--out", answer)...); err != nil {
			return err
		}
	}
	var checked struct {
		Error float64
		Peers []struct {
			Name           string
			Seconds, Error float64
		}
	}
	if _, err := env.Python(&checked, script[0], append(script[1:], answer)...); err != nil {
		return err
	}
	cells := []any{c.name, harness.Seconds(ours[0].Seconds), harness.Seconds(ours[1].Seconds), ours[0].Passes, fmt.Sprintf("%.0e", checked.Error)}
	if len(checked.Peers) == 0 {
		harness.Row(append(cells, "none reached the accuracy", "", "", "")...)
	}
	for _, peer := range checked.Peers {
		harness.Row(append(cells, peer.Name, harness.Seconds(peer.Seconds), fmt.Sprintf("%.0e", peer.Error), peer.Seconds/ours[0].Seconds)...)
		cells = []any{"", "", "", "", ""}
	}
	return nil
}

func pictureRaces() []fitRace {
	return []fitRace{{"6 masks, 512 x 512", func(env *harness.Env) (ours, peers []string, err error) {
		ours, err = photographObject(env, "picture", optics.Size{Rows: 512, Cols: 512}, 6)
		return ours, []string{"projections.py", env.Path("frames")}, err
	}}}
}

func denseRaces() (races []fitRace) {
	for _, shape := range [][2]int{{1600, 200}, {8000, 1000}} {
		races = append(races, fitRace{fmt.Sprintf("complex %d x %d", shape[0], shape[1]), func(env *harness.Env) (ours, peers []string, err error) {
			design, observed, truth, err := saveProblems(env, synth.New(synth.Spec{Rows: shape[0], Cols: shape[1], Complex: true, Link: link.Square(), Seed: env.Seed}))
			return []string{"--design", design, "--obs", observed, "--model", "square"}, []string{"fused_flow.py", design, observed, truth}, err
		}})
	}
	return races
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
