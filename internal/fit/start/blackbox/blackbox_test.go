package blackbox_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

func byOracle(p *synth.Problem) anchored.Problem {
	return anchored.Problem{Oracle: &anchored.Oracle{Dim: len(p.Truth), At: p.At}, Observed: mat.NewVecDense(p.Rows, p.Y), NonNeg: p.NonNeg}
}

func byDesign(p *synth.Problem) anchored.Problem {
	return anchored.Problem{Design: p.Operator(), Link: p.Link, Observed: mat.NewVecDense(p.Rows, p.Y)}
}

func fit(t *testing.T, p anchored.Problem, o anchored.FitOptions) *anchored.Estimate {
	t.Helper()
	o.Threads = 1
	e, err := anchored.Fit(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestFitRecovers(t *testing.T) {
	for name, spec := range map[string]synth.Spec{
		"square": {Link: link.Square()}, "relu": {Link: link.ReLU()}, "exp": {Link: link.Exp(), Norm: 3}, "max": {Link: link.Max(2)},
		"tiny": {Link: link.Abs(), Norm: 1e-12}, "huge": {Link: link.Square(), Norm: 1e12}, "non-negative": {Link: link.Abs(), NonNeg: true},
		"badly scaled": {Link: link.Square(), Spread: 1e6}, "correlated": {Link: link.Square(), Correlation: 0.95},
	} {
		spec.Rows, spec.Cols = 100, 8
		p := synth.New(spec)
		for way, o := range map[string]anchored.FitOptions{"auto": {}, "convex": {ConvexOnly: true}, "given": {Anchor: anchored.GivenAnchor(p.Anchor(0.8))}} {
			if e := fit(t, byOracle(p), o); e.Passes > 1000 || e.Verdict != anchored.Exact || !(p.Error(e.X.Flat()) < 1e-5) {
				t.Errorf("%s, %s: %s with an error of %g: %s", name, way, e.Verdict, p.Error(e.X.Flat()), e.Reason)
			}
		}
	}
}

func TestOutliersKeepTheirRowsWhenOthersAreMissing(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 100, Cols: 8, Link: link.Abs(), Outliers: 0.1})
	stated := byOracle(p)
	stated.Missing = make([]bool, p.Rows)
	stated.Missing[p.Spoiled[0]], p.Y[p.Spoiled[0]] = true, math.NaN()
	if e := fit(t, stated, anchored.FitOptions{}); e.Verdict != anchored.Exact || !slices.Equal(e.Outliers, p.Spoiled[1:]) {
		t.Errorf("%s with the outliers %v, want %v", e.Verdict, e.Outliers, p.Spoiled[1:])
	}
}

func TestNoisyFitsAgreeWithThoseOfTheDesign(t *testing.T) {
	for noise, spec := range map[anchored.NoiseModel]synth.Spec{
		anchored.NoiseGaussian: {Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}},
		anchored.NoisePoisson:  {Link: link.Exp(), Noise: synth.Noise{Kind: synth.Poisson}},
	} {
		spec.Rows, spec.Cols = 300, 5
		p := synth.New(spec)
		got, want := fit(t, byOracle(p), anchored.FitOptions{}), fit(t, byDesign(p), anchored.FitOptions{Noise: noise})
		apart := synth.SignError(got.X.Flat(), want.X.Flat())
		if got.Verdict != anchored.Plausible || got.Noise != noise || !(apart < 1e-4) || !(synth.RelativeError(got.StdErr.Flat(), want.StdErr.Flat()) < 0.1) {
			t.Errorf("%s: %s under %s noise, %g apart, with the standard errors %.3g for %.3g", noise, got.Verdict, got.Noise, apart, got.StdErr.Flat(), want.StdErr.Flat())
		}
	}
}

func TestThePapersAnchorsAgreeWithThoseOfTheDesign(t *testing.T) {
	for g, recipe := range map[link.Link]anchored.Anchor{link.Square(): anchored.HessianAnchor(nil, nil), link.Softplus(): anchored.GradientAnchor(nil, nil)} {
		p := synth.New(synth.Spec{Rows: 80, Cols: 6, Link: g})
		got, err := anchored.Solve(t.Context(), byOracle(p), anchored.SolveOptions{Anchor: recipe})
		want, other := anchored.Solve(t.Context(), byDesign(p), anchored.SolveOptions{Anchor: recipe})
		if err = errors.Join(err, other); err != nil {
			t.Fatal(err)
		}
		if apart := synth.SignError(got.Anchor.Flat(), want.Anchor.Flat()); !(apart < 1e-5) {
			t.Errorf("%s: the anchors are %g apart", g.Traits().Name, apart)
		}
	}
}

func TestARegulariserMakesUpForMissingEquations(t *testing.T) {
	for _, g := range []link.Link{link.Linear(), link.Abs()} {
		p := synth.New(synth.Spec{Rows: 80, Cols: 90, Sparsity: 3, Link: g})
		stated := byOracle(p)
		stated.Regularizers = []reg.Regularizer{reg.L1(0.15)}
		if e := fit(t, stated, anchored.FitOptions{}); !(p.Error(e.X.Flat()) < 1e-5) {
			t.Errorf("%s: the error is %g: %s", g.Traits().Name, p.Error(e.X.Flat()), e.Reason)
		}
	}
}

func TestTooFewEquationsAreNeverExact(t *testing.T) {
	for seed := range uint64(5) {
		for _, rows := range []int{1, 5, 6} {
			p := synth.New(synth.Spec{Rows: rows, Cols: 6, Link: link.Square(), Seed: seed})
			if e := fit(t, byOracle(p), anchored.FitOptions{}); e.Verdict != anchored.Doubtful {
				t.Errorf("%d equations for 6 unknowns are %s", rows, e.Verdict)
			}
		}
	}
}

func TestABrokenEquationIsNamed(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 40, Cols: 4, Link: link.Square()})
	for name, c := range map[string]struct {
		spoil func(slope []float64, value float64) (float64, error)
		says  string
		is    error
	}{
		"error":     {func([]float64, float64) (float64, error) { return 0, io.ErrUnexpectedEOF }, "failed", io.ErrUnexpectedEOF},
		"NaN":       {func([]float64, float64) (float64, error) { return math.NaN(), nil }, "value NaN", anchored.ErrInput},
		"infinite":  {func([]float64, float64) (float64, error) { return math.Inf(1), nil }, "value +Inf", anchored.ErrInput},
		"NaN slope": {func(s []float64, v float64) (float64, error) { s[2] = math.NaN(); return v, nil }, "subgradient with NaN", anchored.ErrInput},
		"concave":   {func(s []float64, v float64) (float64, error) { floats.Scale(-1, s); return -v, nil }, "not convex", anchored.ErrInput},
		"no slope":  {func(s []float64, v float64) (float64, error) { clear(s); return v, nil }, "subgradient is wrong", anchored.ErrInput},
		"wave": {func(s []float64, v float64) (float64, error) {
			floats.Scale(math.Cos(5*v), s)
			return math.Sin(5*v) / 5, nil
		}, "not convex", anchored.ErrInput},
	} {
		stated := byOracle(p)
		stated.Missing = make([]bool, p.Rows)
		stated.Missing[3] = true
		stated.Oracle.At = func(slope []float64, m int, x []float64) (float64, error) {
			value, err := p.At(slope, m, x)
			if m == 17 {
				return c.spoil(slope, value)
			}
			return value, err
		}
		_, ofFit := anchored.Fit(t.Context(), stated, anchored.FitOptions{})
		_, ofSolve := anchored.Solve(t.Context(), stated, anchored.SolveOptions{Anchor: anchored.GivenAnchor(p.Anchor(0.8))})
		for _, err := range []error{ofFit, ofSolve} {
			if !errors.Is(err, c.is) || !strings.Contains(err.Error(), "equation 17") || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestBadProblemsAreRefused(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 10, Cols: 2, Link: link.Square()})
	for want, spoil := range map[string]func(*anchored.Problem, *anchored.FitOptions){
		"one or the other": func(q *anchored.Problem, _ *anchored.FitOptions) { q.Link = link.Abs() },
		"positive length":  func(q *anchored.Problem, _ *anchored.FitOptions) { q.Oracle.Dim = 0 },
		"memory":           func(q *anchored.Problem, _ *anchored.FitOptions) { q.Oracle.Dim = 1e8 },
		"Missing has 1":    func(q *anchored.Problem, _ *anchored.FitOptions) { q.Missing = []bool{false} },
		"no Support":       func(q *anchored.Problem, _ *anchored.FitOptions) { q.Support = []bool{true, true} },
		"needs a design":   func(_ *anchored.Problem, o *anchored.FitOptions) { o.Anchor = anchored.DiagonalAnchor(1) },
		"holds 3 reals":    func(_ *anchored.Problem, o *anchored.FitOptions) { o.Anchor = anchored.GivenAnchor([]float64{1, 2, 3}) },
		"between 0 and 1":  func(_ *anchored.Problem, o *anchored.FitOptions) { o.Noise = anchored.NoiseBinomial },
	} {
		stated, o := byOracle(p), anchored.FitOptions{}
		spoil(&stated, &o)
		if _, err := anchored.Fit(t.Context(), stated, o); !errors.Is(err, anchored.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}
