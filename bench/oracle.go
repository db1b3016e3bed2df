package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"oracle", "recovery from values and subgradients alone", runOracles})
}

// oracleFunc is f_m(x) for the three rows that equation m has in b.
type oracleFunc func(slope []float64, b [3][]float64, x []float64) float64

func normOfRows(slope []float64, b [3][]float64, x []float64) float64 {
	squares := 0.0
	for _, row := range b {
		z := floats.Dot(row, x)
		floats.AddScaled(slope, z, row)
		squares += z * z
	}
	if squares > 0 {
		floats.Scale(1/math.Sqrt(squares), slope)
	}
	return math.Sqrt(squares)
}

// weightedDistance is sum_i |b0_i| |x_i - b1_i/5|.
func weightedDistance(slope []float64, b [3][]float64, x []float64) (sum float64) {
	for i, c := range x {
		slope[i] = math.Copysign(b[0][i], c-b[1][i]/5)
		sum += slope[i] * (c - b[1][i]/5)
	}
	return sum
}

func runOracles(env *harness.Env) error {
	const unknowns = 50
	fmt.Printf("Of %d trials with %d unknowns. A pass asks the oracle once about each equation.\n\n", fitTrials, unknowns)
	harness.Header("Case", "Recovered", "Wrong but exact", "Median passes", "Median time")
	for _, c := range []struct {
		name      string
		f         oracleFunc
		equations []int
	}{
		{"norm of a 3 x 50 matrix times x", normOfRows, []int{50, 60, 100, 300}},
		{"weighted l1 distance from a point", weightedDistance, []int{100, 300}},
	} {
		for _, equations := range c.equations {
			for _, call := range []string{"Solve", "Fit"} {
				name := fmt.Sprintf("%s, %d equations, %s", c.name, equations, call)
				if !env.Wants(name) {
					continue
				}
				spec := synth.Spec{Rows: 3 * equations, Cols: unknowns, Link: link.Abs()}
				trials, err := overTrials(env, spec, func(p *synth.Problem) (oracleTrial, error) { return askOracle(p, c.f, call) })
				if err != nil {
					return err
				}
				reportOracle(name, trials)
			}
		}
	}
	return nil
}

type oracleTrial struct {
	recovered, exact bool
	passes           int
	elapsed          time.Duration
}

func askOracle(p *synth.Problem, f oracleFunc, call string) (oracleTrial, error) {
	a, y := mat.NewDense(p.Rows, p.Cols, p.A), mat.NewVecDense(p.Rows/3, nil)
	at := func(slope []float64, m int, x []float64) (float64, error) {
		return f(slope, [3][]float64{a.RawRowView(3 * m), a.RawRowView(3*m + 1), a.RawRowView(3*m + 2)}, x), nil
	}
	for m := range y.Len() {
		value, _ := at(make([]float64, p.Cols), m, p.Truth)
		y.SetVec(m, value)
	}
	stated, options := anchored.Problem{Oracle: &anchored.Oracle{Dim: p.Cols, At: at}, Observed: y}, anchored.Options{Threads: 1}
	if call == "Solve" {
		s, err := anchored.Solve(context.Background(), stated, anchored.SolveOptions{Options: options})
		if err != nil {
			return oracleTrial{}, err
		}
		return oracleTrial{p.Error(s.X.Flat()) < recoveredBelow, false, s.Passes, s.Elapsed}, nil
	}
	e, err := anchored.Fit(context.Background(), stated, anchored.FitOptions{Options: options})
	if err != nil {
		return oracleTrial{}, err
	}
	return oracleTrial{p.Error(e.X.Flat()) < recoveredBelow, e.Verdict == anchored.Exact, e.Passes, e.Elapsed}, nil
}

func reportOracle(name string, trials []oracleTrial) {
	var passes []int
	var times []time.Duration
	recovered, misjudged := 0, 0
	for _, t := range trials {
		if passes, times = append(passes, t.passes), append(times, t.elapsed); t.recovered {
			recovered++
		} else if t.exact {
			misjudged++
		}
	}
	slices.Sort(passes)
	slices.Sort(times)
	harness.Row(name, recovered, misjudged, passes[len(passes)/2], times[len(times)/2])
}
