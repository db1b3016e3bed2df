package refine

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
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
		fast, general := m.newEvaluator(), m.newEvaluator()
		general.rows, general.fast = general.anyRows, general.anyRows
		results := func(e *evaluator) []float64 {
			gradient, blocks := make([]float64, len(p.Truth)), make([]float64, p.Rows*m.A.Width()*m.A.Width())
			e.at(nil, blocks, p.Truth)
			totals := e.at(gradient, nil, p.Truth)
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

func TestEveryDescentFindsTheLeastSquaresAnswer(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 80, Cols: 6, Link: link.Linear(), Noise: someNoise, Correlation: 0.7, Spread: 1e4})
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(p.Rows, p.Cols, p.A), mat.NewVecDense(p.Rows, p.Y)); err != nil {
		t.Fatal(err)
	}
	for name, descend := range map[string]func(*Model, []float64, Options) Outcome{"Newton": Newton, "L-BFGS": LBFGS} {
		x := make([]float64, p.Cols)
		out := descend(modelOf(t, p, loss.Gaussian), x, Options{Tol: 1e-6})
		if distance := synth.RelativeError(x, want.RawVector().Data); !out.Converged || !(distance < 1e-6) {
			t.Errorf("%s ends %g away: %+v", name, distance, out)
		}
	}
}

// A line of least absolute deviations passes through two of the points.
func TestMedianRegressionMatchesASearchOverAllPairs(t *testing.T) {
	for seed := range uint64(5) {
		p := synth.New(synth.Spec{Rows: 25, Cols: 2, Link: link.Linear(), Noise: someNoise, Outliers: 0.2, Seed: seed})
		least := math.Inf(1)
		for i := range p.Rows {
			for j := range i {
				a, b, c, d := p.A[2*i], p.A[2*i+1], p.A[2*j], p.A[2*j+1]
				through := []float64{(d*p.Y[i] - b*p.Y[j]) / (a*d - b*c), (a*p.Y[j] - c*p.Y[i]) / (a*d - b*c)}
				least = min(least, floats.Distance(p.Evaluate(through), p.Y, 1))
			}
		}
		for firstOrder, tol := range map[bool]float64{false: 1e-9, true: 1e-3} {
			x := make([]float64, 2)
			out := Minimize(modelOf(t, p, loss.Laplace), x, Options{FirstOrder: firstOrder})
			if got := floats.Distance(p.Evaluate(x), p.Y, 1); !out.Converged || !(got < least*(1+tol)) {
				t.Errorf("seed %d, first order %v: loss %.12g, want %.12g", seed, firstOrder, got, least)
			}
		}
	}
}

func TestProximalMeetsTheLassoConditions(t *testing.T) {
	const penalty = 8
	p := synth.New(synth.Spec{Rows: 60, Cols: 20, Sparsity: 3, Link: link.Linear(), Noise: someNoise})
	m, x, gradient := modelOf(t, p, loss.Gaussian), make([]float64, p.Cols), make([]float64, p.Cols)
	m.Terms, m.Penalty = problem.Terms([]reg.Regularizer{reg.L1(1)}, false), penalty
	Minimize(m, x, Options{Tol: 1e-6})
	m.Gradient(gradient, nil, x)
	for i, g := range gradient {
		if x[i] == 0 && math.Abs(g) > penalty || x[i] != 0 && math.Abs(g+math.Copysign(penalty, x[i])) > 1e-3 {
			t.Errorf("entry %d is %g, with gradient %g", i, x[i], g)
		}
	}
}

func TestFactorNamesDependentColumnsAndInvertsTheRest(t *testing.T) {
	const n = 6
	p := synth.New(synth.Spec{Rows: 30, Cols: n, Link: link.Linear(), Spread: 1e4})
	gram := func() *mat.Dense {
		var h mat.Dense
		a := mat.NewDense(p.Rows, n, p.A)
		h.Mul(a.T(), a)
		return &h
	}
	var inverse mat.Dense
	if err := inverse.Inverse(gram()); err != nil {
		t.Fatal(err)
	}
	for i, got := range NewFactor(gram().RawMatrix().Data, n, nil, 1).InverseDiagonal() {
		if want := inverse.At(i, i); !(math.Abs(got/want-1) < 1e-8) {
			t.Errorf("entry %d of the inverse's diagonal is %g, want %g", i, got, want)
		}
	}
	for row := range slices.Chunk(p.A, n) {
		row[4] = 100*row[1] - row[3]
	}
	if f := NewFactor(gram().RawMatrix().Data, n, nil, 1); f.Rank() != n-1 || !slices.Equal(f.Dependent(), []int{1, 3, 4}) {
		t.Errorf("rank %d, dependent columns %v", f.Rank(), f.Dependent())
	}
}
