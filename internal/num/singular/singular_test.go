package singular

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/halt"
)

func forEachShape(t *testing.T, check func(s *SVD, draw func() []float64)) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 1}, {1, 4}, {4, 1}, {3, 3}, {2, 7}, {5, 3}, {12, 2}} {
		for _, isComplex := range []bool{false, true} {
			s := New(Shape{size[0], size[1], isComplex})
			check(s, func() []float64 {
				x := make([]float64, s.Len())
				for i := range x {
					x[i] = rng.NormFloat64()
				}
				return x
			})
		}
	}
}

// realForm writes X as [Re -Im; Im Re], another layout than the package's own.
func realForm(shape Shape, x []float64) *mat.Dense {
	if !shape.Complex {
		return mat.NewDense(shape.Rows, shape.Cols, x)
	}
	t := mat.NewDense(2*shape.Rows, 2*shape.Cols, nil)
	for k := range len(x) / 2 {
		i, j := k/shape.Cols, k%shape.Cols
		t.Set(i, j, x[2*k])
		t.Set(i+shape.Rows, j+shape.Cols, x[2*k])
		t.Set(i+shape.Rows, j, x[2*k+1])
		t.Set(i, j+shape.Cols, -x[2*k+1])
	}
	return t
}

func TestShrinkAgreesWithAFullDecomposition(t *testing.T) {
	forEachShape(t, func(s *SVD, draw func() []float64) {
		for _, cut := range []float64{0, 1e-9, 0.9, 2, 100} {
			x, got := draw(), draw()
			s.Factor(x)
			s.Shrink(got, cut)

			var full mat.SVD
			var u, v, want mat.Dense
			full.Factorize(realForm(s.Shape, x), mat.SVDThin)
			full.UTo(&u)
			full.VTo(&v)
			values := full.Values(nil)
			for i := range values {
				values[i] = max(0, values[i]-cut)
			}
			want.Product(&u, mat.NewDiagDense(len(values), values), v.T())
			if !mat.EqualApprox(realForm(s.Shape, got), &want, 1e-12) {
				t.Errorf("%v, cut %g: got %v", s.Shape, cut, got)
			}
		}
	})
}

// slope differentiates f at x along h.
func slope(f func(dst, x []float64), x, h []float64) []float64 {
	const step = 1e-6
	ahead, behind, at := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	f(ahead, floats.AddScaledTo(at, x, step, h))
	f(behind, floats.AddScaledTo(at, x, -step, h))
	floats.Sub(ahead, behind)
	floats.Scale(0.5/step, ahead)
	return ahead
}

func TestClipDerivativeAgreesWithDifferences(t *testing.T) {
	forEachShape(t, func(s *SVD, draw func() []float64) {
		for _, cut := range []float64{0.05, 1.7, 100} {
			x, h, n := draw(), draw(), s.Len()
			want := slope(func(dst, x []float64) {
				s.Factor(x)
				s.Shrink(dst, cut)
				floats.SubTo(dst, x, dst)
			}, x, h)
			lower, got := make([]float64, n*n), make([]float64, n)
			s.Factor(x)
			s.AddClipDerivative(lower, cut, 3, nil)
			for i := range n {
				for j := range n {
					got[i] += lower[max(i, j)*n+min(i, j)] * h[j] / 3
				}
			}
			if !floats.EqualApprox(got, want, 1e-6) {
				t.Errorf("%v, cut %g: got %v, want %v", s.Shape, cut, got, want)
			}
		}
	})
}

func TestNaNSpreadsWithoutAPanic(t *testing.T) {
	s, got := New(Shape{Rows: 2, Cols: 2}), make([]float64, 4)
	s.Factor([]float64{1, math.Inf(1), 0, 1})
	if s.Shrink(got, 1); !floats.HasNaN(got) {
		t.Errorf("got %v", got)
	}
}

// The matrix is large enough to be rotated in strips. It has the singular values 3, 2 and 0.
func TestALargeMatrixOfKnownValues(t *testing.T) {
	const n = 520
	wave := func(k, i int) float64 { return math.Sqrt(2.0/n) * math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/n) }
	s, x, want := New(Shape{Rows: n, Cols: n}), make([]float64, n*n), make([]float64, n*n)
	for i := range x {
		want[i] = 3 * wave(1, i/n) * wave(5, i%n)
		x[i] = want[i] + 2*wave(2, i/n)*wave(7, i%n)
	}
	s.Measure(x)
	if got := []float64{s.Value(0), s.Value(1), s.Value(2)}; !floats.EqualApprox(got, []float64{3, 2, 0}, 1e-12) {
		t.Errorf("the values begin with %v", got)
	}
	s.Stop = func() bool { return true }
	if halt.Try(func() { s.Factor(x) }) {
		t.Error("the stop was ignored")
	}
	s.Stop = nil
	s.Factor(x)
	if s.Truncate(x, 1); !floats.EqualApprox(x, want, 1e-12) {
		t.Errorf("the nearest matrix of rank 1 is off by %g", floats.Distance(x, want, 2))
	}
}

func TestValuesAtExtremeScales(t *testing.T) {
	s := New(Shape{Rows: 2, Cols: 2})
	for _, scale := range []float64{0, 1e-310, 1e-200, 1e300} {
		s.Factor([]float64{3 * scale, 0, 4 * scale, 5 * scale})
		if math.Abs(s.Value(0)-math.Sqrt(45)*scale) > 1e-12*scale || math.IsNaN(s.Value(1)) {
			t.Errorf("at the scale %g the values are %v", scale, s.values)
		}
	}
}

func TestLeadingValuesTruncateAsAllOfThemDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, shape := range []Shape{{210, 230, false}, {100, 110, true}, {110, 100, true}} {
		for rank, noise := range map[int]float64{3: 0, 2: 0.2} {
			s := New(shape)
			x, want, got := make([]float64, s.Len()), make([]float64, s.Len()), make([]float64, s.Len())
			for i := range x {
				x[i] = rng.NormFloat64()
			}
			s.Factor(x)
			s.Truncate(want, 2)
			floats.AddScaledTo(x, want, noise, x)
			s.Factor(x)
			s.Truncate(want, rank)
			s.FactorLeading(x, rank)
			if s.Truncate(got, rank); !floats.EqualApprox(got, want, 1e-9) || s.Value(s.Count()-1) != 0 {
				t.Errorf("%v, noise %g: the truncations are %g apart", shape, noise, floats.Distance(got, want, 2))
			}
		}
	}
}
