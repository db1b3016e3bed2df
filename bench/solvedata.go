package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/testkit/trial"
)

func init() {
	register(suite{"solve-data", "the 64 measured diffuser problems in one call, beside the conic solvers", solveDiffuser})
}

func solveDiffuser(env *harness.Env) error {
	d, err := loadDiffuser(env)
	if d == nil {
		return err
	}
	solutions, err := anchored.SolveColumns(context.Background(), d.problem, anchored.SolveOptions{Options: anchored.Options{Tol: 1e-8}})
	if err != nil {
		return err
	}
	rows, cols := d.problem.Design.Dims()
	var stated []trial.Program
	var optima []float64
	var answers []anchored.Point
	for c, s := range solutions {
		stated = append(stated, trial.Program{
			Model: catalog.Spec{Name: "square"}, Rows: rows, Cols: cols, Complex: true,
			Design: d.seenDesign, Y: mat.Col(nil, c, d.problem.Observed), Anchor: s.Anchor.Flat(),
		})
		optima, answers = append(optima, s.Objective), append(answers, s.X)
	}
	design, observed := env.Path("A.npy"), env.Path("y.npy")
	if err := dataio.Write(design, &dataio.Array{Shape: []int{rows, cols}, Complex: true, Data: d.seenDesign}); err != nil {
		return err
	}
	if err := dataio.Write(observed, &dataio.Array{Shape: []int{rows, len(solutions)}, Data: d.seenIntensity}); err != nil {
		return err
	}
	r, err := race(env, []string{"solve", "--model", "square", "--design", design, "--obs", observed}, stated, optima)
	if err != nil {
		return err
	}
	printRaceHeader()
	printRace(fmt.Sprintf("diffuser, %d columns of complex square %d x %d", len(solutions), rows, cols), r)
	fmt.Printf("\nHeld-out score: %.4f\n", d.score(answers))
	return nil
}
