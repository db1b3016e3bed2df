package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
)

// regressionCase is a measured table or, if it has no file, a drawn one.
type regressionCase struct {
	model, noise, file, target string
	rows, cols                 int
}

var regressionCases = []regressionCase{
	{model: "exp", noise: "poisson", file: "randhie.csv", target: "mdvis"},
	{model: "exp", noise: "poisson", rows: 200_000, cols: 10},
	{model: "exp", noise: "poisson", rows: 50_000, cols: 50},
	{model: "exp", noise: "poisson", rows: 20_000, cols: 300},
	{model: "logistic", noise: "binomial", rows: 200_000, cols: 10},
	{model: "logistic", noise: "binomial", rows: 50_000, cols: 50},
	{model: "logistic", noise: "binomial", rows: 20_000, cols: 300},
	{model: "linear", noise: "gaussian", rows: 100_000, cols: 10},
	{model: "linear", noise: "laplace", rows: 10_000, cols: 10},
}

func tableRaces() (races []fitRace) {
	for _, c := range regressionCases {
		races = append(races, fitRace{fmt.Sprintf("%s, %s, %s", c.model, c.noise, cmp.Or(c.file, fmt.Sprintf("%d x %d", c.rows, c.cols))), c.prepare})
	}
	return races
}

func (c regressionCase) prepare(env *harness.Env) (ours, peers []string, err error) {
	path, target := env.Path("table.csv"), cmp.Or(c.target, "y")
	var found bool
	if c.file == "" {
		err = c.draw(env.Seed, path)
	} else if path, found = env.DataFile("tables/" + c.file); !found {
		return nil, nil, nil
	}
	return []string{path, "--target", target, "--model", c.model, "--noise", c.noise}, []string{"regression.py", path, target, c.noise}, err
}

// draw writes a table with correlated columns and an intercept of 1.
func (c regressionCase) draw(seed uint64, path string) error {
	g, err := catalog.Spec{Name: c.model}.Link()
	if err != nil {
		return err
	}
	p := synth.New(synth.Spec{Rows: c.rows, Cols: c.cols, Link: g, Seed: seed, Correlation: 0.5, Noise: synth.Noise{Kind: synth.NoiseKind(c.noise), Level: 1}})
	table := &dataio.Array{Shape: []int{c.rows, c.cols}, Columns: []string{"y"}}
	for j := range c.cols - 1 {
		table.Columns = append(table.Columns, fmt.Sprint("x", j+1))
	}
	// The last column stands in for the intercept, which the fits add.
	for row := range slices.Chunk(p.A, c.cols) {
		row[c.cols-1] = 1
	}
	p.Truth[c.cols-1] = 1
	for m, y := range p.Noise.Apply(p.Evaluate(p.Truth), seed) {
		table.Data = append(append(table.Data, y), p.A[m*c.cols:][:c.cols-1]...)
	}
	return dataio.Write(path, table)
}
