package theory_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

func TestConeTestPredictsSolve(t *testing.T) {
	for _, c := range coneCases(t) {
		rows, _ := c.design.Dims()
		width := 1
		if c.set.Complex {
			width = 2
		}
		z, y := make([]float64, rows*width), mat.NewVecDense(rows, nil)
		c.design.Apply(z, c.set.Truth)
		for m := range rows {
			y.SetVec(m, c.link.Value(z[m*width:][:width]))
		}
		p := anchored.Problem{Design: c.design, Link: c.link, Observed: y}
		if c.l1 > 0 {
			p.Regularizers = []reg.Regularizer{c.set.Regularizer}
		}
		solution := must(anchored.Solve(t.Context(), p, anchored.SolveOptions{Anchor: anchored.GivenAnchor(c.set.Anchor)}))
		recovered := solution.Status == anchored.Optimal && synth.RelativeError(solution.X.Flat(), c.set.Truth) < 1e-5
		cone := must(c.set.ConeTest(t.Context(), must(theory.Gradients(c.design, c.link, c.set.Truth))))
		if recovered != cone.Inside {
			t.Errorf("%s: inside is %v, but solve is %s with recovered %v", c.name, cone.Inside, solution.Status, recovered)
		}
	}
}

// Theorem 2.1 asks few enough equations of linear regression in one unknown to test it whole.
func TestErrorStaysWithinTheTheorem(t *testing.T) {
	const tau, slack = 0.5, 0.01
	// The gradients are standard normal: the complexity is at most 1, and P(g >= 0.5) is 0.3085.
	promise := must(theory.Theorem(1, tau, 0.3085, 0.95))
	corollary := must(must(theory.Gaussian{Link: link.Linear(), Dim: 1}.Unstructured(1, false)).Guarantee(0.95))
	for seed := range uint64(5) {
		p := synth.New(synth.Spec{Rows: int(promise.Equations) + 1, Cols: 1, Link: link.Linear(), Seed: seed, Noise: synth.Noise{Kind: synth.Laplace, Level: 0.01}})
		size := floats.Distance(p.Y, p.Clean, 1) / float64(p.Rows)
		excess := (size + (floats.Sum(p.Clean)-floats.Sum(p.Y))/float64(p.Rows)) / 2
		problem := anchored.Problem{Design: p.Operator(), Link: p.Link, Observed: mat.NewVecDense(p.Rows, p.Y)}
		solution := must(anchored.Solve(t.Context(), problem, anchored.SolveOptions{Anchor: anchored.GivenAnchor(p.Truth), Budget: excess + slack}))
		factor := p.Error(solution.X.Flat()) / (size + slack)
		if solution.Status != anchored.Optimal || factor > promise.ErrorFactor || factor < promise.ErrorFactor/20 || promise.ErrorFactor > corollary.ErrorFactor {
			t.Errorf("seed %d: %s with an error factor of %v; the theorem has %v and its corollary %v", seed, solution.Status, factor, promise.ErrorFactor, corollary.ErrorFactor)
		}
	}
}
