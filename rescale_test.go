package anchored_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestRescaledDataGiveTheSameFit(t *testing.T) {
	for degree, g := range map[float64]link.Link{2: link.Square(), 1: link.Max(2), 0.5: link.Sqrt()} {
		var want []float64
		for _, scale := range [][2]float64{{1, 1}, {1e12, 1}, {1e-12, 1}, {1, 1e12}, {1, 1e-12}} {
			s := synth.New(synth.Spec{Rows: 120, Cols: 6, Link: g, Seed: 4})
			floats.Scale(scale[0], s.A)
			for m := range s.Y {
				s.Y[m] *= scale[1] * (1 + 0.02*math.Sin(float64(m*m)))
			}
			e := fitOf(t.Context(), t, stated(s), anchored.FitOptions{})
			x := slices.Clone(e.X.Flat())
			if floats.Scale(scale[0]/math.Pow(scale[1], 1/degree), x); want == nil {
				want = x
			}
			if e.Verdict != anchored.Plausible || !floats.EqualApprox(x, want, 1e-5) {
				t.Errorf("degree %v, scales %v: %s %v, want %v", degree, scale, e.Verdict, x, want)
			}
		}
	}
}

// The plain formula for these observations overflows.
func TestLogSumExpFitsLargeArguments(t *testing.T) {
	g, err := link.LogSumExp(2, 1)
	if err != nil {
		t.Fatal(err)
	}
	s := synth.New(synth.Spec{Rows: 120, Cols: 4, Link: g, Norm: 3000, Seed: 5})
	if e := fitOf(t.Context(), t, stated(s), anchored.FitOptions{}); floats.Max(s.Y) < 1000 || !(s.Error(e.X.Flat()) < 1e-6) {
		t.Errorf("observations up to %g give the error %g", floats.Max(s.Y), s.Error(e.X.Flat()))
	}
}
