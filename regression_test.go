package anchored_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

var tableDefaults = anchored.FitOptions{Options: anchored.Options{Threads: 1}, Regression: true, Intercept: true}

// regression is a table whose rows start with a 1.
type regression struct {
	rows [][]float64
	y    []float64
}

// drawRegression has features between 0 and 2, and draws each target from its row.
func drawRegression(random *rand.Rand, rows, features int, target func(i int, row []float64) float64) (r regression) {
	for i := range rows {
		row := []float64{1}
		for range features {
			row = append(row, 2*random.Float64())
		}
		r.rows, r.y = append(r.rows, row), append(r.y, target(i, row))
	}
	return r
}

func (r regression) problem(g link.Link) anchored.Problem {
	op := must(linop.FromRows(len(r.y), len(r.rows[0]), slices.Concat(r.rows...)))
	return anchored.Problem{Design: op, Link: g, Observed: mat.NewVecDense(len(r.y), r.y)}
}

// falling has a negative intercept, a strong feature, a negative one and an idle one.
func falling(seed uint64, rows int) regression {
	random := rand.New(rand.NewPCG(seed, 3))
	return drawRegression(random, rows, 3, func(_ int, row []float64) float64 {
		return -50 + 4*row[1] - row[2] + 0.3*random.ExpFloat64()
	})
}

func agree(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tol) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	const rows, slope, groupSize = 240, 0.5, 5
	trials, low, high := 1000, 0.93, 0.97
	if testing.Short() {
		trials, low, high = 60, 0.85, 1
	}
	skewed := func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) - math.Exp(0.5) }
	groups := make([]int, rows)
	for i := range groups {
		groups[i] = i / groupSize
	}
	// shared moves a group's feature, and returns its noise.
	var level, shock float64
	shared := func(r *rand.Rand, i int, row []float64) float64 {
		if i%groupSize == 0 {
			level, shock = 2*r.Float64(), r.ExpFloat64()-1
		}
		row[1] = 0.8*level + 0.2*row[1]
		return shock + r.NormFloat64()/2
	}
	for _, c := range []struct {
		name     string
		link     link.Link
		quantile float64
		clusters []int
		target   func(r *rand.Rand, i int, row []float64) float64
	}{
		{"skewed", link.Linear(), 0, nil, func(r *rand.Rand, _ int, row []float64) float64 { return slope*row[1] + skewed(r) }},
		{"unequal", link.Linear(), 0, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return slope*row[1] + row[1]*row[1]*r.NormFloat64()
		}},
		{"skewed and unequal", link.Linear(), 0, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return slope*row[1] + (0.2+row[1])*(r.ExpFloat64()-1)
		}},
		{"clustered", link.Linear(), 0, groups, func(r *rand.Rand, i int, row []float64) float64 { return shared(r, i, row) + slope*row[1] }},
		{"overdispersed counts", link.Exp(), 0, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return distuv.Poisson{Lambda: r.ExpFloat64() * math.Exp(1+slope*row[1]), Src: r}.Rand()
		}},
		{"outcomes", link.Logistic(), 0, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return math.Floor(r.Float64() + 1/(1+math.Exp(1-slope*row[1])))
		}},
		{"median, skewed and unequal", link.Linear(), 0.5, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return slope*row[1] + (0.2+row[1])*(r.ExpFloat64()-math.Ln2)
		}},
		{"quantile 0.9, unequal", link.Linear(), 0.9, nil, func(r *rand.Rand, _ int, row []float64) float64 {
			return slope*row[1] + (0.5+row[1])*(r.NormFloat64()-distuv.UnitNormal.Quantile(0.9))
		}},
		{"median, clustered", link.Linear(), 0.5, groups, func(r *rand.Rand, i int, row []float64) float64 { return shared(r, i, row) + slope*row[1] }},
	} {
		random, covered, o := rand.New(rand.NewPCG(7, 7)), 0.0, tableDefaults
		o.Quantile, o.Clusters = c.quantile, c.clusters
		for range trials {
			r := drawRegression(random, rows, 2, func(i int, row []float64) float64 { return c.target(random, i, row) })
			if e := estimated(t, r.problem(c.link), o); e.Lower.Flat()[1] <= slope && slope <= e.Upper.Flat()[1] {
				covered += 1 / float64(trials)
			}
		}
		if t.Logf("%s: %.1f%%", c.name, 100*covered); covered < low || covered > high+1e-9 {
			t.Errorf("%s: the intervals cover %.1f%% of the time", c.name, 100*covered)
		}
	}
}

func TestSlipsLeaveTheFitOfTheOtherRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	counts := drawRegression(random, 60, 2, func(_ int, row []float64) float64 {
		return distuv.Poisson{Lambda: random.ExpFloat64() * math.Exp(row[1]), Src: random}.Rand()
	})
	for _, g := range []link.Link{link.Linear(), link.Exp(), link.ReLU(), link.Max(2)} {
		spoilt := regression{slices.Clone(counts.rows), slices.Clone(counts.y)}
		spoilt.y[0], spoilt.rows[1] = 1000*slices.Max(counts.y), []float64{1, 1e9, 1}
		got := estimated(t, spoilt.problem(g), tableDefaults)
		want := estimated(t, regression{counts.rows[2:], counts.y[2:]}.problem(g), tableDefaults)
		if !slices.Equal(got.Outliers, []int{0, 1}) || want.Outliers != nil {
			t.Errorf("%s left out %v, and %v of the sound rows", g.Traits().Name, got.Outliers, want.Outliers)
		}
		agree(t, g.Traits().Name, append(got.X.Flat(), got.RSquared), append(want.X.Flat(), want.RSquared), 1e-9)
		if g.Traits().Units == 0 {
			agree(t, "errors", got.StdErr.Flat(), want.StdErr.Flat(), 1e-9)
		}
		named := tableDefaults
		if named.Noise = anchored.NoiseGaussian; estimated(t, spoilt.problem(g), named).Outliers != nil {
			t.Errorf("%s left out rows under a named noise", g.Traits().Name)
		}
	}
}

func TestArraysKeepRareCountsAndOutcomes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name, target := range map[string]func(int, []float64) float64{
		"outcomes": func(_ int, row []float64) float64 { return math.Floor(random.Float64() + 0.05*row[1]) },
		"counts": func(_ int, row []float64) float64 {
			return distuv.Poisson{Lambda: row[1] * math.Exp(random.NormFloat64()), Src: random}.Rand()
		},
	} {
		p := drawRegression(random, 1000, 2, target).problem(link.Linear())
		got, want := estimated(t, p, anchored.FitOptions{}), estimated(t, p, anchored.FitOptions{Noise: anchored.NoiseGaussian})
		if agree(t, name, got.X.Flat(), want.X.Flat(), 1e-8); got.Outliers != nil || got.Errors != anchored.ErrorsRobust {
			t.Errorf("%s: left out %v, with %s errors", name, got.Outliers, got.Errors)
		}
	}
}

func TestOwnFunctionsKeepRareCountsAndOutcomes(t *testing.T) {
	rare := regression{slices.Repeat([][]float64{{1}}, 10), []float64{1, 1, 0, 0, 0, 0, 0, 0, 0, 0}}
	probit := link.LogConcave(link.Mean{Name: "probit", At: func(z float64) (float64, float64) {
		return distuv.UnitNormal.CDF(z), distuv.UnitNormal.Prob(z)
	}})
	e := estimated(t, rare.problem(probit), anchored.FitOptions{})
	if agree(t, "probit", e.X.Flat(), []float64{distuv.UnitNormal.Quantile(0.2)}, 1e-5); e.Noise != anchored.NoiseBinomial {
		t.Errorf("outcomes got %s noise", e.Noise)
	}
	p := anchored.Problem{Observed: mat.NewVecDense(10, rare.y), Oracle: &anchored.Oracle{Dim: 1, At: func(slope []float64, _ int, x []float64) (float64, error) {
		slope[0] = math.Exp(x[0])
		return slope[0], nil
	}}}
	for _, noise := range []anchored.NoiseModel{anchored.NoisePoisson, anchored.NoiseAuto} {
		agree(t, "oracle, "+string(noise), estimated(t, p, anchored.FitOptions{Noise: noise}).X.Flat(), []float64{math.Log(0.2)}, 1e-3)
	}
}

// pull returns the gradient of the mean loss of a natural link, without penalties.
func (r regression) pull(e *anchored.Estimate, weights []float64) []float64 {
	gradient := make([]float64, len(r.rows[0]))
	for i, row := range r.rows {
		floats.AddScaled(gradient, weights[i]/floats.Sum(weights)*(link.Predict(e.Link, []float64{floats.Dot(row, e.X.Flat())})-r.y[i]), row)
	}
	return gradient
}

func TestARidgeBalancesTheMeanLossAndSparesTheIntercept(t *testing.T) {
	const ridge = 0.2
	random := rand.New(rand.NewPCG(3, 3))
	for _, features := range []int{3, 90} {
		// These outcomes are separated, and with 90 features there are fewer rows than unknowns.
		r := drawRegression(random, 70, features, func(_ int, row []float64) float64 { return math.Floor(row[1]) })
		weights := drawRegression(random, 70, 0, func(int, []float64) float64 { return 3 * random.Float64() }).y
		for _, g := range []link.Link{link.Linear(), link.Exp(), link.Logistic()} {
			p, o := r.problem(g), tableDefaults
			p.Weights, o.Ridge = weights, ridge
			e := estimated(t, p, o)
			want := floats.ScaleTo(make([]float64, features+1), -ridge, e.X.Flat())
			want[0] = 0
			agree(t, fmt.Sprint(g.Traits().Name, features), r.pull(e, weights), want, 1e-4)
			if e.Verdict != anchored.Plausible || e.Undefined == nil {
				t.Errorf("%s is %s (%s), with the errors %v", g.Traits().Name, e.Verdict, e.Reason, e.StdErr.Flat())
			}
		}
	}
}

// Moving the targets, or a feature, must move nothing but the intercept.
func TestPenaltiesAndBoundsLeaveTheInterceptAlone(t *testing.T) {
	for name, set := range map[string]func(*anchored.Problem, *anchored.FitOptions){
		"nonneg":          func(p *anchored.Problem, _ *anchored.FitOptions) { p.NonNeg = true },
		"l1":              func(p *anchored.Problem, _ *anchored.FitOptions) { p.Regularizers = []reg.Regularizer{reg.L1(0.3)} },
		"total variation": func(_ *anchored.Problem, o *anchored.FitOptions) { o.AutoTV = true },
		"auto l1, nonneg": func(p *anchored.Problem, o *anchored.FitOptions) { p.NonNeg, o.AutoL1 = true, true },
		"sparse, nonneg":  func(p *anchored.Problem, o *anchored.FitOptions) { p.NonNeg, o.Sparsity = true, 2 },
		"ridge, nonneg":   func(p *anchored.Problem, o *anchored.FitOptions) { p.NonNeg, o.Ridge = true, 0.1 },
		"ridge, l1": func(p *anchored.Problem, o *anchored.FitOptions) {
			p.Regularizers, o.Ridge = []reg.Regularizer{reg.L1(0.3)}, 0.1
		},
		"quantile, nonneg": func(p *anchored.Problem, o *anchored.FitOptions) { p.NonNeg, o.Quantile = true, 0.8 },
	} {
		fit := func(target, feature float64) []float64 {
			r, o := falling(1, 200), tableDefaults
			for i, row := range r.rows {
				r.y[i], row[1] = r.y[i]+target, row[1]+feature
			}
			p := r.problem(link.Linear())
			set(&p, &o)
			e := estimated(t, p, o)
			x := e.X.Flat()
			if x[0] += feature*x[1] - target; e.Verdict != anchored.Plausible || x[1] < 2 || p.NonNeg && slices.Min(x[1:]) < 0 {
				t.Errorf("%s gave %v, which is %s: %s", name, x, e.Verdict, e.Reason)
			}
			return x
		}
		agree(t, name+", targets moved", fit(100, 0), fit(0, 0), 1e-3)
		agree(t, name+", in Unix time", fit(0, 1.7e9), fit(0, 0), 1e-3)
	}
}

func TestAQuantileHasItsShareOfTheWeightBelowIt(t *testing.T) {
	for _, rows := range []int{300, 20000} {
		r, o := falling(2, rows), tableDefaults
		for _, o.Quantile = range []float64{0.05, 0.75} {
			p := r.problem(link.Linear())
			for i := range rows {
				p.Weights = append(p.Weights, float64(1+i%3))
			}
			x, below, through := estimated(t, p, o).X.Flat(), 0.0, 0.0
			for i, row := range r.rows {
				if miss := r.y[i] - floats.Dot(row, x); math.Abs(miss) < 1e-7 {
					through += p.Weights[i]
				} else if miss < 0 {
					below += p.Weights[i]
				}
			}
			if want := o.Quantile * floats.Sum(p.Weights); below > want || below+through < want || through > 15 {
				t.Errorf("quantile %g of %d rows has the weight %g below it and %g on it, want %g", o.Quantile, rows, below, through, want)
			}
		}
	}
}

func TestRanksGiveTheRegressionOfOneProcess(t *testing.T) {
	r, o := falling(3, 300), tableDefaults
	r.y[7], r.rows[250][2] = 9999, 9999
	for i := range r.y {
		o.Clusters = append(o.Clusters, 1000-i%40)
	}
	figures := func(e *anchored.Estimate) []float64 {
		return slices.Concat(e.X.Flat(), e.StdErr.Flat(), []float64{e.RSquared, e.RMS, float64(len(e.Outliers))})
	}
	want := estimated(t, r.problem(link.Linear()), o)
	cluster.Simulate(3, func(ranks cluster.Reducer) {
		lo, hi, own := 100*ranks.Rank(), 100*ranks.Rank()+100, o
		p := regression{r.rows[lo:hi], r.y[lo:hi]}.problem(link.Linear())
		p.Design, own.Clusters = design.Distribute(p.Design, ranks), o.Clusters[lo:hi]
		got := estimated(t, p, own)
		if agree(t, "figures", figures(got), figures(want), 1e-8); !slices.Equal(got.Outliers, []int{7, 250}) {
			t.Errorf("left out %v", got.Outliers)
		}
	})
}

func TestRegressionOptionsCombineOrAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	r := drawRegression(random, 40, 4, func(_ int, row []float64) float64 { return 0.2*row[1] + 0.1*row[2] + 0.2*random.Float64() })
	type change = func(*anchored.Problem, *anchored.FitOptions)
	structures := []change{
		func(*anchored.Problem, *anchored.FitOptions) {},
		func(p *anchored.Problem, _ *anchored.FitOptions) { p.NonNeg = true },
		func(p *anchored.Problem, _ *anchored.FitOptions) { p.Regularizers = []reg.Regularizer{reg.L1(0.1)} },
		func(p *anchored.Problem, o *anchored.FitOptions) { p.NonNeg, o.Sparsity = true, 3 },
		func(_ *anchored.Problem, o *anchored.FitOptions) { o.ConvexOnly = true },
	}
	options := []change{
		func(_ *anchored.Problem, o *anchored.FitOptions) { o.Quantile = 0.3 },
		func(_ *anchored.Problem, o *anchored.FitOptions) { o.Ridge = 0.01 },
		func(p *anchored.Problem, _ *anchored.FitOptions) { p.Offsets = r.y },
		func(p *anchored.Problem, o *anchored.FitOptions) {
			p.Weights, o.Clusters = r.y, slices.Repeat([]int{1, 2, 3, 4}, 10)
		},
	}
	links := []link.Link{link.Logistic(), link.ReLU(), link.Square(), link.Max(2)}
	if testing.Short() {
		links = links[:1]
	}
	for _, g := range links {
		for s, structure := range structures {
			for k, option := range options {
				p, o := r.problem(g), tableDefaults
				structure(&p, &o)
				option(&p, &o)
				e, err := anchored.Fit(t.Context(), p, o)
				refusable := o.ConvexOnly || p.Offsets != nil
				if err != nil && (!refusable || !errors.Is(err, anchored.ErrInput)) || err == nil && !(e.RMS < 0.3) {
					t.Errorf("%s, structure %d, option %d: %+v, %v", g.Traits().Name, s, k, e, err)
				}
			}
		}
	}
}
