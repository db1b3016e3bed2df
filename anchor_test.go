package anchored_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func anchorUsed(t *testing.T, truth *synth.Problem, recipe anchored.Anchor) []float64 {
	t.Helper()
	return solved(t, stated(truth), anchored.SolveOptions{Options: anchored.Options{MaxIter: 1}, Anchor: recipe}, anchored.IterationLimit).Anchor.Flat()
}

func alignment(a, b []float64) float64 {
	return floats.Dot(a, b) / (floats.Norm(a, 2) * floats.Norm(b, 2))
}

func TestGradientAnchorIsMinusTheGradientOfTheRisk(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 90, Cols: 7, Link: link.Exp()})
	for _, reference := range [][]float64{nil, truth.Anchor(0.5)} {
		x, want := append(reference, make([]float64, 7)...)[:7], make([]float64, 7)
		for m, f := range truth.Evaluate(x) {
			floats.AddScaled(want, (truth.Y[m]-f)*f, truth.A[7*m:7*m+7])
		}
		if c := alignment(anchorUsed(t, truth, anchored.GradientAnchor(nil, reference)), want); c < 1-1e-12 {
			t.Errorf("from %v the cosine is %.15g", reference, c)
		}
	}
}

// For squares at 0, minus the Hessian is a multiple of the sum of y a a^T.
func TestHessianAnchorIsTheTopEigenvector(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 300, Cols: 30, Link: link.Square()})
	sum := mat.NewSymDense(30, nil)
	for m, y := range truth.Y {
		sum.SymRankOne(sum, y, mat.NewVecDense(30, truth.A[30*m:30*m+30]))
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(sum, true)
	eigen.VectorsTo(&vectors)
	if c := alignment(anchorUsed(t, truth, anchored.HessianAnchor(nil, nil)), mat.Col(nil, 29, &vectors)); math.Abs(c) < 1-1e-10 {
		t.Errorf("the cosine is %.15g", c)
	}
}

func TestAutoAnchorBeatsTheHessianRecipe(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 400, Cols: 100, Link: link.Square()})
	auto := math.Abs(alignment(anchorUsed(t, truth, anchored.Anchor{}), truth.Truth))
	printed := math.Abs(alignment(anchorUsed(t, truth, anchored.HessianAnchor(nil, nil)), truth.Truth))
	if auto < printed+0.2 {
		t.Errorf("the automatic anchor's cosine is %.3f, and the paper's %.3f", auto, printed)
	}
}
