package fft

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
)

func random(n int) []complex128 {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	v := make([]complex128, n)
	for i := range v {
		v[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	return v
}

// byGonum returns the unitary forward transform of a frame.
func byGonum(frame []complex128, rows, cols int) []complex128 {
	out := slices.Clone(frame)
	across, down := fourier.NewCmplxFFT(cols), fourier.NewCmplxFFT(rows)
	for row := range slices.Chunk(out, cols) {
		across.Coefficients(row, row)
	}
	column := make([]complex128, rows)
	for c := range cols {
		for r := range rows {
			column[r] = out[r*cols+c]
		}
		for r, v := range down.Coefficients(column, column) {
			out[r*cols+c] = v / complex(math.Sqrt(float64(rows*cols)), 0)
		}
	}
	return out
}

func convert[To, From Complex](v []From) []To {
	out := make([]To, len(v))
	for i := range v {
		out[i] = To(v[i])
	}
	return out
}

func near[C Complex](got []C, want []complex128, tol float64) bool {
	return cmplxs.EqualApprox(convert[complex128](got), want, tol)
}

func TestAgainstGonum(t *testing.T) {
	sizes := [][2]int{
		{1, 1024}, {1, 4096}, {1, 1009}, {1, 1001}, {1, 2 * 509}, {1, 3 * 4096}, {700, 1}, {3, 200}, {4, 131},
		{512, 2}, {512, 17}, {17, 2048}, {17, 257}, {211, 16}, {55, 66}, {169, 121}, {128, 128}, {100, 100}, {16, 1680},
	}
	for n := 1; n <= 70; n++ {
		sizes = append(sizes, [2]int{1, n}, [2]int{n, 19}, [2]int{16, n})
	}
	for _, size := range sizes {
		rows, cols := size[0], size[1]
		if testing.Short() && rows*cols > 1100 {
			continue
		}
		input := random(rows*cols + 2*guards)
		want := slices.Clone(input)
		copy(want[guards:], byGonum(input[guards:][:rows*cols], rows, cols))
		checkTransform[complex128](t, rows, cols, input, want, 1e-11, 1e-13)
		checkTransform[complex64](t, rows, cols, input, want, 3e-6, 3e-6)
	}
}

// guards is the number of entries on each side of a frame, which must not change.
const guards = 3

func checkTransform[C Complex](t *testing.T, rows, cols int, input, want []complex128, there, back float64) {
	for _, k := range available[C]() {
		team, got := newPlan(k, rows, cols).NewTeam(3), convert[C](input)
		team.Transform(got[guards:][:rows*cols], Forward)
		if !near(got, want, there) {
			t.Errorf("%s, %T, %d x %d: the transform or its guard cells differ from gonum's", k.name, got, rows, cols)
		}
		team.Transform(got[guards:][:rows*cols], Inverse)
		if !near(got, input, back) {
			t.Errorf("%s, %T, %d x %d: the inverse does not undo the transform", k.name, got, rows, cols)
		}
	}
}

func TestPointwiseProducts(t *testing.T) {
	checkProducts[complex128](t, 1e-14)
	checkProducts[complex64](t, 2e-6)
}

func checkProducts[C Complex](t *testing.T, tol float64) {
	for _, k := range available[C]() {
		for n := range 14 {
			a, b, want := random(n + 1)[1:], random(n + 2)[2:], random(n+3)
			got := convert[C](want)
			k.multiply(got[1:n+1], convert[C](a), convert[C](b))
			k.addConjProduct(got[1:n+1], convert[C](a), convert[C](b))
			for i := range n {
				want[i+1] = complex(2*real(a[i]), 0) * b[i]
			}
			if !near(got, want, tol) {
				t.Errorf("%s, length %d: a b + conj(a) b = %v, want %v", k.name, n, got, want)
			}
		}
	}
}

func TestPull(t *testing.T) {
	const relaxation = 1.5
	for _, n := range []int{0, 1, 7, 8, 9, 31, 5003} {
		want, amplitudes, wantMisfit := random(n+1), make([]float32, n), 0.0
		want[n/2] = 0
		got := convert[complex64](want)
		for i, z := range want[:n] {
			b := float64(i%7) / 2
			gap := b - cmplx.Abs(z)
			if i%3 == 1 {
				b, gap = -b, max(gap, 0)
			}
			amplitudes[i], want[i] = float32(b), cmplx.Rect(relaxation*gap, cmplx.Phase(z))
			wantMisfit += gap * gap
		}
		misfit := Pull(got[:n], amplitudes, relaxation)
		if !near(got, want, 2e-6) || math.Abs(misfit-wantMisfit) > 1e-5*(1+wantMisfit) {
			t.Errorf("length %d: the steps differ from the formula's, or the misfit %v from %v", n, misfit, wantMisfit)
		}
	}
}

func BenchmarkTransform(b *testing.B) {
	for _, size := range [][2]int{{100, 100}, {128, 128}, {512, 512}, {2048, 2048}, {550, 660}, {509, 509}, {1, 65536}, {1, 65537}} {
		timeTransform[complex64](b, size[0], size[1])
		timeTransform[complex128](b, size[0], size[1])
	}
}

func timeTransform[C Complex](b *testing.B, rows, cols int) {
	for _, k := range available[C]() {
		b.Run(fmt.Sprintf("%dx%d/%T/%s", rows, cols, C(0), k.name), func(b *testing.B) {
			team, data := newPlan(k, rows, cols).NewTeam(1), convert[C](random(rows*cols))
			for b.Loop() {
				team.Transform(data, Forward)
			}
		})
	}
}
