package structure_test

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

type options = anchored.FitOptions

// opaque hides an operator's entries.
type opaque struct{ linop.Operator }

func stated(p *synth.Problem, priors ...reg.Regularizer) anchored.Problem {
	return anchored.Problem{Design: p.Operator(), Link: p.Link, Observed: mat.NewVecDense(len(p.Y), p.Y), Regularizers: priors, Real: p.Real, NonNeg: p.NonNeg}
}

func fit(t *testing.T, p anchored.Problem, o options) *anchored.Estimate {
	t.Helper()
	o.Threads = 1
	e, err := anchored.Fit(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func support(x []float64) (places []int) {
	for i, c := range x {
		if c != 0 {
			places = append(places, i)
		}
	}
	return places
}

func wantExact(t *testing.T, p *synth.Problem, e *anchored.Estimate) {
	t.Helper()
	if distance := p.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(distance < 1e-6) {
		t.Errorf("%s with an error of %g: %s", e.Verdict, distance, e.Reason)
	}
}

func TestFitRecoversSparseUnknownsFromFewEquations(t *testing.T) {
	for name, spec := range map[string]synth.Spec{
		"square": {Link: link.Square()}, "complex": {Link: link.Abs(), Complex: true}, "real in complex": {Link: link.Square(), Complex: true, Real: true},
		"non-negative": {Link: link.Square(), NonNeg: true}, "outliers": {Link: link.Square(), Outliers: 0.08},
		"correlated": {Link: link.Square(), Correlation: 0.7}, "badly scaled": {Link: link.Square(), Spread: 1e9}, "off centre": {Link: link.Linear(), Mean: 3},
		"relu": {Link: link.ReLU()}, "exp": {Link: link.Exp()}, "logistic": {Link: link.Logistic()}, "sqrt": {Link: link.Sqrt()}, "max": {Link: link.Max(2)},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Rows, spec.Cols, spec.Sparsity = 120, 200, 4
			p := synth.New(spec)
			for _, o := range []options{{Sparsity: 4}, {Sparsity: 7}, {AutoL1: true}} {
				wantExact(t, p, fit(t, stated(p), o))
			}
		})
	}
}

func TestFitRecoversLowRanksFromFewEquations(t *testing.T) {
	for _, spec := range []synth.Spec{{Link: link.ReLU(), Rank: 1}, {Link: link.Linear(), Rank: 2}, {Link: link.Square(), Rank: 1}, {Link: link.Square(), Rank: 1, Complex: true}} {
		spec.Rows, spec.Cols, spec.ShapeRows = 200, 120, 10
		p := synth.New(spec)
		wantExact(t, p, fit(t, stated(p), options{Rank: spec.Rank, Shape: [2]int{10, 12}}))
		wantExact(t, p, fit(t, stated(p, reg.Nuclear(0.3, 10, 12)), options{}))
	}
}

func TestFitTakesMatrixFreeDesignsAndMissingRows(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 120, Cols: 200, Sparsity: 4, Link: link.Square()})
	problem := stated(p)
	problem.Design, problem.Missing = opaque{problem.Design}, make([]bool, p.Rows)
	for m := 0; m < p.Rows; m += 10 {
		problem.Missing[m], p.Y[m] = true, math.NaN()
	}
	wantExact(t, p, fit(t, problem, options{Sparsity: 4}))
}

func TestOneProgramRecoversWithTheStructuredAnchor(t *testing.T) {
	rows := synth.New(synth.Spec{Rows: 100, Cols: 150, Link: link.Square()})
	clear(rows.Truth[6:])
	rows.Y = rows.Evaluate(rows.Truth)
	for p, prior := range map[*synth.Problem]reg.Regularizer{
		synth.New(synth.Spec{Rows: 100, Cols: 150, Sparsity: 4, Link: link.Square()}):          reg.L1(0.25),
		synth.New(synth.Spec{Rows: 130, Cols: 144, Rank: 1, ShapeRows: 12, Link: link.ReLU()}): reg.Nuclear(0.5, 12, 12),
		rows: reg.GroupL1(0.4, 50, 3),
	} {
		s, err := anchored.Solve(t.Context(), stated(p, prior), anchored.SolveOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if distance := p.Error(s.X.Flat()); s.Status != anchored.Optimal || !(distance < 1e-5) {
			t.Errorf("%T: %s with an error of %g, from the anchor %q", prior, s.Status, distance, s.AnchorRecipe)
		}
	}
}

func TestEveryWayEndsAtLeastSquaresOnTheSupport(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 100, Cols: 200, Link: link.Linear()})
	clear(p.Truth)
	copy(p.Truth, []float64{1, -2, 1.5})
	p.Y = synth.Noise{Kind: synth.Gaussian, Level: 0.1}.Apply(p.Evaluate(p.Truth), 1)
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(p.Rows, p.Cols, p.A).Slice(0, p.Rows, 0, 3), mat.NewVecDense(p.Rows, p.Y)); err != nil {
		t.Fatal(err)
	}
	auto := fit(t, stated(p), options{AutoL1: true})
	if !(auto.L1 > 0) {
		t.Errorf("the chosen weight is %g", auto.L1)
	}
	for name, e := range map[string]*anchored.Estimate{
		"auto": auto, "sparsity": fit(t, stated(p), options{Sparsity: 3}), "weight": fit(t, stated(p, reg.L1(0.35)), options{}),
	} {
		x := e.X.Flat()
		if e.Verdict != anchored.Plausible || len(support(x)) != 3 || !floats.EqualApprox(x[:3], want.RawVector().Data, 1e-4) {
			t.Errorf("%s: %s on the support %v with %v, want %v", name, e.Verdict, support(x), x[:3], want.RawVector().Data)
		}
		if errors := e.StdErr.Flat(); !slices.Equal(support(errors), support(x)) || math.Abs(errors[0]-0.01) > 0.003 {
			t.Errorf("%s: the standard errors are on %v, and should be about 0.01 on the support", name, support(errors))
		}
	}
}

func TestNoWrongAnswerIsExact(t *testing.T) {
	wrong := 0
	for seed := range uint64(4) {
		for _, g := range []link.Link{link.Linear(), link.ReLU(), link.Square()} {
			for spare := range 3 {
				for spec, o := range map[synth.Spec]options{
					{Rows: 2 + spare, Cols: 12, Sparsity: 2}:          {Sparsity: 2},
					{Rows: 5 + spare, Cols: 9, Rank: 1, ShapeRows: 3}: {Rank: 1, Shape: [2]int{3, 3}},
				} {
					spec.Link, spec.Seed = g, seed
					p := synth.New(spec)
					if e := fit(t, stated(p), o); p.Error(e.X.Flat()) > 1e-5 {
						if wrong++; e.Verdict == anchored.Exact {
							t.Errorf("%+v: a wrong answer is exact", spec)
						}
					}
				}
			}
		}
	}
	if wrong < 20 {
		t.Errorf("only %d answers were wrong, so these cases test little", wrong)
	}
}

func TestDoubtsNameTheirCause(t *testing.T) {
	repeated := synth.New(synth.Spec{Rows: 40, Cols: 30, Link: link.Linear()})
	for m := range repeated.Rows {
		row := repeated.A[m*30:][:30]
		row[20], repeated.Y[m] = row[3], row[3]+2*row[7]
	}
	fourier := synth.New(synth.Spec{Rows: 32, Cols: 32, Sparsity: 3, Complex: true, Link: link.Square()})
	for k := range 32 * 32 {
		entry := cmplx.Rect(1, 2*math.Pi*float64(k/32*(k%32))/32)
		fourier.A[2*k], fourier.A[2*k+1] = real(entry), imag(entry)
	}
	fourier.Y = fourier.Evaluate(fourier.Truth)
	noisy := synth.New(synth.Spec{Rows: 60, Cols: 100, Sparsity: 3, Link: link.Linear(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
	for want, e := range map[string]*anchored.Estimate{
		"redundant columns": fit(t, stated(repeated), options{Sparsity: 2}),
		"Fourier":           fit(t, stated(fourier), options{Sparsity: 3}),
		"estimate is 0":     fit(t, stated(noisy, reg.L1(2)), options{}),
	} {
		if e.Verdict != anchored.Doubtful || !strings.Contains(e.Reason, want) {
			t.Errorf("%s: %s; want a doubt with %q", e.Verdict, e.Reason, want)
		}
	}
}

func TestLimitsEndTheSearch(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 60, Cols: 300, Sparsity: 20, Link: link.Square()})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, o := range []options{{Sparsity: 20}, {AutoL1: true}, {Rank: 3, Shape: [2]int{15, 20}}} {
		if e, err := anchored.Fit(canceled, stated(p), o); err != nil || e.Stopped != anchored.Canceled || e.Verdict != anchored.Doubtful {
			t.Errorf("%+v: a canceled fit gave %+v, %v", o, e, err)
		}
		o.MaxIter = 5
		if e := fit(t, stated(p), o); e.Stopped != anchored.IterationLimit || e.Iterations > 5 {
			t.Errorf("%+v: stopped as %q after %d iterations", o, e.Stopped, e.Iterations)
		}
	}
}

func TestBadStructuresAreRefused(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 30, Cols: 60, Link: link.Square()})
	plain, positive := stated(p), stated(p)
	positive.NonNeg = true
	for want, c := range map[string]struct {
		anchored.Problem
		options
	}{
		"exclude each other": {plain, options{Sparsity: 2, AutoL1: true}},
		"one or the other":   {stated(p, reg.L1(0.1)), options{Sparsity: 2}},
		"sparsity is 61":     {plain, options{Sparsity: 61}},
		"give its shape":     {plain, options{Rank: 1}},
		"shape is 7 x 9":     {plain, options{Rank: 1, Shape: [2]int{7, 9}}},
		"at most 6":          {plain, options{Rank: 7, Shape: [2]int{6, 10}}},
		"non-negativity":     {positive, options{Rank: 1, Shape: [2]int{6, 10}}},
		"for tiny problems":  {plain, options{Anchor: anchored.ExhaustiveAnchor(10)}},
		"sparsity is 0":      {plain, options{Anchor: anchored.DiagonalAnchor(0)}},
	} {
		if _, err := anchored.Fit(t.Context(), c.Problem, c.options); !errors.Is(err, anchored.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}
