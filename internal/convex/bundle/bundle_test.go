package bundle_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

func solve(t *testing.T, p anchored.Problem, o anchored.SolveOptions) *anchored.Solution {
	t.Helper()
	o.Threads = 1
	s, err := anchored.Solve(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func byOracle(p *synth.Problem) anchored.Problem {
	return anchored.Problem{Oracle: &anchored.Oracle{Dim: len(p.Truth), At: p.At}, Observed: mat.NewVecDense(p.Rows, p.Y)}
}

// box is a user's regulariser: it keeps each entry within a bound.
type box float64

func (b box) Value(x []float64) float64 {
	if floats.Norm(x, math.Inf(1)) > float64(b) {
		return math.Inf(1)
	}
	return 0
}

func (b box) Prox(dst, v []float64, _ float64) {
	for i, c := range v {
		dst[i] = min(max(c, -float64(b)), float64(b))
	}
}

func TestAnOracleGivesTheOptimumThatItsDesignDoes(t *testing.T) {
	priors := map[string][]reg.Regularizer{
		"none": nil, "l1": {reg.L1(0.1)}, "group": {reg.GroupL1(0.2, 3, 2)}, "nuclear": {reg.Nuclear(0.2, 3, 2)},
		"tv": {reg.TV(0.05, 3, 2)}, "box": {box(0.4)}, "two": {reg.L1(0.05), reg.Nuclear(0.1, 3, 2)},
	}
	for _, g := range []link.Link{link.Square(), link.Abs(), link.ReLU(), link.Exp(), link.Max(2)} {
		for name, prior := range priors {
			for _, noise := range []float64{0, 0.1} {
				p := synth.New(synth.Spec{Rows: 40, Cols: 6 / max(1, g.Traits().Units), Link: g, Noise: synth.Noise{Kind: synth.Gaussian, Level: noise}})
				stated := byOracle(p)
				stated.Regularizers, stated.NonNeg = prior, name == "l1" && g == link.Square()
				o := anchored.SolveOptions{Anchor: anchored.GivenAnchor(p.Anchor(0.7)), Budget: noise}
				got := solve(t, stated, o)
				stated.Oracle, stated.Design, stated.Link = nil, p.Operator(), g
				want := solve(t, stated, o)
				if got.Status != want.Status || math.Abs(got.Objective/want.Objective-1) > 1e-5 || (got.Status == anchored.Optimal && got.Passes > 300) {
					t.Errorf("%s, %s, noise %g: %s at %.8g in %d passes, want %s at %.8g", g.Traits().Name, name, noise, got.Status, got.Objective, got.Passes, want.Status, want.Objective)
				}
			}
		}
	}
}

func TestUnitsOfTheUnknownCostFewPasses(t *testing.T) {
	for _, spec := range []synth.Spec{{Link: link.Square()}, {Link: link.ReLU(), NonNeg: true, Sparsity: 5}, {Link: link.Exp(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}}} {
		spec.Rows, spec.Cols, spec.Spread = 100, 8, 1e6
		p := synth.New(spec)
		stated := byOracle(p)
		stated.NonNeg = spec.NonNeg
		s := solve(t, stated, anchored.SolveOptions{Budget: 0.4 * spec.Noise.Level})
		if distance := p.Error(s.X.Flat()); s.Status != anchored.Optimal || s.Passes > 300 || !(distance < 1e-5+2*spec.Noise.Level) {
			t.Errorf("%s: %s in %d passes, with an error of %g", spec.Link.Traits().Name, s.Status, s.Passes, distance)
		}
	}
}

func TestAnEllipseByHand(t *testing.T) {
	ellipse := &anchored.Oracle{Dim: 2, At: func(slope []float64, _ int, x []float64) (float64, error) {
		slope[0], slope[1] = 2*x[0]/25, 2*x[1]/100
		return x[0]*x[0]/25 + x[1]*x[1]/100, nil
	}}
	s := solve(t, anchored.Problem{Oracle: ellipse, Observed: mat.NewVecDense(1, []float64{1})}, anchored.SolveOptions{Anchor: anchored.GivenAnchor([]float64{0.6, 0.8})})
	if want := math.Hypot(3, 8); s.Status != anchored.Optimal || math.Abs(s.Objective/want-1) > 1e-6 || s.Bound < want*(1-1e-12) {
		t.Errorf("%s at %.9g below %.9g, want %.9g", s.Status, s.Objective, s.Bound, want)
	}
}

func TestAConflictNamesItsEquations(t *testing.T) {
	// |x| <= 1 and |x - 5| <= 1 miss each other by 3, and |x - 2| <= 9 is idle.
	centres := []float64{0, 2, 5}
	distance := &anchored.Oracle{Dim: 1, At: func(slope []float64, m int, x []float64) (float64, error) {
		slope[0] = math.Copysign(1, x[0]-centres[m])
		return math.Abs(x[0] - centres[m]), nil
	}}
	s := solve(t, anchored.Problem{Oracle: distance, Observed: mat.NewVecDense(3, []float64{1, 9, 1})}, anchored.SolveOptions{Budget: 0.5})
	if s.Status != anchored.Infeasible || math.Abs(s.Excess-1) > 1e-6 || !floats.EqualApprox(s.Conflict, []float64{1.0 / 3, 0, 1.0 / 3}, 1e-6) {
		t.Errorf("%s with an excess of %g and the conflict %v, want infeasible with 1", s.Status, s.Excess, s.Conflict)
	}
}

func TestWhatIsNotProvedIsNotOptimal(t *testing.T) {
	few := synth.New(synth.Spec{Rows: 3, Cols: 6, Link: link.Abs()})
	o := anchored.SolveOptions{Anchor: anchored.GivenAnchor(few.Anchor(0.7))}
	if s := solve(t, byOracle(few), o); s.Status != anchored.Stalled || !strings.Contains(s.Advice, "unbounded") {
		t.Errorf("an unbounded program is %s: %s", s.Status, s.Advice)
	}
	o.MaxIter = 2
	if s := solve(t, byOracle(synth.New(synth.Spec{Rows: 40, Cols: 6, Link: link.Square()})), o); s.Status != anchored.IterationLimit {
		t.Errorf("two iterations end as %s", s.Status)
	}
}
