package oracle

import (
	"math"
	"testing"

	"github.com/anchored/anchored/internal/model/problem"
)

// interval maximises x subject to (x^2 - y)+ <= budget.
func interval(t *testing.T, y, budget float64) *Program {
	e := &Equations{Dim: 1, Y: []float64{y}, Index: []int{0}, Rows: 1, Func: func(slope []float64, _ int, x []float64) (float64, error) {
		slope[0] = 2 * x[0]
		return x[0] * x[0], nil
	}}
	if err := e.Survey(); err != nil {
		t.Fatal(err)
	}
	return &Program{Equations: e, Anchor: []float64{1}, Budget: budget}
}

func oneCut(at, weight, mu float64) Proof {
	return Proof{Cuts: []Cut{{At: []float64{at}, Weight: weight}}, Mu: mu}
}

func TestCheckRefusesSpoiledAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		y, budget, x float64
		proof        Proof
		optimal      bool
	}{
		"right":                  {4, 0, 2, oneCut(2, 0.25, 0), true},
		"right, with a budget":   {1, 3, 2, oneCut(2, 0.25, 0.25), true},
		"short":                  {4, 0, 1.999, oneCut(2, 0.25, 0), false},
		"short, with its cut":    {4, 0, 1, oneCut(1, 0.5, 0), false},
		"over the budget":        {4, 0, 2.5, oneCut(1, 0.5, 0), false},
		"above the optimum":      {0, 0, 5e-4, oneCut(1e-3, 500, 0), false},
		"wrong weight":           {4, 0, 2, oneCut(2, 0.24, 0), false},
		"negative weight":        {4, 0, -2, oneCut(-2, -0.25, 0), false},
		"weight above mu":        {1, 3, 1, oneCut(1, 0.5, 0), false},
		"no proof":               {4, 0, 2, Proof{}, false},
		"weight that is not one": {4, 0, 2, oneCut(2, math.NaN(), 0), false},
	} {
		r, err := Check(interval(t, c.y, c.budget), []float64{c.x}, c.proof, 1e-6)
		if err != nil || (r.Status == problem.Optimal) != c.optimal {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestOnlyAnInfeasibleProgramIsProvedSo(t *testing.T) {
	for budget, want := range map[float64]problem.Status{0.9: problem.Infeasible, 1.1: ""} {
		if r, err := CheckInfeasible(interval(t, -1, budget), []float64{0}, oneCut(0, 1, 0), 1e-6); err != nil || r.Status != want {
			t.Errorf("a budget of %g, where 1 is needed: %q, %v", budget, r.Status, err)
		}
	}
}

func TestSurveyFindsTheScale(t *testing.T) {
	for _, length := range []float64{1e-20, 1, 1e20} {
		if got := interval(t, length*length, 0).Length; got < length/2 || got > 2*length {
			t.Errorf("the likely length is %g, want about %g", got, length)
		}
	}
}
