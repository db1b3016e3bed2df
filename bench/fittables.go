package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
)

func init() {
	register(suite{"fit-tables", "regression on tables against statsmodels and scikit-learn", runFitTables})
}

// regressionCase is a measured table or, if it has no file, a drawn one.
type regressionCase struct {
	model, noise, file, target string
	rows, cols                 int
}

var regressionCases = []regressionCase{
	{model: "linear", noise: "laplace", file: "engel.csv", target: "foodexp"},
	{model: "linear", noise: "laplace", rows: 10_000, cols: 10},
	{model: "linear", noise: "laplace", rows: 200_000, cols: 10},
	{model: "exp", noise: "poisson", file: "randhie.csv", target: "mdvis"},
	{model: "exp", noise: "poisson", rows: 500_000, cols: 10},
	{model: "exp", noise: "poisson", rows: 50_000, cols: 50},
	{model: "linear", noise: "gaussian", rows: 100_000, cols: 10},
	{model: "logistic", noise: "binomial", rows: 100_000, cols: 10},
}

type regressionPeer struct {
	Name         string
	Seconds      float64
	Coefficients []float64
}

func runFitTables(env *harness.Env) error {
	fmt.Print("Least times, without reading the table. Ours includes standard errors and the verdict. The difference is the\n" +
		"largest relative one in any coefficient, from the peer that comes nearest; a peer more than 1% from it does not count as fastest.\n\n")
	harness.Header("Case", "fit", "Difference", "Fastest of statsmodels", "Speed-up", "Fastest of scikit-learn", "Speed-up")
	for _, c := range regressionCases {
		name := fmt.Sprintf("%s, %s, %s", c.model, c.noise, cmp.Or(c.file, fmt.Sprintf("%d x %d", c.rows, c.cols)))
		if !env.Wants(name) {
			continue
		}
		if err := c.compare(env, name); err != nil {
			return err
		}
	}
	return nil
}

func (c regressionCase) compare(env *harness.Env, name string) error {
	path, target := env.Path("table.csv"), cmp.Or(c.target, "y")
	if c.file != "" {
		var found bool
		if path, found = env.DataFile("tables/" + c.file); !found {
			return nil
		}
	} else if err := c.draw(env.Seed, path); err != nil {
		return err
	}
	ours, _, err := fastestFit(env, 5, path, "--target", target, "--model", c.model, "--noise", c.noise, "--out", env.Path("x.npy"))
	if err != nil {
		return err
	}
	x, err := dataio.Read(env.Path("x.npy"), dataio.Options{})
	if err != nil {
		return err
	}
	var peers []regressionPeer
	if _, err := env.Python(&peers, "regression.py", path, target, c.noise); err != nil {
		return err
	}
	nearest := math.Inf(1)
	fastest := map[string]float64{}
	for _, peer := range peers {
		difference := 0.0
		for i, theirs := range peer.Coefficients {
			difference = max(difference, math.Abs(x.Data[i]/theirs-1))
		}
		nearest = min(nearest, difference)
		if least, seen := fastest[peer.Name]; difference < 0.01 && (!seen || peer.Seconds < least) {
			fastest[peer.Name] = peer.Seconds
		}
	}
	cells := []any{name, harness.Seconds(ours.Seconds), nearest}
	for _, library := range []string{"statsmodels", "scikit-learn"} {
		if seconds, ran := fastest[library]; ran {
			cells = append(cells, harness.Seconds(seconds), seconds/ours.Seconds)
		} else {
			cells = append(cells, "", "")
		}
	}
	harness.Row(cells...)
	return nil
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
