package theory_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

func TestAscentSetsAreNested(t *testing.T) {
	const delta = 0.8
	truth := []float64{0.6, -0.8, 0, 0}
	random := rand.New(rand.NewPCG(1, 1))
	for _, weight := range []float64{0, 0.3} {
		var counts [3]int
		for seed := range uint64(3000) {
			h := normals(random, len(truth))
			loose := theory.AscentSet{Truth: truth, Delta: delta, Regularizer: reg.L1(weight)}
			tight, own := loose, loose
			tight.Tight, own.Anchor = true, synth.Anchor(truth, false, delta+(1-delta)*random.Float64(), seed)
			in := []bool{must(own.Contains(h)), must(tight.Contains(h)), must(loose.Contains(h))}
			by212 := 0.6*floats.Norm(h, 2)+delta*floats.Dot(truth, h) >= weight*l1Slope(truth, h)
			if in[0] && !in[1] || in[1] && !in[2] || in[2] != by212 {
				t.Fatalf("weight %v, h = %v: in the anchor's, the tight and the loose set: %v; by (2.12): %v", weight, h, in, by212)
			}
			if first := slices.Index(in, true); first >= 0 {
				counts[first]++
			}
		}
		if slices.Min(counts[:]) < 50 {
			t.Errorf("weight %v: the sets differ by only %v directions", weight, counts)
		}
	}
}

func TestWidthOfAnArc(t *testing.T) {
	// In the plane the set is an arc of half-angle a, and E|g| = sqrt(pi/2).
	const delta = 0.9
	for tight, cosine := range map[bool]float64{false: -math.Sqrt(1-delta*delta) / delta, true: -math.Sqrt(1 - delta*delta)} {
		a := math.Acos(cosine)
		set := theory.AscentSet{Truth: []float64{3, 4}, Delta: delta, Tight: tight}
		got := monteCarlo(100, func(seed int) float64 { return must(set.Width(uint64(seed))).Value })
		agrees(t, "the width", got, math.Sqrt(math.Pi/2)*(a+math.Sin(a))/math.Pi)
		near(t, "the standard error", must(set.Width(1)).StdErr, 10*got.StdErr, 0.3)
	}
}

func TestWidthWithL1AgreesWithBruteForce(t *testing.T) {
	set := theory.AscentSet{Truth: []float64{2, -1, 0}, Delta: 0.95, Regularizer: reg.L1(0.7)}
	random := rand.New(rand.NewPCG(2, 2))
	var members []float64
	for len(members) < 3*1000 {
		if h := normals(random, 3); must(set.Contains(h)) {
			members = append(members, floats.ScaleTo(h, 1/floats.Norm(h, 2), h)...)
		}
	}
	want := monteCarlo(2000, func(int) float64 { return mat.Max(product(mat.NewDense(1000, 3, members), normals(random, 3))) })
	near(t, "the width", monteCarlo(20, func(seed int) float64 { return must(set.Width(uint64(seed))).Value }).Value, want.Value, 0.08)
}

func TestEstimatesAgreeWithTheFormulas(t *testing.T) {
	const n, delta = 3, 0.9
	for _, g := range []link.Link{link.Linear(), link.Square(), link.ReLU()} {
		p := synth.New(synth.Spec{Rows: 4000, Cols: n, Link: g, Seed: 6})
		gradients, name := gradientsOf(p), g.Traits().Name
		set := theory.AscentSet{Truth: p.Truth, Delta: delta}
		want := must(theory.Gaussian{Link: g, Dim: n}.Unstructured(delta, false))
		tau, complexity := must(set.Tau(gradients, 1)), must(set.Rademacher(gradients, 1))
		agrees(t, name+" tau", tau, want.Tau)
		agrees(t, name+" varsigma", must(set.Varsigma(gradients, 1)), want.Varsigma)
		often := must(set.SmallBall(gradients, want.Tau/2, 1))
		if !tau.Searched || complexity.Searched || complexity.Value > want.Complexity || often.Value < want.SmallBall() {
			t.Errorf("%s: tau %+v, complexity %+v, small ball %+v, formulas %+v", name, tau, complexity, often, want)
		}
		if name == "linear" { // the gradients are standard normal
			agrees(t, "the complexity", complexity, monteCarlo(20, func(seed int) float64 { return must(set.Width(uint64(seed))).Value }).Value)
			agrees(t, "the small ball", often, distuv.UnitNormal.Survival(want.Tau/2))
		}
	}
}

func TestComplexTauLeavesOutThePhase(t *testing.T) {
	const delta = 0.95
	p := synth.New(synth.Spec{Rows: 6000, Cols: 2, Link: link.Square(), Complex: true, Seed: 7})
	set := theory.AscentSet{Truth: p.Truth, Delta: delta}
	if tau := must(set.Tau(gradientsOf(p), 1)); tau.Value > 0.01 {
		t.Errorf("with the direction i x, tau is %v", tau)
	}
	// Orthogonal to i x, 2 Re(conj(a x) a h) is a difference of exponentials.
	set.Complex = true
	agrees(t, "tau", must(set.Tau(gradientsOf(p), 1)), math.Pow(1-math.Sqrt(1-delta*delta)/delta, 2)/2)
}

func TestBadSetsAreInputErrors(t *testing.T) {
	x, gradients := []float64{1, 2}, mat.NewDense(1, 2, []float64{1, 1})
	good := theory.AscentSet{Truth: x, Delta: 0.9}
	errOf := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no truth":        errOf(theory.AscentSet{Delta: 1}.Width(1)),
		"no delta":        errOf(theory.AscentSet{Truth: x}.Width(1)),
		"short direction": errOf(good.Contains([]float64{1})),
		"short anchor":    errOf(theory.AscentSet{Truth: x, Anchor: []float64{1}, Complex: true}.ConeTest(t.Context(), gradients)),
		"no anchor":       errOf(good.ConeTest(t.Context(), gradients)),
		"odd complex":     errOf(theory.AscentSet{Truth: x[:1], Delta: 1, Complex: true}.Width(1)),
		"negative weight": errOf(theory.AscentSet{Truth: x, Delta: 1, Regularizer: reg.L1(-1)}.Width(1)),
		"no gradients":    errOf(good.Tau(nil, 1)),
		"wide gradients":  errOf(good.Varsigma(mat.NewDense(1, 3, nil), 1)),
		"NaN gradient":    errOf(good.Rademacher(mat.NewDense(1, 2, []float64{0, math.NaN()}), 1)),
		"no level":        errOf(good.SmallBall(gradients, 0, 1)),
		"long point":      errOf(theory.Gradients(synth.New(synth.Spec{Rows: 2, Cols: 1, Link: link.Abs()}).Operator(), link.Abs(), x)),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
