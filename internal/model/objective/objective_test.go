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

func TestIntensityRowsMatchTheGeneralOnes(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 900, Cols: 4, Link: link.Square(), Complex: true, Noise: synth.Noise{Kind: synth.Poisson, Level: 0.2}})
	kinds := make([]problem.Kind, p.Rows)
	for i := range kinds {
		kinds[i] = []problem.Kind{problem.Measured, problem.Measured, problem.Missing, problem.Saturated}[i%4]
	}
	for _, l := range []loss.Loss{
		{Kind: loss.Gaussian}, {Kind: loss.Gaussian, Cap: 0.5}, {Kind: loss.Laplace, Rounding: 0.1},
		{Kind: loss.Poisson}, {Kind: loss.Poisson, Shift: 0.3, Cap: 0.2}, {Kind: loss.Amplitude},
	} {
		for _, kinds := range [][]problem.Kind{nil, kinds} {
			m := modelOf(t, p, l.Kind).With(l)
			m.Kinds = kinds
			general := m.NewEvaluator()
			general.fast = general.anyRows
			results := func(e *Evaluator) []float64 {
				gradient := make([]float64, len(p.Truth))
				totals := e.At(gradient, nil, p.Truth)
				return append(gradient, totals.Loss, totals.Capped, totals.Pull)
			}
			if got, want := results(m.NewEvaluator()), results(general); !floats.EqualApprox(got, want, 1e-10) {
				t.Errorf("%+v: got %v, want %v", l, got, want)
			}
		}
	}
}

func TestMeansAndValuesMatchThoseOfSingleRows(t *testing.T) {
	for _, spec := range []synth.Spec{
		{Link: link.Linear()}, {Link: link.Exp()}, {Link: link.Logistic()}, {Link: link.Logistic(), Norm: 1000}, {Link: link.Square(), Complex: true},
	} {
		spec.Rows, spec.Cols = 700, 3
		p := synth.New(spec)
		means, values, y := make([]float64, p.Rows), make([]float64, p.Rows), slices.Clone(p.Y)
		if modelOf(t, p, loss.Gaussian).VisitMeans(means, nil, p.Truth, nil); !floats.EqualApprox(means, p.Y, 1e-12) {
			t.Errorf("%s: the means differ from the link's", spec.Link.Traits().Name)
		}
		slices.Reverse(y[100:])
		for _, kind := range []loss.Kind{loss.Gaussian, loss.Poisson, loss.Amplitude} {
			l := loss.Loss{Kind: kind}
			l.Values(values, means, y)
			for i, got := range values {
				if want, _, _ := l.At(means[i], y[i]); got != want && !(math.Abs(got-want) <= 1e-9*want) {
					t.Fatalf("%v: the loss of %v at %v is %v, not %v", kind, y[i], means[i], got, want)
				}
			}
		}
	}
}
