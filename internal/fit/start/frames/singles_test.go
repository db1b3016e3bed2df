package frames_test

import (
	"math"
	"testing"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
)

// These frames are large enough for the sweeps to begin in single precision.
func TestLargeMasksReachTheTolerance(t *testing.T) {
	size := optics.Size{Rows: 67, Cols: 80}
	for name, c := range map[string]struct {
		tol, brightness float64
		real, flawed    bool
		mostPasses      int
	}{
		"plain":                      {tol: 1e-6, brightness: 1, mostPasses: 13},
		"beyond single precision":    {tol: 1e-12, brightness: 1, mostPasses: 22},
		"far below its range":        {tol: 1e-6, brightness: 1e-45, mostPasses: 13},
		"far above its range":        {tol: 1e-6, brightness: 1e45, mostPasses: 13},
		"non-negative":               {tol: 1e-6, brightness: 1, real: true, mostPasses: 13},
		"with dead and clipped rows": {tol: 1e-6, brightness: 1, flawed: true, mostPasses: 20},
	} {
		s, truth := coded(size, 6), kernel.Reals(scene.Object(size))
		kernel.Scale(truth, c.brightness)
		for i := 0; c.real && i < len(truth); i += 2 {
			truth[i], truth[i+1] = math.Hypot(truth[i], truth[i+1]), 0
		}
		y := s.Intensities(truth)
		p := problemOf(s, y)
		if p.NonNeg = c.real; c.flawed {
			p.Missing, p.Saturated = make([]bool, len(y)), make([]bool, len(y))
			for m, full := 0, kernel.MaxAbs(y)/4; m < len(y); m++ {
				if p.Missing[m] = m%17 == 0; p.Missing[m] {
					y[m] = math.NaN()
				} else if p.Saturated[m] = y[m] > full; p.Saturated[m] {
					y[m] = full
				}
			}
		}
		e := must(anchored.Fit(t.Context(), p, anchored.FitOptions{Options: anchored.Options{Tol: c.tol}}))
		if d := distance(e.X, truth); e.Verdict != anchored.Exact || !(d < c.tol) || e.Passes > c.mostPasses {
			t.Errorf("%s: %s with error %.1e after %d passes", name, e.Verdict, d, e.Passes)
		}
	}
}
