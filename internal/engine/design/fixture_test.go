package design

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// fixture is an operator's entries, with the real matrix that they stand for in one block shape.
type fixture struct {
	matrix.Shape
	cfg     Config
	entries []float64
	real    *mat.Dense
}

func normals(seed uint64, n int) []float64 {
	rng, v := rand.New(rand.NewPCG(seed, 3)), make([]float64, n)
	for i := range v {
		v[i] = float64(float32(rng.NormFloat64()))
	}
	return v
}

// newFixture keeps one entry in every sparsity.
func newFixture(shape matrix.Shape, cfg Config, sparsity int) fixture {
	parts, vectors := shape.Parts(), shape.Parts()*cfg.Units
	f := fixture{shape, cfg, normals(1, shape.Rows*shape.RealCols()), mat.NewDense(shape.Rows*vectors, shape.Cols*vectors, nil)}
	for e := range shape.Rows * shape.Cols {
		entry := f.entries[e*parts:][:parts]
		if e%sparsity != 0 {
			clear(entry)
		}
		for k := 0; k < vectors; k += parts {
			i, j := e/shape.Cols*vectors+k, e%shape.Cols*vectors+k
			f.real.Set(i, j, entry[0])
			if shape.Complex {
				f.real.Set(i, j+1, -entry[1])
				f.real.Set(i+1, j, entry[1])
				f.real.Set(i+1, j+1, entry[0])
			}
		}
	}
	return f
}

// opaque hides everything but the methods of a user's operator.
type opaque struct{ linop.Operator }

// operators returns rows lo to hi in each kind of storage.
func (f fixture) operators(lo, hi int) map[string]linop.Operator {
	shape, n := matrix.Shape{Rows: hi - lo, Cols: f.Cols, Complex: f.Complex}, f.RealCols()
	entries := f.entries[lo*n : hi*n]
	single, starts := make([]float32, len(entries)), make([]int, shape.Rows+1)
	var columns []int
	var values []float64
	for i, v := range entries {
		single[i] = float32(v)
		if v != 0 && i%f.Parts() == 0 {
			columns, values = append(columns, i%n/f.Parts()), append(values, entries[i:i+f.Parts()]...)
		}
		starts[i/n+1] = len(columns)
	}
	dense := &matrix.Dense[float64]{Shape: shape, Data: entries}
	read := func(dst []float64, first int) error { copy(dst, entries[first*n:]); return nil }
	return map[string]linop.Operator{
		"dense":    dense,
		"float32":  &matrix.Dense[float32]{Shape: shape, Data: single},
		"sparse":   matrix.NewSparse(shape, starts, columns, values),
		"streamed": &matrix.Streamed[float64]{Shape: shape, Read: read, WindowRows: 7},
		"opaque":   opaque{dense},
	}
}

// onEachDesign runs a test on every kind of storage, in many block shapes.
func onEachDesign(t *testing.T, test func(*testing.T, fixture, *Design)) {
	for _, c := range []struct {
		rows, cols             int
		complex                bool
		units, group, sparsity int
	}{
		{61, 5, false, 1, 1, 1}, {9000, 3, false, 1, 1, 1}, {40, 260, false, 1, 1, 11}, {37, 13, true, 1, 1, 1},
		{30, 40, true, 1, 1, 11}, {1200, 4, false, 8, 1, 1}, {70, 30, false, 2, 1, 11}, {21, 66, false, 3, 1, 1},
		{30, 7, false, 2, 3, 1}, {30, 7, true, 1, 2, 1}, {20, 25, true, 2, 1, 11}, {800, 257, false, 1, 1, 1}, {150, 11, true, 1, 1, 1},
	} {
		f := newFixture(matrix.Shape{Rows: c.rows, Cols: c.cols, Complex: c.complex}, Config{3, c.units, c.group}, c.sparsity)
		for name, op := range f.operators(0, f.Rows) {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) { test(t, f, New(op, f.cfg)) })
		}
	}
}

func product(a mat.Matrix, x []float64) []float64 {
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(len(x), x))
	return y.RawVector().Data
}

func expect(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if distance := floats.Distance(got, want, 2); !(distance <= 1e-12*floats.Norm(want, 2)) {
		t.Errorf("%s is off by %g in %g", what, distance, floats.Norm(want, 2))
	}
}
