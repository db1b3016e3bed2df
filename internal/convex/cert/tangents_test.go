package cert_test

import (
	"math"
	"testing"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
)

// interval maximises x subject to (x^2 - y)+ <= budget, and has one cut.
func interval(t *testing.T, y, budget, x, at, weight float64) *cert.Tangents {
	t.Helper()
	e := &oracle.Equations{Dim: 1, Y: []float64{y}, Index: []int{0}, Rows: 1, Func: func(slope []float64, _ int, x []float64) (float64, error) {
		slope[0] = 2 * x[0]
		return x[0] * x[0], nil
	}}
	proof := oracle.Proof{X: []float64{x}, Cuts: []oracle.Cut{{At: []float64{at}, Weight: weight}}}
	tangents, err := cert.NewTangents(&oracle.Program{Equations: e, Anchor: []float64{1}, Budget: budget}, proof, 1e-6)
	if err != nil {
		t.Fatal(err)
	}
	return tangents
}

func TestAnOraclesSpoiledAnswersAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		y, budget, x, at, weight float64
		optimal                  bool
	}{
		"right":                  {4, 0, 2, 2, 0.25, true},
		"right, with a budget":   {1, 3, 2, 2, 0.25, true},
		"short":                  {4, 0, 1.999, 2, 0.25, false},
		"short, with its cut":    {4, 0, 1, 1, 0.5, false},
		"over the budget":        {4, 0, 2.5, 1, 0.5, false},
		"above the optimum":      {0, 0, 5e-4, 1e-3, 500, false},
		"a weight nearly right":  {4, 0, 2, 2, 0.25 + 1e-10, false},
		"negative weight":        {4, 0, -2, -2, -0.25, false},
		"the budget unspent":     {1, 3, 1, 1, 0.5, false},
		"no proof":               {4, 0, 2, 2, 0, false},
		"weight that is not one": {4, 0, 2, 2, math.NaN(), false},
	} {
		tangents := interval(t, c.y, c.budget, c.x, c.at, c.weight)
		if r := tangents.Optimal(tangents.Certificate); (r.Status == problem.Optimal) != c.optimal {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestOnlyAnInfeasibleOracleIsProvedSo(t *testing.T) {
	for budget, want := range map[float64]problem.Status{0.9: problem.Infeasible, 1.1: ""} {
		tangents := interval(t, -1, budget, 0, 0, 1)
		if got, _ := tangents.LeastExcess().Infeasible(tangents.Certificate, tangents.Program()); got != want {
			t.Errorf("a budget of %g, where 1 is needed: %q", budget, got)
		}
	}
}
