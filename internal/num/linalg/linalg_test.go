package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/kernel"
)

func random(seed, rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

func view(a *mat.Dense) Matrix {
	rows, cols := a.Dims()
	return ByRows(a.RawMatrix().Data, rows, cols)
}

func positiveDefinite(n int) *mat.SymDense {
	var a mat.SymDense
	a.SymOuterK(1/float64(n), random(n, n, n+20))
	return &a
}

func times(a mat.Matrix) Map {
	return func(dst, x []float64) { mat.NewVecDense(len(dst), dst).MulVec(a, mat.NewVecDense(len(x), x)) }
}

func TestGemm(t *testing.T) {
	for _, size := range [][3]int{{1, 1, 1}, {3, 50, 7}, {40, 9, 30}, {101, 205, 260}, {1540, 3, 700}, {17, 1540, 3}} {
		m, n, k := size[0], size[1], size[2]
		a, b, want := random(1, m, k), random(2, k, n), &mat.Dense{}
		want.Mul(a, b)
		want.Sub(random(3, m, n), want)
		for _, left := range []Matrix{view(a), view(mat.DenseCopyOf(a.T())).T()} {
			for _, right := range []Matrix{view(b), view(mat.DenseCopyOf(b.T())).T()} {
				got := random(3, m, n)
				Gemm(view(got), -1, left, right, 2)
				if !mat.EqualApprox(got, want, 1e-11) {
					t.Fatalf("wrong product at %v, with strides %d and %d", size, left.ColStride, right.ColStride)
				}
			}
		}
	}
}

func TestSyrkAndOuterSum(t *testing.T) {
	for _, n := range []int{1, 10, 25, 203} {
		a, want := random(1, 300, n), &mat.SymDense{}
		want.SymOuterK(4, a.T())
		bySyrk, byRows := make([]float64, n*n), make([]float64, n*n)
		Syrk(ByRows(bySyrk, n, n), 4, view(a).T(), 2)
		sum := NewOuterSum(byRows, n, 2)
		for r := range 300 {
			sum.Add(a.RawRowView(r), kernel.Times(2))
		}
		sum.Close()
		for _, got := range [][]float64{bySyrk, byRows} {
			Symmetrize(got, n)
			if !mat.EqualApprox(mat.NewDense(n, n, got), want, 1e-11) {
				t.Fatalf("wrong Gram matrix at n = %d", n)
			}
		}
	}
}

func TestCholesky(t *testing.T) {
	for _, n := range []int{1, 2, 12, 13, 48, 49, 131, 410} {
		a := positiveDefinite(n)
		l := mat.DenseCopyOf(a).RawMatrix().Data
		for i := range l {
			if i%n > i/n {
				l[i] = math.NaN() // the upper triangle must not matter
			}
		}
		spoiled := slices.Clone(l)
		if !Cholesky(l, n, 2) {
			t.Fatalf("n = %d: refused a positive definite matrix", n)
		}
		x, b := random(5, 1, n).RawRowView(0), make([]float64, n)
		times(a)(b, x)
		if CholeskySolve(l, n, b); !floats.EqualApprox(b, x, 1e-9) {
			t.Errorf("n = %d: the solution is off by %g", n, floats.Distance(b, x, 2))
		}
		if spoiled[n*n-1] = 0; Cholesky(spoiled, n, 2) {
			t.Errorf("n = %d: factored an indefinite matrix", n)
		}
	}
}

func TestCG(t *testing.T) {
	const n = 60
	a := positiveDefinite(n)
	want, b := random(5, 1, n).RawRowView(0), make([]float64, n)
	times(a)(b, want)
	var inverse mat.Dense
	if err := inverse.Inverse(a); err != nil {
		t.Fatal(err)
	}
	for most, precondition := range map[int]Map{2 * n: nil, 1: times(&inverse)} {
		x, cg := random(6, 1, n).RawRowView(0), CG{Apply: times(a), Precondition: precondition, Tol: 1e-11}
		if steps, ok := cg.Solve(x, b); !ok || steps > most || !floats.EqualApprox(x, want, 1e-7) {
			t.Errorf("%d steps (at most %d), converged %v, error %g", steps, most, ok, floats.Distance(x, want, 2))
		}
	}
}

func TestTopEigen(t *testing.T) {
	for _, n := range []int{1, 2, 5, 150} {
		a := positiveDefinite(n)
		a.SymRankOne(a, -1, random(9, n, 1).ColView(0)) // the largest in magnitude is negative
		var exact mat.EigenSym
		exact.Factorize(a, false)
		got := TopEigen(times(a), n, 3, EigenOptions{Tol: 1e-10})
		if !got.Converged || len(got.Values) != min(n, 3) {
			t.Fatalf("n = %d: converged %v with %d values", n, got.Converged, len(got.Values))
		}
		for i, v := range got.Vectors {
			residual, want := make([]float64, n), exact.RawValues()[n-1-i]
			times(a)(residual, v)
			floats.AddScaled(residual, -want, v)
			if math.Abs(got.Values[i]-want) > 1e-8 || floats.Norm(residual, 2) > 1e-7 || math.Abs(floats.Norm(v, 2)-1) > 1e-10 {
				t.Errorf("n = %d: pair %d has value %g, want %g; residual %g", n, i, got.Values[i], want, floats.Norm(residual, 2))
			}
		}
	}
}

func TestTopEigenOfDegenerateMaps(t *testing.T) {
	zero := TopEigen(func(dst, _ []float64) { clear(dst) }, 30, 2, EigenOptions{})
	if !zero.Converged || zero.Values[0] != 0 || math.Abs(floats.Dot(zero.Vectors[0], zero.Vectors[1])) > 1e-12 {
		t.Errorf("the zero map gave %+v", zero)
	}
	broken := TopEigen(func(dst, _ []float64) { dst[0] = math.NaN() }, 30, 2, EigenOptions{})
	if broken.Converged || !math.IsNaN(broken.Values[0]) {
		t.Errorf("a map to NaN gave %v, converged %v", broken.Values, broken.Converged)
	}
}

// Ranks with unlike numbers of cores repeat these steps, and must not drift apart.
func TestThreadsChangeNoBit(t *testing.T) {
	const n = 410
	a := view(random(1, n, n+20))
	factor := func(threads int) (lower []float64) {
		l := make([]float64, n*n)
		Syrk(ByRows(l, n, n), 1, a, threads)
		Gemm(ByRows(l, n, n), 1, a, a.T(), threads)
		if !Cholesky(l, n, threads) {
			t.Fatal("refused a positive definite matrix")
		}
		for i := range n {
			lower = append(lower, l[i*n:][:i+1]...)
		}
		return lower
	}
	if want := factor(1); !slices.Equal(factor(2), want) || !slices.Equal(factor(5), want) {
		t.Error("the factor depends on the number of threads")
	}
}
