package diagnose

import (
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
	"github.com/anchored/anchored/theory"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func draw(t *testing.T, spec synth.Spec, regularizers ...reg.Regularizer) (*synth.Problem, *Equations) {
	p := synth.New(spec)
	e := New(anchored.Problem{
		Design: p.Operator(), Link: p.Link, Observed: mat.NewVecDense(p.Rows, p.Y),
		Real: spec.Real, NonNeg: spec.NonNeg, Regularizers: regularizers,
	}, 0, 1)
	t.Cleanup(e.Close)
	return p, e
}

func near(t *testing.T, what string, got, want, tol float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tol*math.Abs(want)) {
		t.Errorf("%s is %.8g, want %.8g", what, got, want)
	}
}

func TestGeometryPredictsTheNoiselessProgram(t *testing.T) {
	for name, c := range map[string]struct {
		spec synth.Spec
		l1   float64
	}{
		"real":             {spec: synth.Spec{Link: link.Square()}},
		"complex":          {spec: synth.Spec{Link: link.Abs(), Complex: true}},
		"real of complex":  {spec: synth.Spec{Link: link.Square(), Complex: true, Real: true}},
		"non-negative":     {spec: synth.Spec{Link: link.Square(), NonNeg: true, Sparsity: 5}},
		"sparse":           {spec: synth.Spec{Link: link.Linear(), Sparsity: 3}, l1: 0.2},
		"sparse and real":  {spec: synth.Spec{Link: link.Square(), Complex: true, Real: true, Sparsity: 3}, l1: 0.2},
		"transformed link": {spec: synth.Spec{Link: link.Logistic()}},
	} {
		var answers []bool
		for _, rows := range []int{6, 24, 48, 160} {
			c.spec.Rows, c.spec.Cols, c.spec.Seed = rows, 16, uint64(rows)
			var regularizers []reg.Regularizer
			if c.l1 > 0 {
				regularizers = append(regularizers, reg.L1(c.l1))
			}
			p, e := draw(t, c.spec, regularizers...)
			anchor := p.Anchor(0.85)
			g := must(e.Geometry(t.Context(), anchor, p.Truth, anchored.Options{}))
			near(t, name+": delta", g.Delta, 0.85, 1e-12)
			var solved Geometry
			if err := e.solveNoiseless(t.Context(), &solved, anchor, p.Truth, anchored.Options{}); err != nil {
				t.Fatal(err)
			}
			if g.Evidence == BySolving || g.Inside != solved.Inside {
				t.Errorf("%s, %d rows: the test gives %+v, and solving %+v", name, rows, g, solved)
			}
			answers = append(answers, g.Inside)
		}
		if answers[0] || !answers[len(answers)-1] {
			t.Errorf("%s: %v does not straddle the threshold", name, answers)
		}
	}
}

func TestTurnUndoesWhatTheDataCannotSee(t *testing.T) {
	p, e := draw(t, synth.Spec{Rows: 9, Cols: 5, Link: link.Square(), Complex: true})
	near(t, "a turned phase", 1+e.Error(timesI(p.Truth), p.Truth), 1, 1e-12)

	negated := func(x []float64) []float64 { return floats.ScaleTo(make([]float64, len(x)), -1, x) }
	p, e = draw(t, synth.Spec{Rows: 9, Cols: 5, Link: link.Abs()})
	near(t, "a sign under abs", 1+e.Error(negated(p.Truth), p.Truth), 1, 1e-12)
	p, e = draw(t, synth.Spec{Rows: 9, Cols: 5, Link: link.ReLU()})
	near(t, "a sign under relu", e.Error(negated(p.Truth), p.Truth), 2, 1e-12)

	for weight, hidden := range map[float64]bool{1: true, 2: false} {
		p, e = draw(t, synth.Spec{Rows: 9, Cols: 5, Link: must(link.Network(link.ReLU(), []float64{1, weight}))})
		swapped := slices.Clone(p.Truth)
		for i := range swapped {
			swapped[i] = p.Truth[i^1]
		}
		if distance := e.Error(swapped, p.Truth); (distance == 0) != hidden {
			t.Errorf("swapping units of weights 1 and %v gives the error %v", weight, distance)
		}
	}
}

func TestSpectralGapNearsThatOfExample31(t *testing.T) {
	// The mean of y a a^H is I + 2 x x^T if real, and I + x x^H if complex.
	for isComplex, want := range map[bool]float64{false: 2.0 / 3, true: 0.5} {
		_, e := draw(t, synth.Spec{Rows: 60000, Cols: 4, Link: link.Square(), Complex: isComplex})
		near(t, "the relative gap", e.SpectralGap(t.Context()), want, 0.04)
	}
}

func TestConditioningAgreesWithAnSVD(t *testing.T) {
	for _, isComplex := range []bool{false, true} {
		p, e := draw(t, synth.Spec{Rows: 60, Cols: 8, Link: link.Square(), Complex: isComplex, Spread: 100})
		gradients := must(theory.Gradients(p.Operator(), p.Link, p.Truth))
		squares := e.a.ColumnSquares()
		gradients.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(squares[j]) }, gradients)
		var svd mat.SVD
		svd.Factorize(gradients, mat.SVDNone)
		values, got := svd.Values(nil), e.Conditioning(t.Context(), p.Truth)
		if isComplex {
			values = values[:len(values)-1] // that of the global phase is 0
		}
		near(t, "the condition number", got.Number, values[0]/values[len(values)-1], 1e-3)
		near(t, "the count of unknowns", float64(got.Unknowns), float64(len(values)), 0)
	}
	p, e := draw(t, synth.Spec{Rows: 5, Cols: 8, Link: link.Linear()})
	if got := e.Conditioning(t.Context(), p.Truth); !math.IsInf(got.Number, 1) {
		t.Errorf("5 equations in 8 unknowns give %+v", got)
	}
}

func TestShapeNamesTheNoise(t *testing.T) {
	for want, spec := range map[string]synth.Spec{
		"zero":            {},
		"consistent with": {Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}},
		"heavier":         {Noise: synth.Noise{Kind: synth.Laplace, Level: 0.1}},
		"lighter":         {Noise: synth.Noise{Kind: synth.Uniform, Level: 0.1}},
		"most equations":  {Outliers: 0.1},
	} {
		spec.Rows, spec.Cols, spec.Link = 3000, 3, link.Square()
		p, e := draw(t, spec)
		if got := e.Shape(p.Truth, 1e-6); !strings.HasPrefix(got.Reading, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestActivityAndNoiseCountBothSides(t *testing.T) {
	p, e := draw(t, synth.Spec{Rows: 10, Cols: 3, Link: link.Linear()})
	floats.Add(e.Y[:4], []float64{1, 2, -4, math.NaN()})
	if got, want := must(e.Activity(p.Truth, 1e-6)), (Activity{Active: 6, Exceeded: 1, Slack: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	size, excess, _ := e.Noise(p.Truth)
	near(t, "mean |noise|", size, 7.0/9, 1e-12)
	near(t, "the truth's excess", excess, 4.0/9, 1e-12)
}

func TestHeldOutScoresOnlyHiddenRows(t *testing.T) {
	p, e := draw(t, synth.Spec{Rows: 50, Cols: 3, Link: link.Linear()})
	missing := Hide(e.Problem, 1).Missing
	for m, hidden := range missing {
		if hidden {
			e.Y[m] += 3
		}
	}
	got := e.HeldOut(missing, p.Truth)
	if got.Rows != 10 || math.Abs(got.RMS-3) > 1e-9 || got.FittedRMS > 1e-9 {
		t.Errorf("got %+v", got)
	}
}
