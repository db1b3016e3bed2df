package anchored_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func TestFitMatchesLeastSquaresStartedAtTheTruth(t *testing.T) {
	for _, g := range []link.Link{link.Square(), link.ReLU(), link.Softplus(), link.Exp()} {
		p := synth.New(synth.Spec{Rows: 120, Cols: 4, Link: g, Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
		misfit := func(x []float64) float64 { return floats.Distance(p.Evaluate(x), p.Y, 2) }
		best, err := optimize.Minimize(optimize.Problem{Func: misfit}, p.Truth, nil, &optimize.NelderMead{})
		if err != nil {
			t.Fatal(err)
		}
		e := estimated(t, stated(p), anchored.FitOptions{})
		if ratio := p.Error(e.X.Flat()) / p.Error(best.X); e.Verdict != anchored.Plausible || !(ratio < 1.05) {
			t.Errorf("%s: %s, with %g times the error", g.Traits().Name, e.Verdict, ratio)
		}
		if want := misfit(e.X.Flat()) / math.Sqrt(float64(p.Rows)); math.Abs(e.RMS/want-1) > 1e-9 {
			t.Errorf("%s: RMS %g, want %g", g.Traits().Name, e.RMS, want)
		}
	}
}

func TestFitNamesTheNoiseAndItsLevel(t *testing.T) {
	for _, noise := range []synth.Noise{{Kind: synth.Gaussian, Level: 0.1}, {Kind: synth.Laplace, Level: 0.1}, {Kind: synth.Poisson, Level: 0.02}} {
		p := synth.New(synth.Spec{Rows: 1000, Cols: 8, Complex: true, Link: link.Square(), Noise: noise})
		e := estimated(t, stated(p), anchored.FitOptions{})
		if string(e.Noise) != string(noise.Kind) || math.Abs(e.NoiseLevel/noise.Level-1) > 0.15 || len(e.Outliers) > 0 {
			t.Errorf("%+v was taken for %s at %g, with %d outliers", noise, e.Noise, e.NoiseLevel, len(e.Outliers))
		}
	}
}

// twoGroups has an intercept, and a column that marks the second half of the rows.
func twoGroups(g link.Link, y ...float64) anchored.Problem {
	a := mat.NewDense(len(y), 2, nil)
	for m := range y {
		a.SetRow(m, []float64{1, float64(2 * m / len(y))})
	}
	return anchored.Problem{Design: linop.Dense(a), Link: g, Observed: mat.NewVecDense(len(y), y)}
}

func TestGeneralisedLinearFitsMatchTheirClosedForms(t *testing.T) {
	for _, c := range []struct {
		problem   anchored.Problem
		noise     anchored.NoiseModel
		x, stdErr []float64
	}{
		{twoGroups(link.Linear(), 1, 2, 3, 5, 6, 7), anchored.NoiseGaussian, []float64{2, 4}, []float64{math.Sqrt(1. / 3), math.Sqrt(2. / 3)}},
		{twoGroups(link.Linear(), 1, 2, 30, -5, 6, 7), anchored.NoiseLaplace, []float64{2, 4}, nil},
		{twoGroups(link.Exp(), 0, 1, 5, 2, 9, 7), anchored.NoiseAuto, []float64{math.Log(2), math.Log(3)}, []float64{math.Sqrt(1. / 6), math.Sqrt(1./6 + 1./18)}},
		{twoGroups(link.Logistic(), 0, 0, 1, 0, 1, 1), anchored.NoiseAuto, []float64{-math.Log(2), math.Log(4)}, []float64{math.Sqrt(1.5), math.Sqrt(3)}},
		{twoGroups(link.Inverse(), 1, 2, 3, 3, 4, 5), anchored.NoiseGaussian, []float64{0.5, -0.25}, nil},
		{twoGroups(link.Sqrt(), 1, 2, 3, 3, 4, 5), anchored.NoiseGaussian, []float64{4, 12}, nil},
	} {
		e := estimated(t, c.problem, anchored.FitOptions{Noise: c.noise, Errors: anchored.ErrorsModel})
		// Six rows with two wild ones say little.
		if (e.Verdict == anchored.Plausible) == (c.noise == anchored.NoiseLaplace) || !floats.EqualApprox(e.X.Flat(), c.x, 1e-5) || c.stdErr != nil && !floats.EqualApprox(e.StdErr.Flat(), c.stdErr, 1e-5) {
			t.Errorf("%s, %s: %s, %v with errors %v; want %v, %v", c.problem.Link.Traits().Name, c.noise, e.Verdict, e.X.Flat(), e.StdErr.Flat(), c.x, c.stdErr)
		}
	}
}

// A table of this size starts from every 21st row.
func TestLongTablesMatchTheirClosedFormsWhateverTheirOrder(t *testing.T) {
	const rows = 6000
	for name, marked := range map[string]func(i int) bool{
		"alternate":          func(i int) bool { return i%2 == 0 },
		"in step":            func(i int) bool { return i%21 == 0 },
		"rare and unseen":    func(i int) bool { return i > 0 && i < 9 },
		"rare and seen once": func(i int) bool { return i < 9 },
	} {
		for _, c := range []struct {
			link    link.Link
			most    [2]int // the largest observation in each group
			inverse func(float64) float64
		}{
			{link.Exp(), [2]int{4, 1}, math.Log}, {link.Exp(), [2]int{1, 99999}, math.Log},
			{link.Logistic(), [2]int{1, 1}, func(p float64) float64 { return math.Log(p / (1 - p)) }},
		} {
			design, y := mat.NewDense(rows, 2, nil), mat.NewVecDense(rows, nil)
			var sums, counts [2]float64
			for i := range rows {
				group := 0
				if marked(i) {
					group = 1
				}
				design.SetRow(i, []float64{1, float64(group)})
				y.SetVec(i, float64(i*7919%104729%(c.most[group]+1)))
				sums[group], counts[group] = sums[group]+y.AtVec(i), counts[group]+1
			}
			base := c.inverse(sums[0] / counts[0])
			want := []float64{base, c.inverse(sums[1]/counts[1]) - base}
			e := estimated(t, anchored.Problem{Design: linop.Dense(design), Link: c.link, Observed: y}, anchored.FitOptions{})
			if e.Verdict != anchored.Plausible || !floats.EqualApprox(e.X.Flat(), want, 1e-4) {
				t.Errorf("%s, %s up to %v: %s, %v; want %v", name, c.link.Traits().Name, c.most, e.Verdict, e.X.Flat(), want)
			}
		}
	}
}

func TestFitDoubtsALikelihoodWithNoMaximum(t *testing.T) {
	for _, p := range []anchored.Problem{twoGroups(link.Logistic(), 0, 1, 0, 1, 1, 1, 1, 1), twoGroups(link.Exp(), 3, 1, 4, 2, 0, 0, 0, 0)} {
		if e := estimated(t, p, anchored.FitOptions{}); e.Verdict != anchored.Doubtful || !strings.Contains(e.Reason, "keeps falling") {
			t.Errorf("%s: %s, because %s", p.Link.Traits().Name, e.Verdict, e.Reason)
		}
	}
}

func TestFitTakesAnyMeanFunctionThroughItsTransform(t *testing.T) {
	probit := link.LogConcave(link.Mean{Name: "probit", At: func(z float64) (float64, float64) {
		return math.Erfc(-z/math.Sqrt2) / 2, math.Exp(-z*z/2) / math.Sqrt(2*math.Pi)
	}})
	logarithm := link.Concave(link.Mean{Name: "log", Positive: true, At: func(z float64) (float64, float64) { return math.Log(z), 1 / z }})
	growth := link.LogConvex(link.Mean{Name: "growth", At: func(z float64) (float64, float64) { return 1 + math.Exp(z), math.Exp(z) }})
	spec := func(g link.Link) synth.Spec { return synth.Spec{Rows: 100, Cols: 8, Link: g} }
	for _, p := range []*synth.Problem{synth.New(spec(probit)), withPositiveBlocks(spec(logarithm)), synth.New(spec(growth))} {
		fitExactly(t, "clean", p, anchored.FitOptions{})
		p.Y = synth.Noise{Kind: synth.Gaussian, Level: 0.003}.Apply(slices.Clone(p.Y), 1)
		if e := estimated(t, stated(p), anchored.FitOptions{}); e.Verdict != anchored.Plausible || math.Abs(e.NoiseLevel/0.003-1) > 0.3 {
			t.Errorf("%s with noise: %s at a level of %g", p.Link.Traits().Name, e.Verdict, e.NoiseLevel)
		}
	}
}
