package linalg_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestFactorNamesDependentColumnsAndInvertsTheRest(t *testing.T) {
	const n = 6
	p := synth.New(synth.Spec{Rows: 30, Cols: n, Link: link.Linear(), Spread: 1e4})
	gram := func() *mat.Dense {
		var h mat.Dense
		a := mat.NewDense(p.Rows, n, p.A)
		h.Mul(a.T(), a)
		return &h
	}
	var inverse mat.Dense
	if err := inverse.Inverse(gram()); err != nil {
		t.Fatal(err)
	}
	for i, got := range linalg.NewFactor(gram().RawMatrix().Data, n, nil, 1).InverseDiagonal() {
		if want := inverse.At(i, i); !(math.Abs(got/want-1) < 1e-8) {
			t.Errorf("entry %d of the inverse's diagonal is %g, want %g", i, got, want)
		}
	}
	for row := range slices.Chunk(p.A, n) {
		row[4] = 100*row[1] - row[3]
	}
	if f := linalg.NewFactor(gram().RawMatrix().Data, n, nil, 1); f.Rank() != n-1 || !slices.Equal(f.NullSpace().Involved(), []int{1, 3, 4}) {
		t.Errorf("rank %d, dependent columns %v", f.Rank(), f.NullSpace().Involved())
	}
}
