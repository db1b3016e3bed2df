package anchored_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

func TestBadInputIsNamed(t *testing.T) {
	type call struct {
		anchored.Problem
		anchored.SolveOptions
	}
	for want, spoil := range map[string]func(*call){
		"needs a design":      func(c *call) { c.Design = nil },
		"design is empty":     func(c *call) { c.Design = linop.Dense(&mat.Dense{}) },
		"no observations":     func(c *call) { c.Observed = &mat.Dense{} },
		"2 rows of obs":       func(c *call) { c.Observed = mat.NewVecDense(2, nil) },
		"call SolveColumns":   func(c *call) { c.Observed = mat.NewDense(3, 2, nil) },
		"row 2, column 1":     func(c *call) { c.Observed = mat.NewVecDense(3, []float64{1, math.NaN(), 1}) },
		"below 1e-100":        func(c *call) { c.Observed = mat.NewVecDense(3, []float64{1e-200, 0, 1e-180}) },
		"row 3, column 2":     func(c *call) { c.Design = linop.Dense(mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, math.Inf(1)})) },
		"only a real design":  func(c *call) { c.Design, c.Link = linop.ComplexDense(mat.NewCDense(3, 2, nil)), link.ReLU() },
		"anchor is zero":      func(c *call) { c.Anchor = anchored.GivenAnchor([]float64{0, 0}) },
		"holds 3 reals":       func(c *call) { c.Anchor = anchored.GivenAnchor([]float64{1, 1, 1}) },
		"0 anchors":           func(c *call) { c.Anchor = anchored.GivenAnchor() },
		"real 2 of the anch":  func(c *call) { c.Anchor = anchored.GivenAnchor([]float64{1, math.NaN()}) },
		"gradient anchor is":  func(c *call) { c.Anchor = anchored.GradientAnchor(nil, nil) },
		"no curvature":        func(c *call) { c.Link, c.Anchor = link.Linear(), anchored.HessianAnchor(nil, nil) },
		"budget is -1":        func(c *call) { c.Budget = -1 },
		"budget is NaN":       func(c *call) { c.Budget = math.NaN() },
		"one of them":         func(c *call) { c.Budget, c.Noise = 1, anchored.PoissonNoise() },
		"gaussian noise is -": func(c *call) { c.Noise = anchored.GaussianNoise(-1) },
		"tolerance is 2":      func(c *call) { c.Tol = 2 },
		"is nil":              func(c *call) { c.Regularizers = []reg.Regularizer{nil} },
		"weight":              func(c *call) { c.Regularizers = []reg.Regularizer{reg.L1(-1)} },
		"support is empty":    func(c *call) { c.Support = []bool{false, false} },
		"nothing to fit":      func(c *call) { c.Missing = []bool{true, true, true} },
	} {
		c := call{Problem: anchored.Problem{
			Design: linop.Dense(mat.NewDense(3, 2, []float64{1, 0, 0, 1, 1, 1})), Link: link.Square(), Observed: mat.NewVecDense(3, []float64{1, 4, 9}),
		}}
		spoil(&c)
		if _, err := anchored.Solve(context.Background(), c.Problem, c.SolveOptions); !errors.Is(err, anchored.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want bad input that says %q, got %v", want, err)
		}
	}
}

// The own types hide all but the methods that a user has to write.
type (
	ownOperator    struct{ linop.Operator }
	ownLink        struct{ link.Link }
	ownRegularizer struct{ reg.Regularizer }
	brokenLink     struct{ link.Link }
)

func (brokenLink) Value([]float64) float64 { panic("out of order") }

func TestOwnPartsGiveTheBuiltInAnswer(t *testing.T) {
	for _, g := range []link.Link{link.Square(), link.ReLU(), link.Exp()} {
		truth := synth.New(synth.Spec{Rows: 80, Cols: 8, Link: g, Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.05}})
		p, o := stated(truth), anchored.SolveOptions{Noise: anchored.GaussianNoise(0.05)}
		p.Regularizers = []reg.Regularizer{reg.L1(0.05)}
		want := solved(t, p, o, anchored.Optimal)
		p.Design, p.Link, p.Regularizers[0] = ownOperator{p.Design}, ownLink{g}, ownRegularizer{reg.L1(0.05)}
		o.Anchor = anchored.GivenAnchor(want.Anchor.Flat())
		if got := solved(t, p, o, anchored.Optimal); math.Abs(got.Objective/want.Objective-1) > 2e-6 {
			t.Errorf("%s: the objective is %.9g, want %.9g", g.Traits().Name, got.Objective, want.Objective)
		}
	}
}

func TestAPanicInAnOwnPartIsAnError(t *testing.T) {
	p := stated(synth.New(synth.Spec{Rows: 4000, Cols: 50, Link: link.Square()}))
	p.Link = brokenLink{p.Link}
	if _, err := anchored.Solve(context.Background(), p, anchored.SolveOptions{}); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("the error is %v", err)
	}
}

func TestMissingAndSaturatedRowsBoundNothing(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 200, Cols: 10, Link: link.Square()})
	p := stated(truth)
	p.Missing, p.Saturated = make([]bool, 200), make([]bool, 200)
	for m, y := range truth.Y {
		if p.Missing[m] = m%10 == 0; p.Missing[m] {
			truth.Y[m] = math.NaN()
		} else if p.Saturated[m] = y > 3; p.Saturated[m] {
			truth.Y[m] = 3
		}
	}
	if e := truth.Error(solved(t, p, anchored.SolveOptions{}, anchored.Optimal).X.Flat()); e > 1e-6 {
		t.Errorf("the error is %.2g", e)
	}
}
