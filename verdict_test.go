package anchored_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/passing"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func storedArray(spec string) *dataio.Array {
	return must(dataio.Read("testdata/verdicts/"+spec, dataio.Options{}))
}

func passedMessages(e *anchored.Estimate) bool {
	return slices.ContainsFunc(e.Stages, func(s anchored.Stage) bool { return s.Name == passing.StageName && !s.Convex })
}

// Each of these problems leads a search to a wrong answer that looks right.
func TestMisleadingProblemsGetTheTruthOrItsCause(t *testing.T) {
	network := func(g link.Link, units int) link.Link {
		return must(link.Network(g, slices.Repeat([]float64{1}, units)))
	}
	for _, c := range []struct {
		file     string
		link     link.Link
		sparsity int
		// The answer must be doubtful for this cause or, if there is none, within this error.
		cause  string
		within float64
	}{
		{"two-supports", link.Linear(), 3, "chance_fit", 0},
		{"row-discarded", link.Abs(), 3, "chance_fit", 0},
		{"missing-unit", network(link.Abs(), 2), 0, "missing_unit", 0},
		{"spare-unit", network(link.Softplus(), 5), 0, "spare_units", 0},
		{"sparse-relu", link.ReLU(), 8, "", 1e-9},
		{"sparse-design", link.Square(), 0, "", 0.05},
	} {
		if testing.Short() && c.file == "spare-unit" {
			continue
		}
		a, y := storedArray(c.file+".npz:A"), storedArray(c.file+".npz:y").Data
		p := anchored.Problem{Design: must(linop.FromRows(a.Shape[0], a.Shape[1], a.Data)), Link: c.link, Observed: mat.NewVecDense(len(y), y)}
		e := estimated(t, p, anchored.FitOptions{Sparsity: c.sparsity})
		if c.cause != "" {
			if e.Verdict != anchored.Doubtful || e.Findings[0].Code != c.cause {
				t.Errorf("%s: %s, %v; want the doubt %s", c.file, e.Verdict, e.Findings, c.cause)
			}
		} else if off := synth.SignError(e.X.Flat(), storedArray(c.file+".npz:truth").Data); e.Verdict == anchored.Doubtful || !(off < c.within) {
			t.Errorf("%s: %s with the error %g: %s", c.file, e.Verdict, off, e.Reason)
		}
	}
}

// At 0 no row responds, so a descent that lands there stays.
func TestARegressionLeavesTheFlatPartOfReLU(t *testing.T) {
	table := storedArray("mostly-zero.csv")
	a := mat.NewDense(table.Shape[0], 3, nil)
	y := mat.Col(nil, 2, mat.NewDense(table.Shape[0], 3, table.Data))
	for i := range y {
		a.SetRow(i, []float64{1, table.Data[3*i], table.Data[3*i+1]})
	}
	p := anchored.Problem{Design: linop.Dense(a), Link: link.ReLU(), Observed: mat.NewVecDense(len(y), y)}
	e := estimated(t, p, anchored.FitOptions{Noise: anchored.NoiseGaussian, Regression: true})
	if e.Verdict != anchored.Plausible || !floats.EqualApprox(e.X.Flat(), []float64{0.306, 0.326, 0.003}, 1e-3) {
		t.Errorf("%s at %v, with an RMS of %g", e.Verdict, e.X.Flat(), e.RMS)
	}
}

func TestRecoveryAtTheLimit(t *testing.T) {
	square := link.Square()
	for name, c := range map[string]struct {
		spec  synth.Spec
		gross synth.Gross
		share float64
	}{
		"few real equations":    {spec: synth.Spec{Rows: 135, Cols: 100, Link: square}},
		"few complex equations": {spec: synth.Spec{Rows: 138, Cols: 60, Complex: true, Link: square}},
		"sparse":                {spec: synth.Spec{Rows: 70, Cols: 300, Sparsity: 7, Link: square}},
		"swapped":               {synth.Spec{Rows: 320, Cols: 40, Complex: true, Link: square}, synth.Swapped, 0.4},
		"zeroed":                {synth.Spec{Rows: 320, Cols: 40, Complex: true, Link: square}, synth.Zeroed, 0.4},
		"inflated":              {synth.Spec{Rows: 320, Cols: 40, Complex: true, Link: square}, synth.Inflated, 0.3},
	} {
		for c.spec.Seed = 1; c.spec.Seed <= 3 && (c.spec.Seed == 1 || !testing.Short()); c.spec.Seed++ {
			p := synth.New(c.spec)
			c.gross.Spoil(p.Y, c.share, p.Seed)
			e := fitExactly(t, name, p, anchored.FitOptions{Sparsity: p.Sparsity})
			if want := int(math.Round(c.share * float64(p.Rows))); len(e.Outliers) != want {
				t.Errorf("%s: %d outliers, want %d", name, len(e.Outliers), want)
			}
		}
	}
}

func TestMessagePassingRunsOnlyWhereItIsNeededAndAllowed(t *testing.T) {
	hard := synth.New(synth.Spec{Rows: 135, Cols: 100, Link: link.Square(), Seed: 1})
	easy := synth.New(synth.Spec{Rows: 400, Cols: 50, Complex: true, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.03}})
	if !passedMessages(estimated(t, stated(hard), anchored.FitOptions{})) {
		t.Error("the stages of a hard problem do not name it")
	}
	if passedMessages(estimated(t, stated(hard), anchored.FitOptions{ConvexOnly: true})) {
		t.Error("it ran although only convex steps were allowed")
	}
	if passedMessages(estimated(t, stated(easy), anchored.FitOptions{})) {
		t.Error("it ran on an easy problem")
	}
}

func TestHopelessProblemsEndSoonInDoubt(t *testing.T) {
	for _, spec := range []synth.Spec{
		{Rows: 33, Cols: 30, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}},
		{Rows: 60, Cols: 30, Complex: true, Link: link.Square()},
		{Rows: 20, Cols: 100, Sparsity: 10, Link: link.Abs()},
		{Rows: 120, Cols: 20, Complex: true, Link: link.Square(), Outliers: 0.8},
	} {
		if e := estimated(t, stated(synth.New(spec)), anchored.FitOptions{Sparsity: spec.Sparsity}); e.Verdict != anchored.Doubtful || e.Passes > 15000 || e.ErrorEstimate <= 0.3 {
			t.Errorf("%d x %d: %s after %d passes, with an estimated error of %g", spec.Rows, spec.Cols, e.Verdict, e.Passes, e.ErrorEstimate)
		}
	}
}

// Least squares on a Gaussian design has the mean squared error sigma^2 N / (M - N - 1).
func TestErrorEstimateMatchesLeastSquares(t *testing.T) {
	for _, size := range [][2]int{{400, 20}, {2400, 600}} {
		p := synth.New(synth.Spec{Rows: size[0], Cols: size[1], Link: link.Linear(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
		want := 0.1 * math.Sqrt(float64(p.Cols)/float64(p.Rows-p.Cols-1))
		if got := estimated(t, stated(p), anchored.FitOptions{Noise: anchored.NoiseGaussian}).ErrorEstimate; !(math.Abs(got/want-1) < 0.15) {
			t.Errorf("%v: %g, want %g", size, got, want)
		}
	}
}

func TestALargeErrorIsADoubtExceptInARegression(t *testing.T) {
	weak := func(g link.Link, noise synth.Noise) anchored.Problem {
		return stated(synth.New(synth.Spec{Rows: 200, Cols: 8, Link: g, Norm: 0.2, Noise: noise}))
	}
	measured := weak(link.Linear(), synth.Noise{Kind: synth.Gaussian, Level: 1})
	for name, c := range map[string]struct {
		problem anchored.Problem
		isTable bool
		want    anchored.Verdict
	}{
		"measurements": {measured, false, anchored.Doubtful},
		"a table":      {measured, true, anchored.Plausible},
		"counts":       {weak(link.Exp(), synth.Noise{Kind: synth.Poisson}), false, anchored.Plausible},
		"outcomes":     {weak(link.Logistic(), synth.Noise{Kind: synth.Binomial}), false, anchored.Plausible},
	} {
		e := estimated(t, c.problem, anchored.FitOptions{Regression: c.isTable})
		if e.Verdict != c.want || !(e.ErrorEstimate > 0.3) || c.want == anchored.Doubtful && e.Findings[0].Code != "large_error" {
			t.Errorf("%s: %s with an estimated error of %g: %s", name, e.Verdict, e.ErrorEstimate, e.Reason)
		}
	}
}

func TestRanksFindTheSameGrossErrors(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 120, Cols: 12, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.02}})
	synth.Inflated.Spoil(p.Y, 0.4, p.Seed)
	want := estimated(t, stated(p), anchored.FitOptions{})
	if len(want.Outliers) != 48 || !(p.Error(want.X.Flat()) < 2*want.ErrorEstimate) || want.Verdict != anchored.Plausible {
		t.Errorf("%s, with %d outliers and an error of %g that is estimated at %g", want.Verdict, len(want.Outliers), p.Error(want.X.Flat()), want.ErrorEstimate)
	}
	cluster.Simulate(3, func(ranks cluster.Reducer) {
		lo := 40 * ranks.Rank()
		rows := design.Distribute(must(linop.FromRows(40, p.Cols, p.A[lo*p.Cols:][:40*p.Cols])), ranks)
		got := estimated(t, anchored.Problem{Design: rows, Link: p.Link, Observed: mat.NewVecDense(40, p.Y[lo:lo+40])}, anchored.FitOptions{})
		if !slices.Equal(got.Outliers, want.Outliers) || !(math.Abs(got.ErrorEstimate/want.ErrorEstimate-1) < 0.01) {
			t.Errorf("rank %d left out %v, and estimated an error of %g", ranks.Rank(), got.Outliers, got.ErrorEstimate)
		}
	})
}

// onlyProducts hides an operator's rows, so that a Gram matrix takes a pass for each unknown.
type onlyProducts struct{ linop.Operator }

func TestAHopelessOperatorEndsSoonToo(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some seconds")
	}
	p := stated(synth.New(synth.Spec{Rows: 330, Cols: 150, Complex: true, Link: link.Square(), Outliers: 0.4}))
	p.Design = onlyProducts{p.Design}
	if e := estimated(t, p, anchored.FitOptions{}); e.Verdict != anchored.Doubtful || e.Passes > 15000 {
		t.Errorf("%s after %d passes: %v", e.Verdict, e.Passes, e.Stages)
	}
}
