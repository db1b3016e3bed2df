package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"drag", "convex surrogates of drag data: RMS in logs over 5 seeds, beside GPfit's recorded best", runDrag})
}

// dragCase holds the least RMS that GPfit reached in 3 to 5 runs. It is a record:
// the suite does not run GPfit.
type dragCase struct {
	file, target, features, model string
	units                         int
	gpfit                         float64
}

var dragCases = []dragCase{
	{"fusedrag.csv", "cd_front", "tubelr,noselr,taillr", "max", 4, 0.07747},
	{"fusedrag.csv", "cd_front", "tubelr,noselr,taillr", "logsumexp", 4, 0.04794},
	{"airfoil.csv", "cd", "cl,re,tau", "max", 4, 0.08788},
	{"airfoil.csv", "cd", "cl,re,tau", "logsumexp", 4, 0.07024},
	{"airfoil.csv", "cd", "cl,re,tau", "max", 8, 0.05866},
	{"airfoil.csv", "cd", "cl,re,tau", "logsumexp", 8, 0.05405},
}

func runDrag(env *harness.Env) error {
	const seeds = 5
	harness.Header("Case", "GPfit", "Best seed", "Worst seed", "Median time, whole command")
	for _, c := range dragCases {
		name := fmt.Sprintf("%s, %s, %d pieces", c.file, c.model, c.units)
		if !env.Wants(name) {
			continue
		}
		path, found := env.DataFile("drag/" + c.file)
		if !found {
			continue
		}
		var rms []float64
		elapsed, err := harness.Median(seeds, func() (time.Duration, error) {
			var report struct{ RMS float64 }
			process, err := env.Anchored(&report, "fit", path, "--target", c.target, "--features", c.features, "--loglog", "--noise", "gaussian",
				"--model", c.model, "--units", fmt.Sprint(c.units), "--seed", fmt.Sprint(seeds*env.Seed+uint64(len(rms))), "--json")
			rms = append(rms, report.RMS)
			return process.Elapsed, err
		})
		if err != nil {
			return err
		}
		harness.Row(name, fmt.Sprint(c.gpfit), fmt.Sprintf("%.7f", slices.Min(rms)), fmt.Sprintf("%.7f", slices.Max(rms)), elapsed)
	}
	return nil
}
