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

// measuredCases writes the sets without their held-out frames, and returns the flags of each.
func measuredCases(env *harness.Env) (cases []struct {
	Name  string
	Flags []string
}, err error) {
	if _, found := env.DataFile("siemens/siemens.npz"); found {
		_, err = env.Python(&cases, "measured.py", "prepare", env.Data, env.Path(""))
	}
	return cases, err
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
		var result struct {
			Verdict string
			Refined []string
		}
		outputs := []string{"--json", "--out", env.Path("x.npy"), "--instrument-out", env.Path("instrument.npz")}
		process, err := env.Anchored(&result, slices.Concat([]string{"fit"}, c.Flags, outputs)...)
		if err != nil {
			return err
		}
		var score *float64
		if _, err := env.Python(&score, "measured.py", "score", env.Path(""), c.Name); err != nil {
			return err
		}
		text := ""
		if score != nil {
			text = fmt.Sprintf("%.3g", *score)
		}
		harness.Row(c.Name, result.Verdict, strings.Join(result.Refined, ", "), text, process.Elapsed)
	}
	return nil
}

func benchPtychographyPeers(env *harness.Env) error {
	// Each peer stops at the score, or after so many seconds.
	const limit = "20"
	cases, err := measuredCases(env)
	if err != nil || cases == nil {
		return err
	}
	// These peers need PyTorch, and so have an environment of their own.
	python := filepath.Join(cmp.Or(os.Getenv("ANCHORED_IMAGING_PEERS"), ".peers-imaging"), "bin", "python")
	harness.Header("Set", "Peer", "Start", "Score", "Time")
	for _, c := range [][4]string{
		{"siemens", "PtyLab", "guess", "0.125"}, {"siemens", "PtyLab", "own", "0.125"},
		{"siemens", "cdtools", "guess", "0.125"}, {"siemens", "pty-chi", "guess", "0.125"}, {"nearfield", "cdtools", "own", "0.08"},
	} {
		if !env.Wants(c[0] + " " + c[1]) {
			continue
		}
		var result struct{ Score, Seconds float64 }
		if _, err := harness.Run(exec.Command(python, "-B", "bench/peers/ptychography.py", env.Path(""), c[0], c[1], c[2], c[3], limit), &result); err != nil {
			return fmt.Errorf("%w\nrun bench/install-imaging-peers, or set ANCHORED_IMAGING_PEERS", err)
		}
		harness.Row(c[0], c[1], map[string]string{"guess": "the set's probe", "own": "its own"}[c[2]], fmt.Sprintf("%.3g", result.Score), harness.Seconds(result.Seconds))
	}
	return nil
}
