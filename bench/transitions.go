package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"transitions", "where one program starts to recover at N = 200, against the sharp formulas", transitionSuite})
}

// sharpRatio is the threshold M/N of phase retrieval, found without the package theory.
func sharpRatio(isComplex bool, delta float64) float64 {
	if isComplex {
		return 4 / (delta * delta)
	}
	r := 2.0001
	for delta*delta <= 1-math.Pi/r/math.Tan(math.Pi/r) {
		r += 1e-4
	}
	return r
}

func transitionSuite(env *harness.Env) error {
	harness.Header("Phase retrieval", "delta", "Formula, M/N", "Measured, M/N", "Off by", "Recovered at 0.8 to 1.2 times the formula", "Time")
	for _, c := range []struct {
		field string
		delta float64
	}{{"real", 0.5}, {"real", 0.7}, {"real", 0.9}, {"complex", 0.7}, {"complex", 0.9}} {
		if !env.Wants(fmt.Sprint(c.field, c.delta)) {
			continue
		}
		const steps, trials = 9, 10
		sharp := sharpRatio(c.field == "complex", c.delta)
		var sweep struct {
			Cells []struct{ Ratio, Recovered float64 }
		}
		process, err := env.Anchored(&sweep, "sweep", "--json", "--model", "square", "--complex="+strconv.FormatBool(c.field == "complex"),
			"--dim", "200", "--delta", fmt.Sprint(c.delta), "--ratio", fmt.Sprintf("%g:%g:%d", 0.8*sharp, 1.2*sharp, steps),
			"--trials", fmt.Sprint(trials), "--seed", fmt.Sprint(env.Seed), "--out", env.Path("map.csv"))
		if err != nil {
			return err
		}
		// The mean ratio at which a problem turns is the area under the rate of failure.
		step := sweep.Cells[1].Ratio - sweep.Cells[0].Ratio
		mean, variance := sweep.Cells[0].Ratio-step/2, 0.0
		var counts []float64
		for _, cell := range sweep.Cells {
			failed := 1 - cell.Recovered/trials
			mean, variance = mean+step*failed, variance+step*step*failed*(1-failed)/(trials-1)
			counts = append(counts, cell.Recovered)
		}
		harness.Row(c.field, c.delta, sharp, fmt.Sprintf("%.2f ± %.2f", mean, math.Sqrt(variance)), fmt.Sprintf("%+.1f%%", 100*(mean/sharp-1)),
			fmt.Sprintf("%v of %d", counts, trials), process.Elapsed)
	}
	return nil
}
