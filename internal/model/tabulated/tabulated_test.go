package tabulated

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMatchesTheFunctionInFewCalls(t *testing.T) {
	for name, at := range map[string]func(z float64) (float64, float64){
		"exp":    func(z float64) (float64, float64) { return math.Exp(z), math.Exp(z) },
		"square": func(z float64) (float64, float64) { return z * z, 2 * z },
		"corner": func(z float64) (float64, float64) { return math.Abs(z - 0.3), math.Copysign(1, z-0.3) },
		"rounds": func(z float64) (float64, float64) { return math.Log(1 + math.Exp(z)), 1 / (1 + math.Exp(-z)) },
		"domain": func(z float64) (float64, float64) { return -math.Log(z), -1 / z },
	} {
		calls := 0
		f := New(func(values, slopes, z []float64) {
			calls++
			for i := range z {
				values[i], slopes[i] = at(z[i])
			}
		})
		random := rand.New(rand.NewPCG(1, 2))
		for range 20000 {
			z := random.NormFloat64() * math.Exp(random.NormFloat64())
			value, slope := f.At(z)
			wantValue, wantSlope := at(z)
			if !near(value, wantValue) || !near(slope, wantSlope) {
				t.Fatalf("%s at %v is %v with the slope %v, want %v and %v", name, z, value, slope, wantValue, wantSlope)
			}
		}
		if calls > 200 {
			t.Errorf("%s took %d calls", name, calls)
		}
	}
}

func near(got, want float64) bool {
	return math.Abs(got-want) <= 1e-12*math.Abs(want)+1e-14 || (math.IsNaN(got) && math.IsNaN(want))
}

func TestOverflowStaysInfinite(t *testing.T) {
	f := New(func(values, slopes, z []float64) {
		for i := range z {
			values[i], slopes[i] = math.Exp(z[i]), math.Exp(z[i])
		}
	})
	for z, want := range map[float64]float64{0: 1, 600: math.Exp(600), 800: math.Inf(1), 1e150: math.Inf(1), -1e150: 0, math.Inf(1): math.Inf(1)} {
		if got, _ := f.At(z); got != want && !near(got, want) {
			t.Errorf("exp(%v) is %v", z, got)
		}
	}
}
