package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/bench/internal/programs"
	"github.com/anchored/anchored/internal/testkit/trial"
)

func init() {
	register(suite{"solve", "the whole process beside the solver time of Clarabel, SCS and HiGHS", solveSuite})
}

// raced is the outcome of one case.
type raced struct {
	// ours is the time of the whole process, and solving its own count, without the start and the files.
	ours, solving time.Duration
	method        string
	// Peer is empty if none reached the accuracy, and Seconds then the time allowed.
	Peer    string  `json:"peer"`
	Seconds float64 `json:"seconds"`
	// Error is that of our answer, as NumPy finds it.
	Error float64 `json:"error"`
}

func (r raced) ratio() float64 { return r.Seconds / r.ours.Seconds() }

func solveSuite(env *harness.Env) error {
	printRaceHeader()
	var ratios []float64
	for _, c := range programs.All() {
		if !env.Wants(c.Name()) {
			continue
		}
		r, err := raceCase(env, c.Draw(env.Seed))
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name(), err)
		}
		printRace(c.Name(), r)
		ratios = append(ratios, r.ratio())
	}
	logs := 0.0
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	fmt.Printf("\nGeometric mean of the %d ratios: %.0f\n", len(ratios), math.Exp(logs/float64(len(ratios))))
	return nil
}

func printRaceHeader() {
	harness.Header("Program", "Process", "`seconds`", "Last method", "Its error", "Best peer", "Its time", "Over the process", "Over `seconds`")
}

func printRace(name string, r raced) {
	peer, over := r.Peer, ""
	if peer == "" {
		peer, over = "none finished", "over "
	}
	harness.Row(name, r.ours, r.solving, r.method, fmt.Sprintf("%.0e", r.Error), peer, over+harness.Duration(harness.Seconds(r.Seconds)),
		fmt.Sprintf("%s%.0f", over, r.ratio()), fmt.Sprintf("%s%.0f", over, r.Seconds/r.solving.Seconds()))
}

func raceCase(env *harness.Env, d *programs.Drawn) (raced, error) {
	optimum, err := d.Settle()
	if err != nil {
		return raced{}, err
	}
	args, err := d.Arguments(env.Path)
	if err != nil {
		return raced{}, err
	}
	return race(env, args, []trial.Program{d.Program}, []float64{optimum})
}

// race times the command line, which solves the programs, and then the peers.
func race(env *harness.Env, args []string, stated []trial.Program, optima []float64) (r raced, err error) {
	var report struct {
		Status  anchored.Status
		Method  string
		Seconds float64
	}
	var solving []time.Duration
	out := env.Path("x.npy")
	if r.ours, err = harness.Median(7, func() (time.Duration, error) {
		process, err := env.Anchored(&report, append(args, "--out", out, "--json")...)
		solving = append(solving, harness.Seconds(report.Seconds))
		return process.Elapsed, err
	}); err != nil {
		return r, err
	}
	slices.Sort(solving)
	if r.method, r.solving = report.Method, solving[len(solving)/2]; report.Status != anchored.Optimal {
		return r, fmt.Errorf("the status is %s", report.Status)
	}
	peerArgs := []string{env.Path("programs.json"), out}
	for _, optimum := range optima {
		peerArgs = append(peerArgs, fmt.Sprint(optimum))
	}
	if err := trial.WriteJSON(peerArgs[0], stated); err != nil {
		return r, err
	}
	_, err = env.Python(&r, "race.py", peerArgs...)
	return r, err
}
