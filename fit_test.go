package anchored_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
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

func estimated(t *testing.T, p anchored.Problem, o anchored.FitOptions) *anchored.Estimate {
	t.Helper()
	e, err := anchored.Fit(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// fitExactly fails unless Fit recovers the truth, and says so.
func fitExactly(t *testing.T, name string, p *synth.Problem, o anchored.FitOptions) *anchored.Estimate {
	t.Helper()
	e := estimated(t, stated(p), o)
	if distance := p.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(distance < 1e-6) {
		t.Errorf("%s, %s: error %g, %s: %s", name, p.Link.Traits().Name, distance, e.Verdict, e.Reason)
	}
	return e
}

// withPositiveBlocks draws a problem whose A x stays above 0.
func withPositiveBlocks(spec synth.Spec) *synth.Problem {
	spec.Mean, spec.NonNeg = 3, true
	return synth.New(spec)
}

func TestFitRecoversEveryModel(t *testing.T) {
	for _, g := range []link.Link{
		link.Linear(), link.Square(), link.Abs(), link.ReLU(), link.Softplus(), link.Exp(), link.Logistic(), link.Inverse(), link.Sqrt(),
	} {
		draw := synth.New
		if name := g.Traits().Name; name == "inverse" || name == "sqrt" {
			draw = withPositiveBlocks
		}
		spec := synth.Spec{Rows: 160, Cols: 16, Link: g}
		fitExactly(t, "clean", draw(spec), anchored.FitOptions{})
		for _, stage := range fitExactly(t, "convex only", draw(spec), anchored.FitOptions{ConvexOnly: true}).Stages {
			if !stage.Convex && stage.Name != "anchor" {
				t.Errorf("%s: convex only ran %s", g.Traits().Name, stage.Name)
			}
		}
		spec.Outliers = 0.15
		p := draw(spec)
		changed := slices.DeleteFunc(slices.Clone(p.Spoiled), func(m int) bool { return p.Y[m] == p.Clean[m] })
		if got := fitExactly(t, "outliers", p, anchored.FitOptions{}).Outliers; !slices.Equal(got, changed) {
			t.Errorf("%s: outliers %v, want %v", g.Traits().Name, got, changed)
		}
	}
}

func TestFitRecoversPhasesFromFewEquations(t *testing.T) {
	for seed := range uint64(3) {
		fitExactly(t, "complex", synth.New(synth.Spec{Rows: 84, Cols: 30, Complex: true, Link: link.Square(), Seed: seed}), anchored.FitOptions{})
		fitExactly(t, "real", synth.New(synth.Spec{Rows: 51, Cols: 30, Link: link.Square(), Seed: seed}), anchored.FitOptions{})
		fitExactly(t, "one to spare", synth.New(synth.Spec{Rows: 4, Cols: 3, Link: link.Square(), Seed: seed}), anchored.FitOptions{})
	}
}

func TestFitTakesAwkwardDesigns(t *testing.T) {
	for _, spec := range []synth.Spec{{Link: link.Square(), Complex: true}, {Link: link.Square()}, {Link: link.Softplus()}} {
		spec.Rows, spec.Cols = 90, 18
		correlated, offCentre, spread := spec, spec, spec
		correlated.Correlation, offCentre.Mean, spread.Spread = 0.999, 3, 1e9
		problems := map[string]*synth.Problem{"correlated": synth.New(correlated), "not centred": synth.New(offCentre), "column scales": synth.New(spread)}
		for name, alter := range map[string]func(*synth.Problem){
			"row scales":    func(p *synth.Problem) { p.ScaleRows(100) },
			"units":         func(p *synth.Problem) { p.ChangeUnits(1e-12, 1e12) },
			"repeated rows": func(p *synth.Problem) { p.RepeatRows(60) },
		} {
			problems[name] = synth.New(spec)
			alter(problems[name])
		}
		for name, p := range problems {
			fitExactly(t, name, p, anchored.FitOptions{})
		}
		p := synth.New(spec)
		p.RepeatColumns(1)
		e := estimated(t, stated(p), anchored.FitOptions{})
		if distance := p.Error(e.X.Flat()); e.Verdict != anchored.Doubtful || !slices.Equal(e.Collinear, []int{0, 17}) || !(distance < 1e-6) {
			t.Errorf("a repeated column: %s, collinear %v, %g from the shortest answer", e.Verdict, e.Collinear, distance)
		}
	}
}

func TestFitTakesObservationsThatSpanManyDecades(t *testing.T) {
	for _, norm := range []float64{15, 45} {
		fitExactly(t, fmt.Sprint("norm ", norm), synth.New(synth.Spec{Rows: 200, Cols: 5, Link: link.Exp(), Norm: norm}), anchored.FitOptions{})
	}
}

func TestFitKeepsEasyProblemsCheap(t *testing.T) {
	for most, spec := range map[int]synth.Spec{
		70: {Rows: 2000, Cols: 250, Complex: true, Link: link.Square()},
		15: {Rows: 2000, Cols: 20, Link: link.Exp()},
	} {
		if e := fitExactly(t, "easy", synth.New(spec), anchored.FitOptions{}); e.Passes > most {
			t.Errorf("%s took %d passes", spec.Link.Traits().Name, e.Passes)
		}
	}
}

func TestFitCallsNoWrongAnswerExact(t *testing.T) {
	wrong := 0
	for seed := range uint64(60) {
		g := []link.Link{link.Square(), link.Abs(), link.ReLU(), link.Exp(), link.Linear()}[seed%5]
		spec := synth.Spec{Rows: 3 + int(seed/5), Cols: 5, Link: g, Complex: g == link.Abs(), Outliers: 0.15 * float64(seed%3), Seed: seed}
		p := synth.New(spec)
		e := estimated(t, stated(p), anchored.FitOptions{Options: anchored.Options{MaxIter: 20000}})
		if distance := p.Error(e.X.Flat()); !(distance < 1e-5) {
			if wrong++; e.Verdict == anchored.Exact {
				t.Errorf("%+v: error %g is called exact", spec, distance)
			}
		}
	}
	if wrong < 20 {
		t.Errorf("only %d answers were wrong, which tests little", wrong)
	}
}

// A design of this size is searched and probed in 16 bits.
func TestRoundingCostsNoAccuracyAndHidesNoDependentColumn(t *testing.T) {
	const cols = 513
	p := synth.New(synth.Spec{Rows: 6200, Cols: cols, Link: link.Square()})
	if e := fitExactly(t, "large", p, anchored.FitOptions{}); e.Passes > 70 {
		t.Errorf("the fit took %d passes", e.Passes)
	}
	for row := range slices.Chunk(p.A, cols) {
		row[0] = floats.Sum(row[1:]) / math.Sqrt(cols) / 3
	}
	p.Y = p.Evaluate(p.Truth)
	if e := estimated(t, stated(p), anchored.FitOptions{}); e.Verdict != anchored.Doubtful || !strings.Contains(e.Reason, "depend on each other") {
		t.Errorf("with a dependent column: %s, because %s", e.Verdict, e.Reason)
	}
}

func TestFitDoubtsRowsOutOfOrder(t *testing.T) {
	for seed := range uint64(4) {
		p := synth.New(synth.Spec{Rows: 120, Cols: 8, Link: link.Square(), Complex: seed%2 == 1, Seed: seed})
		slices.Reverse(p.Y)
		if e := estimated(t, stated(p), anchored.FitOptions{}); e.Verdict != anchored.Doubtful {
			t.Errorf("seed %d: %s", seed, e.Verdict)
		}
	}
}

func TestFitSurvivesAPoorAnchorAndTakesTheSignOfAGoodOne(t *testing.T) {
	spec := synth.Spec{Rows: 80, Cols: 6, Link: link.Sqrt()}
	fitExactly(t, "opposite anchor", withPositiveBlocks(spec), anchored.FitOptions{Anchor: anchored.GivenAnchor([]float64{-1, 0, 0, 0, 0, 0})})
	spec.Link, spec.Complex = link.Square(), true
	p := synth.New(spec)
	e := estimated(t, stated(p), anchored.FitOptions{Anchor: anchored.GivenAnchor(p.Anchor(0.6))})
	if distance := synth.RelativeError(e.X.Flat(), p.Truth); !(distance < 1e-6) {
		t.Errorf("the answer is %g from the truth in the anchor's phase", distance)
	}
}

func TestALightRegulariserLeavesExactDataExact(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 200, Cols: 6, Link: link.Square()})
	p.ScaleRows(100)
	problem := stated(p)
	problem.Regularizers = []reg.Regularizer{reg.L1(0.05)}
	if e := estimated(t, problem, anchored.FitOptions{}); !(p.Error(e.X.Flat()) < 1e-6) {
		t.Errorf("error %g, %s: %s", p.Error(e.X.Flat()), e.Verdict, e.Reason)
	}
}

func TestFitIgnoresMissingRowsAndBoundsSaturatedOnes(t *testing.T) {
	const ceiling = 2
	p := synth.New(synth.Spec{Rows: 160, Cols: 12, Complex: true, Link: link.Square()})
	problem := stated(p)
	problem.Missing, problem.Saturated = make([]bool, p.Rows), make([]bool, p.Rows)
	for m, y := range p.Y {
		if m%7 == 0 {
			problem.Missing[m], p.Y[m] = true, 1e6
		} else if y > ceiling {
			problem.Saturated[m], p.Y[m] = true, ceiling
		}
	}
	e := estimated(t, problem, anchored.FitOptions{})
	if distance := p.Error(e.X.Flat()); e.Verdict != anchored.Exact || len(e.Outliers) > 0 || !(distance < 1e-6) {
		t.Errorf("error %g, %s, outliers %v", distance, e.Verdict, e.Outliers)
	}
}

func TestFitColumnsEqualsSeparateFits(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 100, Cols: 10, Complex: true, Link: link.Square()})
	y := mat.NewDense(p.Rows, 3, nil)
	for c := range 3 {
		y.SetCol(c, synth.Noise{Kind: synth.Gaussian, Level: 0.05 * float64(c)}.Apply(p.Y, uint64(c)))
	}
	problem, options := stated(p), anchored.FitOptions{Options: anchored.Options{Threads: 2}}
	problem.Observed = y
	if _, err := anchored.Fit(t.Context(), problem, options); !errors.Is(err, anchored.ErrInput) {
		t.Errorf("Fit took three columns: %v", err)
	}
	together, err := anchored.FitColumns(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	for c, got := range together {
		problem.Observed = y.ColView(c)
		if want := estimated(t, problem, options); got.Verdict != want.Verdict || synth.RelativeError(got.X.Flat(), want.X.Flat()) > 1e-9 {
			t.Errorf("column %d differs", c)
		}
	}
}

func TestAStoppedFitIsDoubtfulAndResumes(t *testing.T) {
	p := stated(synth.New(synth.Spec{Rows: 150, Cols: 20, Complex: true, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}}))
	whole := estimated(t, p, anchored.FitOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := anchored.FitOptions{Options: anchored.Options{Checkpoint: filepath.Join(t.TempDir(), "fit.checkpoint")}}
	options.Progress = func(now anchored.Progress) {
		if now.Iteration >= whole.Iterations*3/4 {
			cancel()
		}
	}
	stopped, err := anchored.Fit(ctx, p, options)
	if err != nil || stopped.Verdict != anchored.Doubtful || stopped.Stopped != anchored.Canceled {
		t.Fatalf("got %+v, %v", stopped, err)
	}
	options.Progress = nil
	if resumed := estimated(t, p, options); !slices.Equal(resumed.X.Flat(), whole.X.Flat()) || resumed.Passes >= whole.Passes {
		t.Errorf("resuming took %d passes of %d, and ended %g away", resumed.Passes, whole.Passes, synth.RelativeError(resumed.X.Flat(), whole.X.Flat()))
	}
}

func TestFitRefusesNoiseThatCannotGiveTheData(t *testing.T) {
	p := stated(synth.New(synth.Spec{Rows: 30, Cols: 3, Link: link.Linear()}))
	for noise, want := range map[anchored.NoiseModel]string{
		"pink": "no noise model", anchored.NoisePoisson: "needs counts", anchored.NoiseBinomial: "between 0 and 1", anchored.NoiseAmplitude: "square model",
	} {
		_, err := anchored.Fit(t.Context(), p, anchored.FitOptions{Noise: noise})
		if !errors.Is(err, anchored.ErrInput) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", noise, err)
		}
	}
}
