package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"instruments", "measured imaging sets, scored on frames that the command was never given", benchInstruments})
	register(suite{"ptychography", "the time that other packages take to a score on those sets", benchPtychographyPeers})
}

// measuredCase is a set without its held-out frames.
type measuredCase struct {
	Name  string
	Flags []string
}

// measuredCases writes the sets.
func measuredCases(env *harness.Env) (cases []measuredCase, err error) {
	if _, found := env.DataFile("siemens/siemens.npz"); found {
		_, err = env.Python(&cases, "measured.py", "prepare", env.Data, env.Path(""))
	}
	return cases, err
}

// measuredFit is the report of fit, with its score on the held-out frames, if there are any.
type measuredFit struct {
	Verdict string
	Refined []string
	Seconds float64
	score   *float64
}

func (c measuredCase) fit(env *harness.Env) (r measuredFit, err error) {
	outputs := []string{"--json", "--out", env.Path("x.npy"), "--instrument-out", env.Path("instrument.npz")}
	if _, err = env.Anchored(&r, slices.Concat([]string{"fit"}, c.Flags, outputs)...); err == nil {
		_, err = env.Python(&r.score, "measured.py", "score", env.Path(""), c.Name)
	}
	return r, err
}

func benchInstruments(env *harness.Env) error {
	cases, err := measuredCases(env)
	if err != nil || cases == nil {
		return err
	}
	harness.Header("Set", "Verdict", "Corrected", "Score", "Time")
	for _, c := range cases {
		if !env.Wants(c.Name) {
			continue
		}
		r, err := c.fit(env)
		if err != nil {
			return err
		}
		text := ""
		if r.score != nil {
			text = fmt.Sprintf("%.3g", *r.score)
		}
		harness.Row(c.Name, r.Verdict, strings.Join(r.Refined, ", "), text, harness.Seconds(r.Seconds))
	}
	return nil
}

// scanPeers lists, for each scan, a rough score and the peers with their starts.
var scanPeers = map[string]struct {
	rough float64
	peers [][2]string
}{
	"siemens":   {0.125, [][2]string{{"PtyLab", "guess"}, {"PtyLab", "own"}, {"cdtools", "guess"}, {"pty-chi", "guess"}}},
	"nearfield": {0.08, [][2]string{{"cdtools", "own"}}},
}

func benchPtychographyPeers(env *harness.Env) error {
	// Each peer stops at the score of fit, or after so many seconds. The last per cent of a score comes too slowly to count.
	const limit, sameScore = "25", 1.01
	cases, err := measuredCases(env)
	if err != nil || cases == nil {
		return err
	}
	// These peers need PyTorch, and so have an environment of their own.
	python := filepath.Join(cmp.Or(os.Getenv("ANCHORED_IMAGING_PEERS"), ".peers-imaging"), "bin", "python")
	harness.Header("Set", "Program", "Start", "Best score", "Time to the rough score", "Time to within 1% of fit's")
	for _, c := range cases {
		race, raced := scanPeers[c.Name]
		if !raced || !env.Wants(c.Name) {
			continue
		}
		ours, err := c.fit(env)
		if err != nil {
			return err
		}
		harness.Row(c.Name, "fit", "its own", fmt.Sprintf("%.4f", *ours.score), "", harness.Seconds(ours.Seconds))
		target := *ours.score * sameScore
		for _, peer := range race.peers {
			var run epochs
			if _, err := harness.Run(exec.Command(python, "-B", "bench/peers/ptychography.py", env.Path(""), c.Name, peer[0], peer[1], fmt.Sprint(target), limit), &run); err != nil {
				return fmt.Errorf("%w\nrun bench/install-imaging-peers, or set ANCHORED_IMAGING_PEERS", err)
			}
			start := map[string]string{"guess": "the set's probe", "own": "its own"}[peer[1]]
			harness.Row("", peer[0], start, fmt.Sprintf("%.4f", slices.Min(run.Scores)), run.timeTo(race.rough), run.timeTo(target))
		}
	}
	return nil
}

// epochs holds a peer's score after each, and its time until then.
type epochs struct{ Scores, Seconds []float64 }

func (e epochs) timeTo(score float64) string {
	if i := slices.IndexFunc(e.Scores, func(s float64) bool { return s <= score }); i >= 0 {
		return harness.Duration(harness.Seconds(e.Seconds[i]))
	}
	return "over " + harness.Duration(harness.Seconds(slices.Max(e.Seconds)))
}
