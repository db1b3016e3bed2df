package theory_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/theory"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func gradientsOf(p *synth.Problem) *mat.Dense {
	return must(theory.Gradients(p.Operator(), p.Link, p.Truth))
}

func product(a mat.Matrix, x []float64) *mat.VecDense {
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(len(x), x))
	return &y
}

// l1Slope is the derivative of the l1 norm at x along h.
func l1Slope(x, h []float64) float64 {
	sum := 0.0
	for i := range x {
		if x[i] == 0 {
			sum += math.Abs(h[i])
		} else {
			sum += math.Copysign(1, x[i]) * h[i]
		}
	}
	return sum
}

func normals(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

// monteCarlo returns the mean of f over 0, ..., n - 1.
func monteCarlo(n int, f func(i int) float64) theory.Estimate {
	sample := make([]float64, n)
	for i := range sample {
		sample[i] = f(i)
	}
	mean, deviation := stat.MeanStdDev(sample, nil)
	return theory.Estimate{Value: mean, StdErr: deviation / math.Sqrt(float64(n))}
}

// agrees allows four standard errors, which must be small enough to expose a wrong factor.
func agrees(t *testing.T, what string, got theory.Estimate, want float64) {
	t.Helper()
	if !(math.Abs(got.Value-want) <= 4*got.StdErr+1e-9) || got.StdErr > 0.08*math.Abs(want)+1e-9 {
		t.Errorf("%s: sampled %.5g +- %.2g, formula %.5g", what, got.Value, got.StdErr, want)
	}
}

func near(t *testing.T, what string, got, want, tol float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tol*math.Abs(want)+1e-14) {
		t.Errorf("%s is %.10g, want %.10g", what, got, want)
	}
}
