package cert_test

import (
	"math"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// plane returns a program in two unknowns, with the anchor (0.6, 0.8).
func plane(t *testing.T, g link.Link, rows, y []float64, budget float64, priors ...reg.Regularizer) *problem.Reduced {
	t.Helper()
	op, err := linop.FromRows(len(y), 2, rows)
	if err != nil {
		t.Fatal(err)
	}
	e := &problem.Equations{A: design.New(op, design.Config{Threads: 1}), Link: g, Y: y, Terms: problem.Terms(priors, false)}
	return problem.Reduce(&problem.Program{Equations: e, Anchor: []float64{0.6, 0.8}, Budget: budget})
}

var axesAndDiagonal = []float64{1, 0, 0, 1, 1, 1}

// Each proof is worked out by hand.
func TestOptimalAcceptsProofsAndRejectsSpoiledOnes(t *testing.T) {
	for name, c := range map[string]struct {
		p       *problem.Reduced
		proof   cert.Certificate
		optimum float64
	}{
		"box": {
			plane(t, link.Square(), axesAndDiagonal, []float64{1, 4, 100}, 0),
			cert.Certificate{X: []float64{1, 2}, Weights: []float64{0.3, 0.2, 0}, Slopes: []float64{2, 4, 0}}, 2.2,
		},
		"budget": {
			plane(t, link.Linear(), axesAndDiagonal, []float64{1, 2, 100}, 1),
			cert.Certificate{X: []float64{1, 5}, Weights: []float64{0.6, 0.8, 0}, Slopes: []float64{1, 1, 1}}, 4.6,
		},
		"l1": {
			plane(t, link.Square(), axesAndDiagonal, []float64{1, 4, 100}, 0, reg.L1(0.7)),
			cert.Certificate{X: []float64{0, 2}, Weights: []float64{0, 0.025, 0}, Slopes: []float64{0, 4, 0}, Terms: [][]float64{{0.6, 0.7}}}, 0.2,
		},
	} {
		checker := cert.New(c.p, 1e-6)
		if r := checker.Optimal(&c.proof); r.Status != problem.Optimal || math.Abs(r.Objective-c.optimum)+math.Abs(r.Bound-c.optimum) > 1e-9 {
			t.Errorf("%s: the true proof gets %+v", name, r)
		}
		for fault, spoil := range map[string]func(*cert.Certificate){
			"a point just inside":      func(s *cert.Certificate) { s.X[1] *= 1 - 1e-5 },
			"a point just outside":     func(s *cert.Certificate) { s.X[1] *= 1 + 1e-5 },
			"a slide along the anchor": func(s *cert.Certificate) { s.X[0], s.X[1] = s.X[0]+8e-3, s.X[1]-6e-3 },
			"a light weight":           func(s *cert.Certificate) { s.Weights[1] *= 1 - 1e-3 },
			"a wrong slope":            func(s *cert.Certificate) { s.Slopes[1] *= 1.001 },
			"a weight on a slack row":  func(s *cert.Certificate) { s.Weights[2] = 1e-4 },
			"two signs turned":         func(s *cert.Certificate) { s.Weights[1], s.Slopes[1] = -s.Weights[1], -s.Slopes[1] },
			"no multipliers":           func(s *cert.Certificate) { clear(s.Weights) },
			"NaN in the point":         func(s *cert.Certificate) { s.X[0] = math.NaN() },
			"NaN in a weight":          func(s *cert.Certificate) { s.Weights[0] = math.NaN() },
		} {
			spoiled := cert.Certificate{X: slices.Clone(c.proof.X), Weights: slices.Clone(c.proof.Weights), Slopes: slices.Clone(c.proof.Slopes), Terms: c.proof.Terms}
			if spoil(&spoiled); checker.Optimal(&spoiled).Status != "" {
				t.Errorf("%s: %s is accepted", name, fault)
			}
		}
	}
}

func TestUnboundedRejectsSpoiledRays(t *testing.T) {
	// Only x[0] is limited: to at most 1 in one program, and on both sides in the other.
	halfPlane := cert.New(plane(t, link.ReLU(), []float64{1, 0, 2, 0}, []float64{1, 2}, 0), 1e-6)
	strip := cert.New(plane(t, link.Square(), []float64{1, 0, 2, 0}, []float64{1, 4}, 0), 1e-6)
	taxed := cert.New(plane(t, link.ReLU(), []float64{1, 0, 2, 0}, []float64{1, 2}, 0, reg.L1(0.9)), 1e-6)
	origin := []float64{0, 0}
	for name, c := range map[string]struct {
		checker    *cert.Checker
		point, ray []float64
		want       bool
	}{
		"along the edge":           {halfPlane, origin, []float64{0, 1}, true},
		"away from the edge":       {halfPlane, origin, []float64{-1, 1}, true},
		"along the strip":          {strip, origin, []float64{0, 1}, true},
		"barely across the edge":   {halfPlane, origin, []float64{1e-12, 1}, false},
		"barely across the strip":  {strip, origin, []float64{-1e-12, 1}, false},
		"losing":                   {halfPlane, origin, []float64{0, -1}, false},
		"level":                    {halfPlane, origin, []float64{-0.8, 0.6}, false},
		"dearer than its gain":     {taxed, origin, []float64{0, 1}, false},
		"from an infeasible point": {halfPlane, []float64{1.1, 0}, []float64{0, 1}, false},
		"zero":                     {halfPlane, origin, []float64{0, 0}, false},
		"NaN":                      {halfPlane, origin, []float64{math.NaN(), 1}, false},
	} {
		if _, got := c.checker.Unbounded(c.point, c.ray); got != c.want {
			t.Errorf("a ray %s: accepted is %v", name, got)
		}
	}
}

func TestInfeasibleRejectsSpoiledConflicts(t *testing.T) {
	// x[0] <= -1 and x[0] >= 2 cost 3 at the least, which is a mean of 1.
	for name, c := range map[string]struct {
		weights []float64
		budget  float64
		want    bool
	}{
		"true":                   {[]float64{1, 1, 0}, 0, true},
		"with a budget too low":  {[]float64{1, 1, 0}, 0.999, true},
		"with enough budget":     {[]float64{1, 1, 0}, 1.001, false},
		"that does not cancel":   {[]float64{1, 1 - 1e-12, 0}, 0, false},
		"with a negative weight": {[]float64{1, 1, -1e-12}, 0, false},
		"empty":                  {[]float64{0, 0, 0}, 0, false},
	} {
		p := plane(t, link.Linear(), []float64{1, 0, -1, 0, 0, 1}, []float64{-1, -2, 5}, c.budget)
		got, _ := cert.New(p.LeastExcess(p.Share), 1e-6).Infeasible(&cert.Certificate{X: []float64{0, 0}, Weights: c.weights, Slopes: []float64{1, 1, 1}}, p)
		if (got == problem.Infeasible) != c.want {
			t.Errorf("a conflict %s gives %q", name, got)
		}
	}
}

func TestUnmetRowWeighsTheShortfallAgainstTheBudget(t *testing.T) {
	for name, c := range map[string]struct {
		g         link.Link
		y, budget float64
		want      bool
	}{
		"a negative square":       {link.Square(), -3, 0.99, true},
		"one that is paid for":    {link.Square(), -3, 1.01, false},
		"a zero square":           {link.Square(), 0, 0, false},
		"a zero exponential":      {link.Exp(), 0, 0, true},
		"the same, with a budget": {link.Exp(), 0, 0.1, false},
	} {
		_, row, got := cert.New(plane(t, c.g, axesAndDiagonal, []float64{1, c.y, 1}, c.budget), 1e-6).UnmetRow()
		if got != c.want || (got && row != 1) {
			t.Errorf("%s: found is %v, in row %d", name, got, row)
		}
	}
}
