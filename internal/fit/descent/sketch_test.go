package descent

import (
	"testing"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestSketchReachesNewtonsAnswerInFewPasses(t *testing.T) {
	const rows, cols, mostPasses = 6000, 70, 26
	for kind, spec := range map[loss.Kind]synth.Spec{
		loss.Gaussian: {Link: link.Linear(), Noise: someNoise, Correlation: 0.99},
		loss.Poisson:  {Link: link.Exp(), Noise: synth.Noise{Kind: synth.Poisson}, Correlation: 0.9, Spread: 1e3},
		loss.Binomial: {Link: link.Logistic(), Noise: synth.Noise{Kind: synth.Binomial}, Correlation: 0.9},
	} {
		spec.Rows, spec.Cols = rows, cols
		p := synth.New(spec)
		// The first column is a level so rare that a sample misses it.
		for m := range rows {
			if p.A[m*cols] = 0; m%500 == 7 {
				p.A[m*cols] = 1
			}
		}
		m, got, want := modelOf(t, p, kind), make([]float64, cols), make([]float64, cols)
		out := Minimize(m, got, Options{})
		passes := m.A.Passes()
		Newton(m, want, Options{Tol: 1e-6})
		// A step of a thousandth of a standard error gains about this much.
		negligible := 1e-6 * out.Loss / rows
		if excess := out.Loss - m.Value(want); !out.Converged || !(excess < negligible) || passes > mostPasses {
			t.Errorf("%v: %d passes leave the loss %.2g too high: %+v", kind, passes, excess, out)
		}
	}
}
