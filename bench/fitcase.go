package main

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/study/synth"
)

// What the suites on fit share.

const (
	fitTrials = 20
	// recoveredBelow is the relative error that counts as recovery.
	recoveredBelow = 1e-5
)

// fitReport is the part of the command's JSON that the suites read.
type fitReport struct {
	Verdict anchored.Verdict
	Seconds float64
	Passes  int
	Error   float64
}

func statedProblem(p *synth.Problem) anchored.Problem {
	return anchored.Problem{Design: p.Operator(), Link: p.Link, Observed: mat.NewVecDense(len(p.Y), p.Y)}
}

// fitOnOneCore leaves the other cores to other trials.
func fitOnOneCore(p *synth.Problem, o anchored.FitOptions) (*anchored.Estimate, error) {
	o.Threads = 1
	return anchored.Fit(context.Background(), statedProblem(p), o)
}

// overTrials measures fresh draws of the spec, side by side.
func overTrials[T any](env *harness.Env, spec synth.Spec, measure func(*synth.Problem) (T, error)) ([]T, error) {
	results, errs := make([]T, fitTrials), make([]error, fitTrials)
	parallel.For(parallel.Threads(0), fitTrials, func(trial int) {
		drawn := spec
		drawn.Seed = env.Seed*1000 + uint64(trial)
		results[trial], errs[trial] = measure(synth.New(drawn))
	})
	return results, errors.Join(errs...)
}

// saveProblems writes the designs, observations and truths of problems of one
// shape, stacked if there are several, and returns the three paths.
func saveProblems(env *harness.Env, problems ...*synth.Problem) (design, observed, truth string, err error) {
	save := func(name string, isComplex bool, part func(*synth.Problem) []float64, shape ...int) string {
		array := &dataio.Array{Shape: shape, Complex: isComplex, Data: part(problems[0])}
		if len(problems) > 1 {
			array.Shape, array.Data = append([]int{len(problems)}, shape...), nil
			for _, p := range problems {
				array.Data = append(array.Data, part(p)...)
			}
		}
		err = errors.Join(err, dataio.Write(env.Path(name), array))
		return env.Path(name)
	}
	s := problems[0].Spec
	design = save("design.npy", s.Complex, func(p *synth.Problem) []float64 { return p.A }, s.Rows, s.Cols)
	observed = save("observed.npy", false, func(p *synth.Problem) []float64 { return p.Y }, s.Rows)
	truth = save("truth.npy", s.Complex, func(p *synth.Problem) []float64 { return p.Truth }, s.Cols)
	return design, observed, truth, err
}
