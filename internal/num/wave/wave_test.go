package wave

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// results runs every function on n pixels, and returns all that they wrote,
// with a guard cell after each slice.
func results(n int) (all []float32) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	reals := func() []float32 {
		v := make([]float32, n+1)
		for i := range v {
			v[i] = 0.1 + random.Float32()
		}
		return v
	}
	z, a, b, c, measured := make([]complex64, n+1), reals(), reals(), reals(), reals()
	for i := range z {
		z[i] = complex(random.Float32(), -random.Float32())
		measured[i] *= [...]float32{1, -2, float32(math.Copysign(0, -1))}[i%3]
	}
	AddSquares(a[:n], z)
	Weigh(z[:n], a)
	Combine(b[:n], 2, b, 0.5, a)
	Reciprocals(b[:n], 3, 0.5, 0.25)
	misfit := Gaps(c[:n], 0.7, a, b, measured)
	return slices.Concat(Parts(z), a, b, c, []float32{float32(misfit), float32(Dot(a[:n], b)), Max(a[:n])})
}

func TestAssemblyMatchesPlainGo(t *testing.T) {
	if !vectorised {
		t.Skip("this build has no assembly")
	}
	defer func() { vectorised = true }()
	for _, n := range []int{0, 1, 7, 8, 9, 31, 100, 5003} {
		vectorised = true
		got := results(n)
		vectorised = false
		for i, want := range results(n) {
			if !(math.Abs(float64(got[i]-want)) <= 1e-5*max(1, math.Abs(float64(want)))) {
				t.Fatalf("%d pixels: value %d is %v, and %v in plain Go", n, i, got[i], want)
			}
		}
	}
}

func TestGapsTakesSignedAmplitudesForBounds(t *testing.T) {
	pull := make([]float32, 4)
	misfit := Gaps(pull, 3, []float32{1, 1, 1, 1}, []float32{1, 1, 1, 1}, []float32{1, -1, -5, float32(math.Copysign(0, -1))})
	if want := []float32{-0.5, 0, 1.5, 0}; misfit != 10 || !slices.Equal(pull, want) {
		t.Errorf("got %v and %v, want %v and 10", pull, misfit, want)
	}
}
