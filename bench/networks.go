package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
)

func init() {
	register(suite{"networks", "recovery of models of K units from exact data, to 1e-5 up to the order of units", runNetworks})
}

// networkCase has perUnknown N K equations.
type networkCase struct {
	model            catalog.Spec
	cols, perUnknown int
	trials           int
}

func (c networkCase) name() string {
	name := c.model.Name
	if c.model.Activation != "" {
		name = c.model.Activation + " " + name
	}
	return fmt.Sprintf("%s, N = %d, K = %d, M = %dNK", name, c.cols, c.model.Units, c.perUnknown)
}

func networkCases() []networkCase {
	network := func(activation string, units int) catalog.Spec {
		return catalog.Spec{Name: "network", Activation: activation, Units: units}
	}
	maximum := func(units int) catalog.Spec { return catalog.Spec{Name: "max", Units: units} }
	return []networkCase{
		{network("relu", 5), 20, 6, 50},
		{maximum(5), 20, 6, 50},
		{network("relu", 5), 20, 3, 10},
		{maximum(5), 20, 3, 10},
		{network("relu", 10), 20, 6, 10},
		{maximum(10), 20, 6, 10},
		{network("relu", 5), 100, 6, 3},
		{maximum(5), 100, 6, 3},
		{network("abs", 5), 20, 6, 10},
		{network("softplus", 5), 20, 6, 10},
		{catalog.Spec{Name: "logsumexp", Units: 5}, 20, 6, 10},
	}
}

// recoveries tallies the trials of one method.
type recoveries struct {
	recovered, vouched int
	times              []time.Duration
}

func (r *recoveries) add(recovered, vouched bool, elapsed time.Duration) {
	if recovered {
		r.recovered++
	}
	if vouched {
		r.vouched++
	}
	r.times = append(r.times, elapsed)
}

func (r *recoveries) median() time.Duration {
	slices.Sort(r.times)
	return r.times[len(r.times)/2]
}

func runNetworks(env *harness.Env) error {
	harness.Header("Case", "Trials", "fit recovers", "says exact", "median time", "solve recovers", "says optimal", "median time")
	for _, c := range networkCases() {
		if !env.Wants(c.name()) {
			continue
		}
		g, err := c.model.Link()
		if err != nil {
			return err
		}
		var fits, solves recoveries
		for trial := range uint64(c.trials) {
			draw := synth.New(synth.Spec{Rows: c.perUnknown * c.cols * c.model.Units, Cols: c.cols, Link: g, Seed: 1000*env.Seed + trial})
			p := anchored.Problem{Design: draw.Operator(), Link: g, Observed: mat.NewVecDense(draw.Rows, draw.Y)}
			estimate, err := anchored.Fit(context.Background(), p, anchored.FitOptions{})
			if err != nil {
				return err
			}
			fits.add(draw.Error(estimate.X.Flat()) <= 1e-5, estimate.Verdict == anchored.Exact, estimate.Elapsed)
			solution, err := anchored.Solve(context.Background(), p, anchored.SolveOptions{})
			if err != nil {
				return err
			}
			solves.add(draw.Error(solution.X.Flat()) <= 1e-5, solution.Status == anchored.Optimal, solution.Elapsed)
		}
		harness.Row(c.name(), c.trials, fits.recovered, fits.vouched, fits.median(), solves.recovered, solves.vouched, solves.median())
	}
	return nil
}
