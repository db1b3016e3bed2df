package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/dataio"
	"github.com/anchored/anchored/internal/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func init() {
	register(suite{"fit-noise", "the error under Gaussian noise against least squares started at the truth", runFitNoise})
	register(suite{"fit-diffuser", "the held-out score on a measured transmission matrix", runFitDiffuser})
}

func runFitNoise(env *harness.Env) error {
	fmt.Printf("Mean relative errors of %d trials. fit is told neither the kind of noise nor its level. The peer is SciPy's least_squares.\n\n", fitTrials)
	harness.Header("Case", "fit", "Least squares", "Ratio", "Worst ratio", "Doubtful", "Noise chosen")
	for _, spec := range []synth.Spec{
		{Link: link.Square(), Complex: true}, {Link: link.Square()}, {Link: link.ReLU()}, {Link: link.Softplus()}, {Link: link.Exp()},
	} {
		for _, c := range []struct {
			rows  int
			sigma float64
		}{{500, 0.02}, {1000, 0.1}, {1000, 0.5}} {
			spec.Rows, spec.Cols, spec.Noise = c.rows, 100, synth.Noise{Kind: synth.Gaussian, Level: c.sigma}
			name := fmt.Sprintf("%s, %s %d x %d, sigma %g", spec.Link.Traits().Name, fieldName(spec), spec.Rows, spec.Cols, c.sigma)
			if !env.Wants(name) {
				continue
			}
			if err := compareWithLeastSquares(env, name, spec); err != nil {
				return err
			}
		}
	}
	return nil
}

func compareWithLeastSquares(env *harness.Env, name string, spec synth.Spec) error {
	problems, err := overTrials(env, spec, func(p *synth.Problem) (*synth.Problem, error) { return p, nil })
	if err != nil {
		return err
	}
	estimates, err := overTrials(env, spec, func(p *synth.Problem) (*anchored.Estimate, error) { return fitOnOneCore(p, anchored.FitOptions{}) })
	if err != nil {
		return err
	}
	design, observed, truth, err := saveProblems(env, problems...)
	if err != nil {
		return err
	}
	var peerErrors []float64
	if _, err := env.Python(&peerErrors, "leastsquares.py", design, observed, truth, spec.Link.Traits().Name); err != nil {
		return err
	}
	var ours, theirs, worst float64
	chosen, doubtful := map[anchored.NoiseModel]int{}, 0
	for i, e := range estimates {
		distance := problems[i].Error(e.X.Flat())
		ours, theirs, worst = ours+distance/fitTrials, theirs+peerErrors[i]/fitTrials, max(worst, distance/peerErrors[i])
		if chosen[e.Noise]++; e.Verdict == anchored.Doubtful {
			doubtful++
		}
	}
	harness.Row(name, ours, theirs, ours/theirs, worst, doubtful, tally(chosen))
	return nil
}

func tally[Name ~string](counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[name], " ", name))
	}
	return strings.Join(parts, ", ")
}

// heldOutEvery is the spacing of the diffuser's rows that the fit does not see.
const heldOutEvery = 5

func runFitDiffuser(env *harness.Env) error {
	var arrays []*dataio.Array
	for _, name := range []string{"diffuser/design.npy", "diffuser/intensity.npy"} {
		path, found := env.DataFile(name)
		if !found {
			return nil
		}
		array, err := dataio.Read(path, dataio.Options{})
		if err != nil {
			return err
		}
		arrays = append(arrays, array)
	}
	a, rows, cols := arrays[0].Data, arrays[0].Shape[0], arrays[0].Shape[1]
	y := mat.NewDense(rows, arrays[1].Shape[1], arrays[1].Data)
	var seenA, seenY []float64
	for m := range rows {
		if m%heldOutEvery != 0 {
			seenA, seenY = append(seenA, a[2*m*cols:][:2*cols]...), append(seenY, y.RawRowView(m)...)
		}
	}
	seen := len(seenA) / (2 * cols)
	design, err := linop.FromComplexRows(seen, cols, seenA)
	if err != nil {
		return err
	}
	problem := anchored.Problem{Design: design, Link: link.Square(), Observed: mat.NewDense(seen, len(seenY)/seen, seenY)}
	fmt.Print("Every fifth row is held out. The score is the relative misfit of its amplitudes, as the median over the columns.\n\n")
	harness.Header("Stages", "Score", "Verdicts", "Noise chosen")
	for _, convexOnly := range []bool{true, false} {
		estimates, err := anchored.FitColumns(context.Background(), problem, anchored.FitOptions{ConvexOnly: convexOnly})
		if err != nil {
			return err
		}
		var scores []float64
		verdicts, chosen := map[anchored.Verdict]int{}, map[anchored.NoiseModel]int{}
		for c, e := range estimates {
			scores = append(scores, heldOutScore(a, mat.Col(nil, c, y), e.X.Flat()))
			verdicts[e.Verdict]++
			chosen[e.Noise]++
		}
		slices.Sort(scores)
		median := (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
		harness.Row(map[bool]string{true: "convex only", false: "all"}[convexOnly], fmt.Sprintf("%.4f", median), tally(verdicts), tally(chosen))
	}
	return nil
}

func heldOutScore(a, y, x []float64) float64 {
	var misfit, signal float64
	for m := 0; m < len(y); m += heldOutEvery {
		var z complex128
		for i, row := 0, a[m*len(x):]; i < len(x); i += 2 {
			z += complex(row[i], row[i+1]) * complex(x[i], x[i+1])
		}
		r := cmplx.Abs(z) - math.Sqrt(y[m])
		misfit, signal = misfit+r*r, signal+y[m]
	}
	return math.Sqrt(misfit / signal)
}
