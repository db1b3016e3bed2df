package units_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func built[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func network(activation link.Link, units int) link.Link {
	return built(link.Network(activation, slices.Repeat([]float64{1}, units)))
}

// stated poses a draw's equations with the link g.
func stated(draw *synth.Problem, g link.Link) anchored.Problem {
	return anchored.Problem{Design: draw.Operator(), Link: g, Observed: mat.NewVecDense(draw.Rows, draw.Y)}
}

func said(e *anchored.Estimate, words string) bool {
	return strings.Contains(e.Reason+strings.Join(e.Warnings, "\n"), words)
}

func TestFitAndSolveRecoverExactData(t *testing.T) {
	weights, soft := []float64{1, 0.4, 2}, built(link.LogSumExp(3, 2))
	for name, spec := range map[string]synth.Spec{
		"relu":               {Link: network(link.ReLU(), 5), Cols: 20},
		"max":                {Link: link.Max(5), Cols: 20},
		"one unit":           {Link: network(link.ReLU(), 1), Cols: 20},
		"weighted relu":      {Link: built(link.Network(link.ReLU(), weights)), Cols: 8},
		"weighted softplus":  {Link: built(link.Network(link.Softplus(), weights)), Cols: 8},
		"weighted squares":   {Link: built(link.Network(link.Square(), weights)), Cols: 8},
		"abs":                {Link: network(link.Abs(), 3), Cols: 8},
		"logsumexp":          {Link: soft, Cols: 8},
		"polyhedral sum":     {Link: built(link.Sum([]link.Link{link.Max(3), network(link.ReLU(), 3)}, []float64{1, 0.5})), Cols: 8},
		"smooth sum":         {Link: built(link.Sum([]link.Link{soft, link.Square()}, []float64{1, 0.1})), Cols: 8},
		"ill-scaled columns": {Link: link.Max(3), Cols: 8, Correlation: 0.8, Spread: 1e3},
		"non-negative":       {Link: link.Max(3), Cols: 8, NonNeg: true},
		"large units":        {Link: network(link.ReLU(), 3), Cols: 8, Norm: 1e6},
	} {
		t.Run(name, func(t *testing.T) {
			spec.Rows = 6 * spec.Cols * spec.Units()
			draw := synth.New(spec)
			p := stated(draw, spec.Link)
			p.NonNeg = spec.NonNeg
			e := built(anchored.Fit(t.Context(), p, anchored.FitOptions{}))
			if miss := draw.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(miss < 1e-7) {
				t.Errorf("Fit: error %g, %s: %s", miss, e.Verdict, e.Reason)
			}
			s := built(anchored.Solve(t.Context(), p, anchored.SolveOptions{}))
			if miss := draw.Error(s.X.Flat()); s.Status != anchored.Optimal || !(miss < 1e-5) {
				t.Errorf("Solve: error %g, %s", miss, s.Status)
			}
		})
	}
}

func TestFitRecoversWithConjugateGradients(t *testing.T) {
	draw := synth.New(synth.Spec{Link: link.Max(3), Cols: 140, Rows: 2500})
	e := built(anchored.Fit(t.Context(), stated(draw, draw.Link), anchored.FitOptions{}))
	if miss := draw.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(miss < 1e-6) {
		t.Errorf("error %g, %s: %s", miss, e.Verdict, e.Reason)
	}
}

func TestFitLeavesOutGrossErrors(t *testing.T) {
	draw := synth.New(synth.Spec{Link: link.Max(3), Cols: 5, Rows: 200, Outliers: 0.1})
	e := built(anchored.Fit(t.Context(), stated(draw, draw.Link), anchored.FitOptions{}))
	if miss := draw.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(miss < 1e-7) || !slices.Equal(e.Outliers, draw.Spoiled) {
		t.Errorf("error %g, %s, outliers %v, want %v", miss, e.Verdict, e.Outliers, draw.Spoiled)
	}
}

// Least squares can do no worse on the data than the truth does.
func TestNoisyFitBeatsTheTruthWhateverTheThreads(t *testing.T) {
	draw := noisy(link.Max(3), 0.05)
	atTruth := 0.0
	for m, y := range draw.Y {
		atTruth += (y - draw.Clean[m]) * (y - draw.Clean[m]) / float64(draw.Rows)
	}
	var rms []float64
	for _, threads := range []int{1, 3} {
		o := anchored.FitOptions{Noise: anchored.NoiseGaussian, Options: anchored.Options{Threads: threads}}
		e := built(anchored.Fit(t.Context(), stated(draw, draw.Link), o))
		if miss := draw.Error(e.X.Flat()); e.Verdict != anchored.Plausible || e.RMS*e.RMS > atTruth || !(miss < 0.05) {
			t.Errorf("error %g, RMS %g against the truth's %g, %s: %s", miss, e.RMS, math.Sqrt(atTruth), e.Verdict, e.Reason)
		}
		rms = append(rms, e.RMS)
	}
	if math.Abs(rms[0]/rms[1]-1) > 1e-9 {
		t.Errorf("1 and 3 threads give the RMS %v", rms)
	}
}

func noisy(g link.Link, sigma float64) *synth.Problem {
	draw, rng := synth.New(synth.Spec{Link: g, Cols: 4, Rows: 300, Seed: 2}), rand.New(rand.NewPCG(1, 1))
	for m := range draw.Y {
		draw.Y[m] += sigma * rng.NormFloat64()
	}
	return draw
}

func TestFitFindsTheSharpness(t *testing.T) {
	draw := synth.New(synth.Spec{Link: built(link.LogSumExp(3, 4)), Cols: 4, Rows: 150})
	e := built(anchored.Fit(t.Context(), stated(draw, built(link.LogSumExp(3, 1))), anchored.FitOptions{FitSharpness: true}))
	sharpness := e.Link.(interface{ Sharpness() float64 }).Sharpness()
	if miss := draw.Error(e.X.Flat()); e.Verdict != anchored.Exact || !(miss < 1e-7) || math.Abs(sharpness-4) > 1e-7 {
		t.Errorf("sharpness %g, error %g, %s", sharpness, miss, e.Verdict)
	}
}

func TestFitChoosesTheUnits(t *testing.T) {
	for name, relative := range map[string]func(int) link.Link{
		"max":  link.Max,
		"relu": func(units int) link.Link { return network(link.ReLU(), units) },
	} {
		for _, sigma := range []float64{0, 0.03} {
			e := built(anchored.Fit(t.Context(), stated(noisy(relative(3), sigma), relative(8)), anchored.FitOptions{AutoUnits: true}))
			if units := e.Link.Traits().Units; units != 3 || e.Verdict == anchored.Doubtful {
				t.Errorf("%s with noise %g: %d units, want 3; %s: %s", name, sigma, units, e.Verdict, e.Reason)
			}
		}
	}
}

func TestWrongNumberOfUnitsIsNeverExact(t *testing.T) {
	relu := func(units int) link.Link { return network(link.ReLU(), units) }
	for name, c := range map[string]struct {
		truth, fitted link.Link
		rows          int
		want          string
	}{
		"a spare piece":    {link.Max(2), link.Max(3), 150, "more than the data determine"},
		"a spare relu":     {relu(2), relu(3), 150, "more than the data determine"},
		"a spare softplus": {network(link.Softplus(), 2), network(link.Softplus(), 3), 150, "more than the data determine"},
		"too few rows":     {relu(4), relu(4), 20, "24 coefficients"},
		"a missing piece":  {link.Max(5), link.Max(4), 300, "one more unit"},
	} {
		draw := synth.New(synth.Spec{Link: c.truth, Cols: 6, Rows: c.rows})
		if e := built(anchored.Fit(t.Context(), stated(draw, c.fitted), anchored.FitOptions{})); e.Verdict == anchored.Exact || !said(e, c.want) {
			t.Errorf("%s: %s: %s; warnings %q", name, e.Verdict, e.Reason, e.Warnings)
		}
	}
}

// Two alike ReLUs act as one on most rows, so the others pass for outliers.
func TestMergedUnitsAreNotExact(t *testing.T) {
	draw := synth.New(synth.Spec{Link: network(link.ReLU(), 5), Cols: 20, Rows: 600, Correlation: 0.9})
	if e := built(anchored.Fit(t.Context(), stated(draw, network(link.ReLU(), 4)), anchored.FitOptions{})); e.Verdict == anchored.Exact {
		t.Errorf("exact, with %d outliers", len(e.Outliers))
	}
}

func TestNetworkCannotFollowNegativeObservations(t *testing.T) {
	draw := noisy(network(link.ReLU(), 2), 0)
	for m := range draw.Y {
		draw.Y[m] -= 10
	}
	if e := built(anchored.Fit(t.Context(), stated(draw, draw.Link), anchored.FitOptions{})); e.Verdict != anchored.Doubtful || !said(e, "never negative") {
		t.Errorf("%s: %s", e.Verdict, e.Reason)
	}
}

// A smooth curve leaves many local minima, and each is a sound surrogate.
func TestSurrogatesOfACurveArePlausible(t *testing.T) {
	const rows = 200
	var a, y []float64
	for m := range rows {
		x := 2*(float64(m)+0.5)/rows - 1
		a, y = append(a, 1, x), append(y, x*x)
	}
	for _, units := range []int{1, 2, 4} {
		p := anchored.Problem{Design: built(linop.FromRows(rows, 2, a)), Link: link.Max(units), Observed: mat.NewVecDense(rows, y)}
		e := built(anchored.Fit(t.Context(), p, anchored.FitOptions{Noise: anchored.NoiseGaussian}))
		// The best line misses x^2 on an interval of length h by an RMS of h^2 / sqrt(180).
		best := math.Pow(2/float64(units), 2) / math.Sqrt(180)
		if e.Verdict != anchored.Plausible || math.Abs(e.RMS/best-1) > 0.005 {
			t.Errorf("%d pieces: RMS %g, want %g; %s: %s", units, e.RMS, best, e.Verdict, e.Reason)
		}
	}
}

func TestRefusesWhatTheLinkDoesNotHave(t *testing.T) {
	draw := noisy(link.Max(2), 0)
	for want, c := range map[string]struct {
		g link.Link
		o anchored.FitOptions
	}{
		"only logsumexp":        {link.Max(2), anchored.FitOptions{FitSharpness: true}},
		"only for network":      {link.ReLU(), anchored.FitOptions{AutoUnits: true}},
		"output weights differ": {built(link.Network(link.ReLU(), []float64{1, 2})), anchored.FitOptions{AutoUnits: true}},
		"fixed number of units": {link.Max(2), anchored.FitOptions{AutoUnits: true, Anchor: anchored.GivenAnchor(draw.Truth)}},
	} {
		if _, err := anchored.Fit(t.Context(), stated(draw, c.g), c.o); !errors.Is(err, anchored.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error that says %q", err, want)
		}
	}
}

// The search for an anchor ends once its fit is as close as the budget says it can be.
func TestBudgetShortensTheSearchForAnAnchor(t *testing.T) {
	for _, g := range []link.Link{link.Max(3), network(link.ReLU(), 3)} {
		draw := noisy(g, 0.03)
		s := built(anchored.Solve(t.Context(), stated(draw, g), anchored.SolveOptions{Budget: 0.03 / math.Sqrt(2*math.Pi)}))
		if miss := draw.Error(s.X.Flat()); s.Status != anchored.Optimal || !(miss < 0.05) || s.Passes > 400 {
			t.Errorf("%s: %s with error %g after %d passes", g.Traits().Name, s.Status, miss, s.Passes)
		}
	}
}

func TestFitKeepsToASignConstraintThatTheTruthBreaks(t *testing.T) {
	draw := noisy(network(link.ReLU(), 2), 0)
	p := stated(draw, draw.Link)
	p.NonNeg = true
	if e := built(anchored.Fit(t.Context(), p, anchored.FitOptions{})); slices.Min(e.X.Flat()) < 0 || e.Verdict == anchored.Exact {
		t.Errorf("%s at %v", e.Verdict, e.X.Flat())
	}
}
