package hinge_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/link"
)

// The conformance suite tests the hinge of one row, against bisection.
func TestRangesMatchSingleRows(t *testing.T) {
	const rows = 50
	rng := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		g     link.Link
		width int
	}{{link.ReLU(), 1}, {link.Logistic(), 1}, {link.Square(), 1}, {link.Abs(), 2}, {link.Max(3), 3}} {
		h, w := hinge.New(c.g, c.width), c.width
		y, steps, v := make([]float64, rows), make([]float64, rows), make([]float64, rows*w)
		for i := range v {
			y[i/w], steps[i/w], v[i] = rng.ExpFloat64(), rng.ExpFloat64(), 2*rng.NormFloat64()
		}
		y[7] = math.Inf(1)
		all := hinge.NewRows(h, y)
		for _, scale := range []float64{0.3, math.Inf(1)} {
			got, want, excess := make([]float64, len(v)), make([]float64, len(v)), 0.0
			for m := range rows {
				h.Prox(want[m*w:(m+1)*w], v[m*w:(m+1)*w], y[m], scale*steps[m])
				excess += max(c.g.Value(want[m*w:(m+1)*w])-y[m], 0)
			}
			if all.ProxRange(0, got, v, scale, steps); !floats.EqualApprox(got, want, 1e-12) {
				t.Errorf("%s at scale %g: got %v, want %v", c.g.Traits().Name, scale, got, want)
			}
			if sum := all.ExcessAfterProx(0, got, v, scale, steps, slices.Repeat([]float64{1}, rows)); scale < 1 && math.Abs(sum-excess) > 1e-9 {
				t.Errorf("%s: the excess is %g, want %g", c.g.Traits().Name, sum, excess)
			}
		}
	}
}

func TestRootFindsTheLeastZeroFromAnyStart(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(float64) float64
		root float64
	}{
		"line":          {func(s float64) float64 { return 3 - s }, 3},
		"slow tail":     {func(s float64) float64 { return 1/(1+s) - 1e-6 }, 1e6 - 1},
		"level stretch": {func(s float64) float64 { return max(2-s, 0) }, 2},
		"at the origin": {func(s float64) float64 { return -1 - s }, 0},
	} {
		for _, start := range []float64{1e-12, 1, 1e12} {
			calls, r := 0, hinge.Root{High: math.Inf(1), AtLow: math.NaN(), Tolerance: 1e-10}
			r.Find(start, func(s float64) float64 { calls++; return c.f(s) })
			if math.Abs(r.Best-c.root) > 1e-8*c.root || calls > 120 {
				t.Errorf("%s from %g: %g after %d calls, want %g", name, start, r.Best, calls, c.root)
			}
		}
	}
}
