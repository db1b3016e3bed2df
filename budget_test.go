package anchored_test

import (
	"testing"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestNoiseBudgetsAdmitTheTruthWithLittleToSpare(t *testing.T) {
	const draws = 100
	for drawn, told := range map[synth.Noise]anchored.Noise{
		{Kind: synth.Gaussian, Level: 0.3}: anchored.GaussianNoise(0.3),
		{Kind: synth.Laplace, Level: 0.3}:  anchored.LaplaceNoise(0.3),
		{Kind: synth.Uniform, Level: 0.3}:  anchored.UniformNoise(0.3),
		{Kind: synth.Poisson}:              anchored.PoissonNoise(),
	} {
		admitted, slack := 0, 0.0
		for seed := range draws {
			truth := synth.New(synth.Spec{Rows: 500, Cols: 2, Link: link.Square(), Norm: 5, Noise: drawn, Seed: uint64(seed)})
			budget := solved(t, stated(truth), anchored.SolveOptions{Options: anchored.Options{MaxIter: 1}, Noise: told}, anchored.IterationLimit).Budget
			needed := 0.0
			for m, y := range truth.Y {
				needed += max(truth.Clean[m]-y, 0) / 500
			}
			if slack += budget / needed / draws; needed <= budget {
				admitted++
			}
		}
		if admitted < 93 || slack > 1.3 {
			t.Errorf("%s: the truth is admitted %d times in %d, by %.2f times the budget that it needs", drawn.Kind, admitted, draws, slack)
		}
	}
}
