package link

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// The curve beneath each link finds the same things by searching.
func TestPowerClosedFormsMatchTheirSearches(t *testing.T) {
	for _, transformer := range []Transformer{Inverse(), Sqrt()} {
		g, _, err := transformer.Transform([]float64{1})
		if err != nil {
			t.Fatal(err)
		}
		var twin curve
		switch closed := g.(type) {
		case reciprocal:
			twin = closed.curve
		case negatedRoot:
			twin = closed.curve
		}
		rng := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			v, step := []float64{3 * rng.NormFloat64()}, math.Exp(3*rng.NormFloat64())
			got, want := []float64{0}, []float64{0}
			g.Prox(got, v, step)
			if twin.Prox(want, v, step); !scalar.EqualWithinRel(got[0], want[0], 1e-9) {
				t.Fatalf("%s: the prox at %v with step %g is %v, want %v", twin.name, v, step, got, want)
			}
			value, slope := twin.at(want[0])
			if got, want := g.Conjugate([]float64{slope}), slope*want[0]-value; !scalar.EqualWithinRel(got, want, 1e-7) {
				t.Fatalf("%s: the conjugate at %g is %g, want %g", twin.name, slope, got, want)
			}
			edge, _ := g.(interface {
				LowestAt(float64) (float64, float64)
			}).LowestAt(value)
			if !scalar.EqualWithinRel(edge, want[0], 1e-7) {
				t.Fatalf("%s: the level %g lies at %g, want %g", twin.name, value, edge, want[0])
			}
		}
	}
}
