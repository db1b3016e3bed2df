package theory_test

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

var scalarLinks = []link.Link{link.Linear(), link.Square(), link.Abs(), link.ReLU(), link.Softplus(), link.Exp()}

func TestConstantsAreThoseOfExample21(t *testing.T) {
	const n, norm = 50, 3
	for _, delta := range []float64{0.72, 0.9, 1} {
		r := -math.Sqrt(1-delta*delta) / delta
		for _, c := range []struct {
			link              link.Link
			tau, sigma, trace float64
		}{
			{link.Linear(), 1 / math.Sqrt(2*math.Pi), 1, n},
			{link.Square(), norm * (r + 2/math.Pi*(math.Sqrt(1-r*r)+r*math.Asin(r))), 12 * norm * norm, (8 + 4*n) * norm * norm},
			{link.ReLU(), (1 + r) / math.Sqrt(8*math.Pi), 0.5, n / 2},
		} {
			name := c.link.Traits().Name
			got := must(theory.Gaussian{Link: c.link, Dim: n, Norm: norm}.Unstructured(delta, false))
			near(t, name+" tau", got.Tau, c.tau, 1e-9)
			near(t, name+" varsigma", got.Varsigma, math.Sqrt(c.sigma), 1e-9)
			near(t, name+" complexity", got.Complexity, math.Sqrt(c.trace), 1e-9)

			promise := must(got.Guarantee(1 - math.Exp(-2*1.5*1.5)))
			near(t, name+" (2.10)", promise.Equations, 64*c.sigma*c.sigma/math.Pow(c.tau, 4)*math.Pow(4*math.Sqrt(c.trace)/c.tau+1.5, 2), 1e-8)
			near(t, name+" (2.9)", promise.ErrorFactor, 16*c.sigma/(c.tau*c.tau*c.tau), 1e-8)
		}
	}
}

func TestConstantsAgreeWithMonteCarlo(t *testing.T) {
	const rows, n, norm, delta = 40000, 4, 0.6, 0.9
	for _, g := range scalarLinks {
		for _, isComplex := range []bool{false, true} {
			if isComplex && !g.Traits().Radial {
				continue
			}
			p := synth.New(synth.Spec{Rows: rows, Cols: n, Link: g, Norm: norm, Complex: isComplex, Seed: 3})
			gradients, name := gradientsOf(p), g.Traits().Name
			model := theory.Gaussian{Link: g, Dim: n, Norm: norm, Complex: isComplex}
			for tight, cosine := range map[bool]float64{false: -math.Sqrt(1-delta*delta) / delta, true: -math.Sqrt(1 - delta*delta)} {
				c := must(model.Unstructured(delta, tight))
				along := product(gradients, worstDirection(p, cosine, delta))
				agrees(t, name+" tau", monteCarlo(rows, func(m int) float64 { return max(along.AtVec(m), 0) }), c.Tau)
				often := monteCarlo(rows, func(m int) float64 { return math.Floor(min(max(2*along.AtVec(m)/c.Tau, 0), 1)) })
				if often.Value < c.SmallBall() {
					t.Errorf("%s: (2.6) promises %v, and the share is %v", name, c.SmallBall(), often.Value)
				}
			}
			c := must(model.Unstructured(delta, false))
			along := product(gradients, p.Anchor(1))
			agrees(t, name+" norm of Sigma", monteCarlo(rows, func(m int) float64 { return math.Pow(along.AtVec(m), 2) }), c.Varsigma*c.Varsigma)
			agrees(t, name+" trace of Sigma", monteCarlo(rows, func(m int) float64 { return math.Pow(mat.Norm(gradients.RowView(m), 2), 2) }), c.Complexity*c.Complexity)
		}
	}
}

// worstDirection has the given cosine with the truth and, if complex, as much along i x as a maximiser can.
func worstDirection(p *synth.Problem, cosine, delta float64) []float64 {
	x, rest := p.Anchor(1), math.Sqrt(1-cosine*cosine)
	h := floats.ScaleTo(make([]float64, len(x)), cosine, x)
	if p.Complex {
		turn := rest * math.Sqrt(1-delta*delta)
		for i := 0; i < len(x); i += 2 {
			h[i], h[i+1] = h[i]-turn*x[i+1], h[i+1]+turn*x[i]
		}
		rest *= delta
	}
	floats.AddScaled(h, rest, p.Anchor(0))
	return h
}

func TestNothingIsPromisedUpToOneOverRootTwo(t *testing.T) {
	for _, model := range []theory.Gaussian{{Link: link.Square()}, {Link: link.Square(), Complex: true}, {Link: link.ReLU()}} {
		model.Dim = 10
		equations := func(delta float64, tight bool) float64 {
			return must(must(model.Unstructured(delta, tight)).Guarantee(0.95)).Equations
		}
		for _, delta := range []float64{0.1, 1 / math.Sqrt2, math.Sqrt(0.5)} {
			if !math.IsInf(equations(delta, false), 1) || !(equations(delta, true) < math.Inf(1)) {
				t.Errorf("%+v at %v: %v by (2.1), %v by the tighter set", model, delta, equations(delta, false), equations(delta, true))
			}
		}
	}
}

func TestSparseConstantsBoundTheEstimates(t *testing.T) {
	const n, s, delta, weight = 60, 3, 0.98, 0.1
	for _, g := range []link.Link{link.Linear(), link.Square()} {
		p := synth.New(synth.Spec{Rows: 3000, Cols: n, Link: g, Sparsity: s, Seed: 4})
		gradients := gradientsOf(p)
		set := theory.AscentSet{Truth: p.Truth, Delta: delta, Regularizer: reg.L1(weight)}
		bound := must(theory.Gaussian{Link: g, Dim: n}.Sparse(delta, s, weight))
		complexity, tau, varsigma := must(set.Rademacher(gradients, 1)), must(set.Tau(gradients, 1)), must(set.Varsigma(gradients, 1))
		fit := 1.5 * bound.Varsigma * math.Sqrt(n/3000.0) // of a search to its sample
		if !(bound.Tau > 0) || complexity.Value > bound.Complexity || tau.Value < bound.Tau-fit || varsigma.Value > bound.Varsigma+fit {
			t.Errorf("%s: bounds %+v, estimates %v, %v, %v", g.Traits().Name, bound, tau, varsigma, complexity)
		}
	}
}

func TestSparseComplexityIsThatOfCorollary23(t *testing.T) {
	// With N - s = 3 the best moment is the first or the second: both give 3.
	const n, s, delta, weight = 7, 4, 0.96, 0.05
	cStar := math.Sqrt(2*math.E) * (0.28 + math.Sqrt(delta*delta-2*delta*weight+s*weight*weight)) / weight
	got := must(theory.Gaussian{Link: link.Square(), Dim: n}.Sparse(delta, s, weight))
	near(t, "the complexity", got.Complexity, math.Sqrt(4*s+8)+cStar*math.Sqrt(math.Log(n)*4*3), 1e-9)
	r := -(0.28 + 3*weight) / delta
	near(t, "tau", got.Tau, r+2/math.Pi*(math.Sqrt(1-r*r)+r*math.Asin(r)), 1e-9)
}

func TestThresholdSplitsFailureFromSuccess(t *testing.T) {
	const n, delta, trials = 40, 0.7, 6
	for _, model := range []theory.Gaussian{{Link: link.Square()}, {Link: link.Abs(), Complex: true}, {Link: link.ReLU()}, {Link: link.Softplus()}} {
		model.Dim = n
		threshold := must(model.Threshold(delta))
		for factor, want := range map[float64]bool{0.65: false, 1.45: true} {
			for seed := range uint64(trials) {
				p := synth.New(synth.Spec{Rows: int(factor * threshold), Cols: n, Link: model.Link, Complex: model.Complex, Seed: seed})
				if cone := must(theory.AscentSet{Truth: p.Truth, Anchor: p.Anchor(delta)}.ConeTest(t.Context(), gradientsOf(p))); cone.Inside != want {
					t.Errorf("%s at %v times the threshold, seed %d: inside is %v", model.Link.Traits().Name, factor, seed, cone.Inside)
				}
			}
		}
	}
}

func TestRealThresholdInvertsItsFormula(t *testing.T) {
	for _, r := range []float64{2, 3, 10, 1000, 1e4} {
		delta := math.Sqrt(1 - math.Pi/r/math.Tan(math.Pi/r))
		near(t, "the threshold", must(theory.Gaussian{Link: link.Square(), Dim: 7}.Threshold(delta)), 7*r, 1e-7)
	}
}

func TestBadModelsAreInputErrors(t *testing.T) {
	good := theory.Gaussian{Link: link.Square(), Dim: 10}
	errOf := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"delta 0":       errOf(good.Threshold(0)),
		"delta above 1": errOf(good.Unstructured(1.01, false)),
		"delta NaN":     errOf(good.Sparse(math.NaN(), 2, 0.1)),
		"no zeros":      errOf(good.Sparse(0.9, 10, 0.1)),
		"no weight":     errOf(good.Sparse(0.9, 2, 0)),
		"no link":       errOf(theory.Gaussian{Dim: 1}.Spike()),
		"no unknowns":   errOf(theory.Gaussian{Link: link.Abs()}.Threshold(1)),
		"complex ReLU":  errOf(theory.Gaussian{Link: link.ReLU(), Dim: 1, Complex: true}.Threshold(1)),
		"several units": errOf(theory.Gaussian{Link: link.Max(2), Dim: 1}.Threshold(1)),
		"overflow":      errOf(theory.Gaussian{Link: link.Exp(), Dim: 1, Norm: 100}.Unstructured(1, false)),
		"confidence 1":  errOf(theory.Theorem(1, 1, 0.5, 1)),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
