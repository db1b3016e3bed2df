package lifting_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/lifting"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/internal/testkit/conformance"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func termsOf(units int, names ...string) (terms []link.Link) {
	known := map[string]link.Link{
		"max": link.Max(units), "abs": link.Abs(), "square": link.Square(),
		"network": must(link.Network(link.ReLU(), slices.Repeat([]float64{1}, units))),
	}
	for _, name := range names {
		terms = append(terms, known[name])
	}
	return terms
}

func TestLiftedLinksConform(t *testing.T) {
	for _, names := range [][]string{{"max", "abs"}, {"network", "square", "max"}} {
		conformance.Link(t, must(lifting.New(termsOf(2, names...), 2)).Fastest(), 2*len(names))
	}
}

func TestSolveAgreesWithClarabel(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/clarabel.jsonl")))) {
		var c struct {
			Terms                   []string
			Units                   int
			Design, Y, Anchor       []float64
			Weight, Budget, Optimum float64
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		rows, cols := len(c.Y), len(c.Design)/len(c.Y)
		lift := must(anchored.Lift(termsOf(c.Units, c.Terms...), cols, c.Units))
		s := must(anchored.Solve(t.Context(), anchored.Problem{
			Design: linop.Dense(mat.NewDense(rows, cols, c.Design)), Link: lift.Link(),
			Observed: mat.NewVecDense(rows, c.Y), Regularizers: []reg.Regularizer{lift.Nuclear(c.Weight)},
		}, anchored.SolveOptions{Anchor: anchored.GivenAnchor(c.Anchor), Budget: c.Budget}))
		if s.Status != anchored.Optimal || !(math.Abs(s.Objective/c.Optimum-1) < 1e-5) {
			t.Errorf("%v: %s at %.9g, but Clarabel's optimum is %.9g", c.Terms, s.Status, s.Objective, c.Optimum)
		}
	}
}

func TestFactorUndoesTheLifting(t *testing.T) {
	g := must(lifting.New(termsOf(2, "max", "square", "abs"), 2))
	for _, x := range [][]float64{{0.1, -0.7, 0.5, 0.5}, {-0.1, 0.7, -0.5, -0.5}} {
		var z []float64
		for _, c := range x {
			z = append(z, 3*c, -2*c, 0) // an even term may take either sign
		}
		got, weights, remainder := g.Factor(z)
		if !floats.EqualApprox(got, x, 1e-12) || !floats.EqualApprox(weights, []float64{3, 4, 0}, 1e-12) || remainder > 1e-12 {
			t.Errorf("got %v with the weights %v and a remainder of %g; want %v with 3, 4, 0", got, weights, remainder, x)
		}
	}
	if _, _, remainder := g.Factor([]float64{4, 0, 0, 0, 3, 0}); math.Abs(remainder-0.6) > 1e-9 {
		t.Errorf("singular values of 4 and 3 leave a remainder of %g, want 0.6", remainder)
	}
}

func TestSolveAndFitRecoverUnitsAndWeights(t *testing.T) {
	const cols, units = 6, 2
	terms, weights := termsOf(units, "max", "abs"), []float64{1, 0.4}
	p := synth.New(synth.Spec{Rows: 200, Cols: cols, Link: must(link.Sum(terms, weights)), Norm: math.Sqrt(1.0 / units)})
	lift := must(anchored.Lift(terms, cols, units))
	stated := anchored.Problem{Design: p.Operator(), Link: lift.Link(), Observed: mat.NewVecDense(p.Rows, p.Y), Regularizers: []reg.Regularizer{lift.Nuclear(0.5)}}
	estimate := must(anchored.Fit(t.Context(), stated, anchored.FitOptions{}))
	if estimate.Verdict != anchored.Exact {
		t.Errorf("%s: %s", estimate.Verdict, estimate.Reason)
	}
	for name, z := range map[string]anchored.Point{"fit": estimate.X, "solve": must(anchored.Solve(t.Context(), stated, anchored.SolveOptions{})).X} {
		f := must(lift.Factor(z))
		if distance := p.Error(f.X.RawMatrix().Data); !(distance < 1e-5) || !floats.EqualApprox(f.Weights, weights, 1e-5) {
			t.Errorf("%s: X is off by %g, and the weights are %v", name, distance, f.Weights)
		}
	}
}

func TestBadLiftingsAreRefused(t *testing.T) {
	lift := func(columns, units int, terms ...link.Link) error {
		_, err := anchored.Lift(terms, columns, units)
		return err
	}
	_, noPoint := must(anchored.Lift(termsOf(2, "max"), 3, 2)).Factor(anchored.Point{})
	for want, err := range map[string]error{
		"needs a term":     lift(3, 2),
		"has 0 columns":    lift(0, 1, link.Abs()),
		"term 2 of the":    lift(3, 1, link.Abs(), nil),
		"homogeneous":      lift(3, 1, link.Softplus()),
		"must take 1 x 2":  lift(3, 2, link.Max(3)),
		"unknown is 3 x 2": noPoint,
	} {
		if !errors.Is(err, anchored.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}
