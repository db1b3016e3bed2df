package design

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

func TestCoarseRoundsOnlyWhatFloat32CanHold(t *testing.T) {
	shape := matrix.Shape{Rows: smallestRounded / 8 / 64, Cols: 64}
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

func TestRoundedPassesMatchExactOnesInAnyUnits(t *testing.T) {
	for _, shape := range []matrix.Shape{{Cols: 102}, {Cols: 101}, {Cols: 51, Complex: true}} {
		shape.Rows = smallestRounded/8/shape.RealCols() + 3
		entries := make([]float64, shape.Rows*shape.RealCols())
		for i := range entries {
			entries[i] = float64(uint32(i)*uint32(i)*2654435761)/3e9 - 0.7
		}
		d := New(&matrix.Dense[float64]{Shape: shape, Data: entries}, Config{Threads: 2})
		for _, unit := range []float64{1, 1e-90, 1e90} {
			x, got, want := make([]float64, d.Len()), make([]float64, d.Len()), make([]float64, d.Len())
			floats.ScaleTo(x, unit, entries[:len(x)])
			// The weights start at 0, and then grow far past the headroom.
			weigh := func(lo, _ int, z, _ []float64) {
				for i := range z {
					z[i] *= math.Pow(float64((lo+i/d.Width())/100), 8)
				}
			}
			d.Pass(want, nil, x, weigh)
			d.Coarse().Pass(got, nil, x, weigh)
			if e := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(e < 1e-6) || e == 0 {
				t.Errorf("%+v in units of %g: the relative difference is %g", shape, unit, e)
			}
			d.Rough().Pass(got, nil, x, weigh)
			if e := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(e < 4e-4) || (e > 1e-6) != kernel.Vectorised() {
				t.Errorf("%+v in units of %g: the relative difference in 16 bits is %g", shape, unit, e)
			}
		}
	}
}
