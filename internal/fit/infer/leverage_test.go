package infer

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/operator/matrix"
)

func TestWideRobustErrorsMatchTheFormulaInAnyUnits(t *testing.T) {
	const rows, n = 1500, 53
	for _, unit := range []float64{1, 1e-40} {
		rng := rand.New(rand.NewPCG(1, 2))
		a, rooted := mat.NewDense(rows, n, nil), mat.NewDense(rows, n, nil)
		weights, scores := make([]float64, rows), make([]float64, rows)
		for i := range rows {
			weights[i], scores[i] = math.Exp(rng.NormFloat64()), rng.NormFloat64()
			shared := rng.NormFloat64()
			for j := range n {
				a.Set(i, j, unit*(shared+rng.NormFloat64()))
				rooted.Set(i, j, math.Sqrt(weights[i])*a.At(i, j))
			}
		}
		var bread, influence mat.Dense
		bread.Mul(rooted.T(), rooted)
		if err := influence.Solve(&bread, a.T()); err != nil {
			t.Fatal(err)
		}
		want := make([]float64, n)
		for i := range rows {
			leverage := weights[i] * mat.Dot(a.RowView(i), influence.ColView(i))
			for j := range want {
				want[j] += math.Pow(influence.At(j, i)*scores[i]/(1-leverage), 2)
			}
		}
		d := design.New(&matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: n}, Data: a.RawMatrix().Data}, design.Config{Threads: 2})
		for j, got := range (Sample{Basis: NewBasis(Jacobian{A: d}, weights), Scores: scores, Rows: rows}).Robust().StdErr {
			if off := math.Abs(got/math.Sqrt(want[j]) - 1); !(off < 3e-7) {
				t.Errorf("in units of %g, error %d is off by %.1g", unit, j, off)
			}
		}
	}
}
