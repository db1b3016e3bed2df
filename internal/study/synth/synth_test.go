package synth_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// sumOfSquares has only the methods that synth calls.
type sumOfSquares struct {
	link.Link
	units int
}

func (l sumOfSquares) Traits() link.Traits     { return link.Traits{Units: l.units} }
func (sumOfSquares) Value(z []float64) float64 { return floats.Dot(z, z) }

func near(t *testing.T, name string, got, want, tol float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tol) {
		t.Errorf("%s = %g, want %g within %g", name, got, want, tol)
	}
}

func TestComplexRowsAreNotConjugated(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 1, Cols: 2, Complex: true, Link: sumOfSquares{}})
	a, x := p.A, p.Truth
	z := complex(a[0], a[1])*complex(x[0], x[1]) + complex(a[2], a[3])*complex(x[2], x[3])
	near(t, "y", p.Y[0], cmplx.Abs(z*z), 1e-14)
}

func TestDesignHasTheStatedMoments(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 20000, Cols: 2, Link: sumOfSquares{}, Correlation: 0.8, Mean: 3, Spread: 100})
	a := mat.NewDense(p.Rows, p.Cols, p.A)
	first, second := mat.Col(nil, 0, a), mat.Col(nil, 1, a)
	near(t, "correlation", stat.Correlation(first, second, nil), 0.8, 0.02)
	near(t, "mean", stat.Mean(first, nil), 0.3, 0.005)
	near(t, "spread", stat.StdDev(second, nil)/stat.StdDev(first, nil), 100, 3)
}

func TestNoiseHasTheStatedVariance(t *testing.T) {
	clean := slices.Repeat([]float64{0.3}, 50000)
	for kind, variance := range map[synth.NoiseKind]float64{
		synth.Gaussian: 0.01, synth.Laplace: 0.02, synth.Uniform: 0.01 / 3, synth.Poisson: 0.03, synth.Binomial: 0.21,
	} {
		mean, got := stat.MeanVariance(synth.Noise{Kind: kind, Level: 0.1}.Apply(clean, 1), nil)
		near(t, string(kind)+" mean", mean, 0.3, 0.01)
		near(t, string(kind)+" variance", got, variance, 0.05*variance)
	}
}

func TestStructureOfTheTruth(t *testing.T) {
	sparse := synth.New(synth.Spec{Rows: 40, Cols: 30, Link: sumOfSquares{}, Sparsity: 4, Outliers: 0.25})
	if n := floats.Count(func(v float64) bool { return v != 0 }, sparse.Truth); n != 4 {
		t.Errorf("%d entries are not zero, want 4", n)
	}
	for m := range sparse.Y {
		if changed := sparse.Y[m] != sparse.Clean[m]; changed != slices.Contains(sparse.Spoiled, m) {
			t.Errorf("row %d: changed is %v, but the outliers are %v", m, changed, sparse.Spoiled)
		}
	}
	near(t, "outliers", float64(len(sparse.Spoiled)), 10, 0)

	var svd mat.SVD
	lowRank := synth.New(synth.Spec{Rows: 1, Cols: 30, Link: sumOfSquares{}, Rank: 2, ShapeRows: 5})
	svd.Factorize(mat.NewDense(5, 6, lowRank.Truth), mat.SVDNone)
	near(t, "rank", float64(svd.Rank(1e-12)), 2, 0)
}

func TestAnchorHasTheStatedCorrelation(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 1, Cols: 9, Complex: true, Link: sumOfSquares{}})
	a := p.Anchor(0.6)
	near(t, "length", floats.Norm(a, 2), 1, 1e-14)
	near(t, "correlation", floats.Dot(a, p.Truth), 0.6, 1e-14)
	near(t, "distance at the best phase", p.Error(a), math.Sqrt(2-2*0.6), 1e-14)
}

func TestErrorsIgnoreSymmetries(t *testing.T) {
	near(t, "phase", synth.PhaseError([]float64{0, 1, -2, 0}, []float64{1, 0, 0, 2}), 0, 1e-15)
	near(t, "sign", synth.SignError([]float64{-3, -5}, []float64{3, 4}), 0.2, 1e-15)
	truth, swapped := []float64{1, 2, 3, 4, 5, 6}, []float64{-3, 1, 2, -6, 4, 5}
	near(t, "order and signs", synth.UnitError(swapped, truth, 3, true), 0, 0)
	if got := synth.UnitError(swapped, truth, 3, false); got < 0.5 {
		t.Errorf("a flipped unit is only %g away when signs count", got)
	}
}
