package descent

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

var someNoise = synth.Noise{Kind: synth.Gaussian, Level: 0.3}

func modelOf(t *testing.T, p *synth.Problem, kind loss.Kind) *objective.Model {
	a := design.New(p.Operator(), design.Config{Threads: 1})
	return &objective.Model{Equations: problem.Equations{A: a, Link: p.Link, Y: p.Y}, Loss: loss.Loss{Kind: kind}, Monitor: monitor.New(t.Context(), a, monitor.Settings{})}
}

func TestEveryDescentFindsTheLeastSquaresAnswer(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 80, Cols: 6, Link: link.Linear(), Noise: someNoise, Correlation: 0.7, Spread: 1e4})
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(p.Rows, p.Cols, p.A), mat.NewVecDense(p.Rows, p.Y)); err != nil {
		t.Fatal(err)
	}
	for name, descend := range map[string]func(*objective.Model, []float64, Options) objective.Outcome{"Newton": Newton, "L-BFGS": LBFGS} {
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
