package objective

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

var someNoise = synth.Noise{Kind: synth.Gaussian, Level: 0.3}

func modelOf(t *testing.T, p *synth.Problem, kind loss.Kind) *Model {
	a := design.New(p.Operator(), design.Config{Threads: 1})
	return &Model{Equations: problem.Equations{A: a, Link: p.Link, Y: p.Y}, Loss: loss.Loss{Kind: kind}, Monitor: monitor.New(t.Context(), a, monitor.Settings{})}
}

func TestGradientMatchesDifferences(t *testing.T) {
	const h = 1e-6
	for _, c := range []struct {
		spec synth.Spec
		kind loss.Kind
	}{
		{synth.Spec{Link: link.Square(), Complex: true, Noise: someNoise}, loss.Amplitude},
		{synth.Spec{Link: link.Square(), Noise: synth.Noise{Kind: synth.Poisson}}, loss.Poisson},
		{synth.Spec{Link: link.Softplus(), Noise: someNoise}, loss.Gaussian},
		{synth.Spec{Link: link.Logistic(), Noise: synth.Noise{Kind: synth.Binomial}}, loss.Binomial},
	} {
		c.spec.Rows, c.spec.Cols = 40, 3
		p := synth.New(c.spec)
		m, gradient := modelOf(t, p, c.kind), make([]float64, len(p.Truth))
		m.Gradient(gradient, nil, p.Truth)
		for i, got := range gradient {
			above, below := slices.Clone(p.Truth), slices.Clone(p.Truth)
			above[i] += h
			below[i] -= h
			if want := (m.Value(above) - m.Value(below)) / (2 * h); !(math.Abs(got-want) < 1e-5*(1+math.Abs(want))) {
				t.Errorf("%s, %v: entry %d is %g, want %g", p.Link.Traits().Name, c.kind, i, got, want)
			}
		}
	}
}

func TestFastRowsMatchTheGeneralOnes(t *testing.T) {
	for _, c := range []struct {
		spec synth.Spec
		kind loss.Kind
	}{
		{synth.Spec{Link: link.Linear(), Noise: someNoise}, loss.Gaussian},
		{synth.Spec{Link: link.Exp(), Norm: 4, Noise: synth.Noise{Kind: synth.Poisson}}, loss.Poisson},
		{synth.Spec{Link: link.Exp(), Noise: synth.Noise{Kind: synth.Poisson, Level: 0.3}}, loss.Poisson},
		{synth.Spec{Link: link.Logistic(), Norm: 8, Noise: synth.Noise{Kind: synth.Binomial}}, loss.Binomial},
		{synth.Spec{Link: link.Logistic(), Norm: 0.1, Noise: synth.Noise{Kind: synth.Binomial}}, loss.Binomial},
		{synth.Spec{Link: link.Square(), Complex: true, Noise: someNoise}, loss.Amplitude},
	} {
		c.spec.Rows, c.spec.Cols = 900, 4
		p := synth.New(c.spec)
		m := modelOf(t, p, c.kind)
		fast, general := m.NewEvaluator(), m.NewEvaluator()
		general.rows, general.fast = general.anyRows, general.anyRows
		results := func(e *Evaluator) []float64 {
			gradient, blocks := make([]float64, len(p.Truth)), make([]float64, p.Rows*m.A.Width()*m.A.Width())
			e.At(nil, blocks, p.Truth)
			totals := e.At(gradient, nil, p.Truth)
			return slices.Concat(gradient, blocks, []float64{totals.Loss, totals.Pull})
		}
		if !floats.EqualApprox(results(fast), results(general), 1e-10) {
			t.Errorf("%s, %v: the two differ", p.Link.Traits().Name, c.kind)
		}
	}
}

func TestBoundedExpMatchesExp(t *testing.T) {
	for z := -700.0; z < 700; z += 0.0371 {
		if got, want := boundedExp(z), math.Exp(z); !(math.Abs(got/want-1) < 1e-15) {
			t.Fatalf("at %g: got %g, want %g", z, got, want)
		}
	}
}
