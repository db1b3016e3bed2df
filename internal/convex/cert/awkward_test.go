package cert_test

import (
	"math"
	"testing"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// The box -1 <= x <= (1, 2) under the anchor (3, 4) is restated with x = S x', and
// with its rows scaled. Each fault is stated in the plain coordinates.
func TestSpoiledAnswersAreRefusedInAwkwardCoordinates(t *testing.T) {
	for name, c := range map[string]struct {
		shift, scale float64
		rows         [4]float64
	}{
		"plain":                {0, 1, [4]float64{1, 1, 1, 1}},
		"a timestamp":          {0x1p30, 1, [4]float64{1, 1, 1, 1}},
		"nearly equal columns": {1, 0x1p-30, [4]float64{1, 1, 1, 1}},
		"a tiny column":        {0, 0x1p-60, [4]float64{1, 1, 1, 1}},
		"a huge row":           {0, 1, [4]float64{0x1p40, 1, 1, 1}},
		"a tiny row":           {0, 1, [4]float64{1, 0x1p-50, 1, 1}},
		"all at once":          {0x1p20, 0x1p-5, [4]float64{0x1p-20, 0x1p15, 1, 0x1p30}},
	} {
		var rows, y []float64
		for m, plain := range [][3]float64{{1, 0, 1}, {0, 1, 2}, {-1, 0, 1}, {0, -1, 1}} {
			rows = append(rows, c.rows[m]*plain[0], c.rows[m]*(c.shift*plain[0]+c.scale*plain[1]))
			y = append(y, c.rows[m]*plain[2])
		}
		op, err := linop.FromRows(4, 2, rows)
		if err != nil {
			t.Fatal(err)
		}
		e := &problem.Equations{A: design.New(op, design.Config{Threads: 1}), Link: link.Linear(), Y: y}
		p := problem.Reduce(&problem.Program{Equations: e, Anchor: []float64{3, 3*c.shift + 4*c.scale}}).Rescalings()[0]
		if b := p.FindBasis(true); b != nil {
			p = p.Restate(b)
		}
		for fault, s := range map[string]struct {
			x       [2]float64
			weights [4]float64
		}{
			"":                          {[2]float64{1, 2}, [4]float64{3, 4}},
			"a point just inside":       {[2]float64{1, 2 - 0x1p-14}, [4]float64{3, 4}},
			"a slide across one edge":   {[2]float64{1 + 4*0x1p-14, 2 - 3*0x1p-14}, [4]float64{3, 4}},
			"a slide across the other":  {[2]float64{1 - 4*0x1p-14, 2 + 3*0x1p-14}, [4]float64{3, 4}},
			"one direction unexplained": {[2]float64{1, 0}, [4]float64{3, 0}},
			"the other unexplained":     {[2]float64{0, 2}, [4]float64{0, 4}},
			"a weight nearly right":     {[2]float64{1, 2}, [4]float64{3, 4 - 1e-10}},
			"weights that cancel":       {[2]float64{1, 1}, [4]float64{3 + 1e12, 4, 1e12}},
			"a negative weight":         {[2]float64{1, -1}, [4]float64{3, 0, 0, -4}},
		} {
			proof := &cert.Certificate{X: []float64{s.x[0] - c.shift*s.x[1]/c.scale, s.x[1] / c.scale}, Slopes: []float64{1, 1, 1, 1}}
			for m, weight := range s.weights {
				proof.Weights = append(proof.Weights, weight/c.rows[m])
			}
			r := cert.New(p, 1e-6).Optimal(proof)
			if (r.Status == problem.Optimal) != (fault == "") || r.Bound < 11-1e-9 || fault == "" && math.Abs(r.Bound-11) > 1e-6 {
				t.Errorf("%s, with the fault %q: %+v", name, fault, r)
			}
		}
	}
}

// A link's conjugate forgives a slope of -1e-9, which a large weight would make a negative multiplier.
func TestASlopeOfTheWrongSignProvesNothing(t *testing.T) {
	p := plane(t, link.ReLU(), []float64{1, 0, 0, -1}, []float64{1, 0}, 0)
	proof := &cert.Certificate{X: []float64{1, 0}, Weights: []float64{0.6, 1.6e9}, Slopes: []float64{1, -5e-10}}
	if r := cert.New(p, 1e-6).Optimal(proof); r.Status != "" || !math.IsInf(r.Bound, 1) {
		t.Errorf("an unbounded program gets %+v", r)
	}
}
