package design

import (
	"testing"

	"github.com/anchored/anchored/internal/matrix"
)

func TestCoarseRoundsOnlyWhatFloat32CanHold(t *testing.T) {
	shape := matrix.Shape{Rows: smallestCoarse / 8 / 64, Cols: 64}
	entries, x, z := make([]float64, shape.Rows*shape.Cols), make([]float64, shape.Cols), make([]float64, shape.Rows)
	x[shape.Cols-1] = 1
	for entry, want := range map[float64]float64{0.1: float64(float32(0.1)), 1e-60: 1e-60, 1e60: 1e60} {
		entries[len(entries)-1] = entry
		d := New(&matrix.Dense[float64]{Shape: shape, Data: entries}, Config{})
		if d.Coarse().Apply(z, x); z[len(z)-1] != want || d.Passes() != 1 {
			t.Errorf("%g became %g, in %d passes", entry, z[len(z)-1], d.Passes())
		}
	}
}
