package theory_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/theory"
)

// TestSpikeAgreesWithDifferencesOfTheRisk uses the link's values alone.
func TestSpikeAgreesWithDifferencesOfTheRisk(t *testing.T) {
	const rows, n, norm, step = 100000, 2, 1.0, 1e-4
	for _, g := range []link.Link{link.Linear(), link.Square(), link.Softplus(), link.Exp()} {
		p := synth.New(synth.Spec{Rows: rows, Cols: n, Link: g, Norm: norm, Seed: 5})
		spike, name := must(theory.Gaussian{Link: g, Dim: n, Norm: norm}.Spike()), g.Traits().Name
		// differences returns minus the slope and the curvature of one row's loss along u.
		differences := func(m int, u []float64) (float64, float64) {
			loss := func(s float64) float64 {
				miss := g.Value([]float64{s * floats.Dot(p.A[m*n:][:n], u)}) - p.Y[m]
				return miss * miss / 2
			}
			return (loss(-step) - loss(step)) / (2 * step), (2*loss(0) - loss(step) - loss(-step)) / (step * step)
		}
		along, across := p.Anchor(1), p.Anchor(0)
		agrees(t, name+" gradient", monteCarlo(rows, func(m int) float64 { s, _ := differences(m, along); return s }), spike.Gradient*norm)
		agrees(t, name+" top", monteCarlo(rows, func(m int) float64 { _, c := differences(m, along); return c }), spike.Floor+spike.Gap)
		agrees(t, name+" floor", monteCarlo(rows, func(m int) float64 { _, c := differences(m, across); return c }), spike.Floor)
	}
}

func TestGradientAnchorMeetsItsGuarantee(t *testing.T) {
	const n = 20
	spike := must(theory.Gaussian{Link: link.ReLU(), Dim: n}.Spike())
	if math.Abs(spike.Gradient-0.5) > 1e-12 || !math.IsNaN(spike.Gap) {
		t.Fatalf("ReLU has %+v", spike)
	}
	for seed := range uint64(20) {
		p := synth.New(synth.Spec{Rows: 10 * n, Cols: n, Link: link.ReLU(), Seed: seed})
		gradient := product(mat.NewDense(p.Rows, n, p.A).T(), p.Y).RawVector().Data
		floats.Scale(1/(spike.Gradient*float64(p.Rows)), gradient)
		promised := theory.GradientDelta(floats.Distance(gradient, p.Truth, 2))
		if got := floats.Dot(gradient, p.Truth) / floats.Norm(gradient, 2); got < promised || promised < 0.6 {
			t.Errorf("seed %d: correlation %v, promised %v", seed, got, promised)
		}
	}
}

func TestHessianAnchorMeetsItsGuarantee(t *testing.T) {
	const n = 8
	spike := must(theory.Gaussian{Link: link.Square(), Dim: n}.Spike())
	for seed := range uint64(10) {
		p := synth.New(synth.Spec{Rows: 400 * n, Cols: n, Link: link.Square(), Seed: seed})
		hessian, miss := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
		for m, y := range p.Y {
			hessian.SymRankOne(hessian, 2*y/float64(p.Rows), mat.NewVecDense(n, p.A[m*n:][:n]))
		}
		miss.SymRankOne(hessian, -spike.Gap, mat.NewVecDense(n, p.Truth))
		var eigen mat.EigenSym
		eigen.Factorize(miss, false)
		values := eigen.Values(nil)
		promised := theory.HessianDelta(max(values[n-1]-spike.Floor, spike.Floor-values[0]), spike.Gap)

		var vectors mat.Dense
		eigen.Factorize(hessian, true)
		eigen.VectorsTo(&vectors)
		if got := math.Abs(floats.Dot(mat.Col(nil, n-1, &vectors), p.Truth)); got < promised || promised < 0.6 {
			t.Errorf("seed %d: correlation %v, promised %v", seed, got, promised)
		}
	}
}
