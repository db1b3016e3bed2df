package design

import (
	"math"
	"testing"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

func TestRoughGramKeepsSixDigitsInAnyUnits(t *testing.T) {
	const rows, n = 1201, 77
	for _, c := range []struct {
		entry, weight float64
		rounded       bool
	}{{1, 1, true}, {1e4, 1e-8, true}, {1e-30, 1, false}, {1, 1e60, false}} {
		entries, weights := normals(1, rows*n), normals(2, rows)
		kernel.Scale(entries, c.entry)
		kernel.Scale(weights, c.weight)
		d := New(&matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: n}, Data: entries}, Config{Threads: 2})
		got, want, worst := make([]float64, n*n), make([]float64, n*n), 0.0
		d.RoughGram(got, weights)
		d.Gram(want, weights)
		for i := range n {
			for j := range i + 1 {
				worst = max(worst, math.Abs(got[i*n+j]-want[i*n+j])/want[i*n+i])
			}
		}
		if !(worst < 1e-6) || (worst > 0) != (c.rounded && kernel.PairsPay()) {
			t.Errorf("%+v: the largest relative difference is %g", c, worst)
		}
	}
}

func BenchmarkRoughGram(b *testing.B) {
	const rows, n = 20000, 300
	d, gram := New(&matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: n}, Data: normals(1, rows*n)}, Config{Threads: 1}), make([]float64, n*n)
	for name, sum := range map[string]func(_, _ []float64){"exact": d.Gram, "rough": d.RoughGram} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sum(gram, nil)
			}
		})
	}
}
