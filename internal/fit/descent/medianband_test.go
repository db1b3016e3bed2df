package descent

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestMedianBandMatchesTheWholeProgram(t *testing.T) {
	const rows, cols = 6000, 4
	for _, c := range []struct {
		name string
		// change alters row i and its noise.
		change    func(rng *rand.Rand, i int, row []float64, noise *float64)
		weighted  bool
		mayGiveUp bool
	}{
		{name: "plain", change: func(*rand.Rand, int, []float64, *float64) {}},
		{name: "weighted and missing rows", change: func(*rand.Rand, int, []float64, *float64) {}, weighted: true},
		{name: "high leverage", change: func(_ *rand.Rand, _ int, row []float64, _ *float64) { row[0] = math.Exp(2 * row[0]) }},
		{name: "Cauchy noise", change: func(rng *rand.Rand, _ int, _ []float64, noise *float64) { *noise /= rng.NormFloat64() }},
		{name: "collinear", change: func(_ *rand.Rand, _ int, row []float64, _ *float64) { row[2] = row[0] - row[1] }},
		{name: "a category that the pilot misses", change: func(_ *rand.Rand, i int, row []float64, _ *float64) {
			if row[0] = 0; i%900 == 1 {
				row[0] = 20
			}
		}},
		{name: "a pattern in step with the pilot", mayGiveUp: true, change: func(_ *rand.Rand, i int, _ []float64, noise *float64) {
			*noise += float64(5 * (i % 5))
		}},
		{name: "exact but for outliers", mayGiveUp: true, change: func(rng *rand.Rand, _ int, _ []float64, noise *float64) {
			*noise *= float64(rng.IntN(5) / 4)
		}},
	} {
		for seed := range uint64(3) {
			rng := rand.New(rand.NewPCG(seed, 1))
			p := synth.New(synth.Spec{Rows: rows, Cols: cols, Link: link.Linear(), Seed: seed})
			m := modelOf(t, p, loss.Laplace)
			for i := range rows {
				row, noise := p.A[i*cols:][:cols], rng.NormFloat64()
				row[cols-1] = 1
				c.change(rng, i, row, &noise)
				p.Y[i] = floats.Dot(row, p.Truth) + noise
				if c.weighted {
					m.Weights = append(m.Weights, rng.ExpFloat64())
					m.Kinds = append(m.Kinds, []problem.Kind{problem.Measured, problem.Missing}[rng.IntN(9)/8])
				}
			}
			whole, _, _ := newMedianProgram(m, medianGap).solve(make([]float64, cols), "")
			least, banded, chosen := m.Value(whole), make([]float64, cols), make([]float64, cols)
			if _, solved := medianByBand(m, banded, ""); solved && !(m.Value(banded) < least*(1+1e-9)) || !solved && !c.mayGiveUp {
				t.Errorf("%s, seed %d: solved %v, with a loss of %.12g against %.12g", c.name, seed, solved, m.Value(banded), least)
			}
			if out := Minimize(m, chosen, Options{}); !out.Converged || !(m.Value(chosen) < least*(1+1e-9)) {
				t.Errorf("%s, seed %d: %+v, against a loss of %.12g", c.name, seed, out, least)
			}
		}
	}
}
