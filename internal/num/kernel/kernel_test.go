package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEachLevel runs a test for both types of storage, on every instruction set that is available.
func onEachLevel(t *testing.T, single, double func(*testing.T)) {
	best := level
	defer func() { level = best }()
	for level = plain; level <= best; level++ {
		if single != nil {
			t.Run(Instructions()+"/float32", single)
		}
		t.Run(Instructions()+"/float64", double)
	}
}

var (
	rng     = rand.New(rand.NewPCG(1, 1))
	lengths = []int{1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 23, 24, 25, 31, 32, 33, 47, 48, 49, 71, 300}
)

const guardCells = 9

// guarded returns n random values at a shifted address, between cells of NaN, which
// spoil any sum that reads them. The cells are checked for writes when the test ends.
func guarded[T Float](t *testing.T, n int) []T {
	shift := guardCells + rng.IntN(8)
	all := slices.Repeat([]T{T(math.NaN())}, shift+n+guardCells)
	values := all[shift : shift+n : shift+n]
	for i := range values {
		values[i] = T(rng.NormFloat64())
	}
	t.Cleanup(func() {
		for _, cell := range slices.Concat(all[:shift], all[shift+n:]) {
			if !math.IsNaN(float64(cell)) {
				t.Errorf("a cell beside %d values was overwritten", n)
			}
		}
	})
	return values
}

func expect(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= 1e-12*(1+math.Abs(w)) }) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestVectors(t *testing.T) { onEachLevel(t, testVectors[float32], testVectors[float64]) }

func testVectors[T Float](t *testing.T) {
	for _, n := range append(lengths, 0) {
		x, y, sum, columns := guarded[T](t, n), guarded[float64](t, n), guarded[float64](t, n), guarded[float64](t, n)
		wantSum, wantColumns, want := slices.Clone(sum), slices.Clone(columns), make([]float64, 2)
		for i, v := range x {
			wantSum[i] += 0.3 * y[i]
			wantColumns[i] += float64(v) * float64(v)
			want[0] += float64(v) * y[i]
			want[1] += float64(v) * float64(v)
		}
		Axpy(sum, 0.3, y)
		expect(t, "dot and squares", []float64{dot(x, y), AddSquares(columns, x)}, want)
		expect(t, "axpy", sum, wantSum)
		expect(t, "column squares", columns, wantColumns)
	}
}

func TestScaleRows(t *testing.T) { onEachLevel(t, nil, testScaleRows) }

func testScaleRows(t *testing.T) {
	for n := 1; n <= 25; n++ {
		for _, rows := range []int{1, 2, 11} {
			a, got, weights := guarded[float64](t, rows*n), guarded[float64](t, rows*n), guarded[float64](t, 4*rows)
			want := make([]float64, len(a))
			for i, entry := range a {
				want[i] = entry * math.Max(weights[i/n*4], 0)
			}
			ScaleRows(got, a, n, weights, 4)
			expect(t, fmt.Sprintf("%d rows of %d", rows, n), got, want)
		}
	}
}

func TestPack(t *testing.T) { onEachLevel(t, testPack[float32], testPack[float64]) }

func testPack[T Float](t *testing.T) {
	const step = 31
	for _, n := range lengths {
		x, got := guarded[T](t, 2*n), guarded[float64](t, inPanels(2*n-1, step)+1)
		want := slices.Clone(got)
		for j := 0; j < 2*n; j += 2 {
			v := complex(float64(x[j]), -float64(x[j+1])) * complex(2, 3)
			want[inPanels(j, step)], want[inPanels(j+1, step)] = real(v), imag(v)
		}
		Pack(got, step, x, ConjugateTimes(2, 3))
		expect(t, "conjugate times", got, want)

		got, want = guarded[float64](t, n), make([]float64, n)
		for j := range want {
			want[j] = -2 * float64(x[j])
		}
		ScaleTo(got, -2, x[:n])
		expect(t, "scale", got, want)
	}
}

func TestBlock(t *testing.T) { onEachLevel(t, testBlock[float32], testBlock[float64]) }

func testBlock[T Float](t *testing.T) {
	for _, cols := range lengths {
		for _, rows := range []int{1, 4, 8, 15, 19} {
			for _, vectors := range []int{1, 2, 3, 8, 15, 26} {
				stride := cols + rng.IntN(2)
				checkBlock(t, Block[T]{guarded[T](t, (rows-1)*stride+cols), rows, cols, stride}, vectors)
			}
		}
	}
}

func checkBlock[T Float](t *testing.T, a Block[T], vectors int) {
	x, transposed, g := guarded[float64](t, a.Cols*vectors), guarded[float64](t, a.Cols*vectors), guarded[float64](t, a.Cols*vectors)
	u, z := guarded[float64](t, a.Rows*vectors), guarded[float64](t, a.Rows*vectors)
	wantZ, wantG := make([]float64, len(z)), slices.Clone(g)
	for i := range z {
		r, v := i/vectors, i%vectors
		for j := range a.Cols {
			transposed[j*vectors+v] = x[v*a.Cols+j]
			wantZ[i] += float64(a.Data[r*a.Stride+j]) * x[v*a.Cols+j]
			wantG[v*a.Cols+j] += float64(a.Data[r*a.Stride+j]) * u[i]
		}
	}
	shape := fmt.Sprintf(" of %d x %d by %d", a.Rows, a.Cols, vectors)
	a.Project(z, x, vectors)
	expect(t, "Project"+shape, z, wantZ)
	copy(z, u)
	a.Multiply(z, transposed, vectors)
	expect(t, "Multiply"+shape, z, wantZ)
	a.Accumulate(g, u, vectors)
	expect(t, "Accumulate"+shape, g, wantG)
}

func TestNormAtExtremeScales(t *testing.T) {
	for _, scale := range []float64{1e-200, 1, 1e200} {
		expect(t, fmt.Sprint("norm at ", scale), []float64{Norm([]float64{3 * scale, -4 * scale}) / scale}, []float64{5})
	}
	if got := Norm([]float64{0, math.NaN()}); !math.IsNaN(got) {
		t.Errorf("the norm of NaN is %v", got)
	}
}
