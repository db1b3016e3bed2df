package fft

import (
	"fmt"
	"math"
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

func TestAgainstGonum(t *testing.T) {
	sizes := [][2]int{
		{1, 1024}, {1, 4096}, {1, 1009}, {1, 1001}, {1, 2 * 509}, {1, 3 * 4096}, {700, 1}, {3, 200}, {4, 131},
		{512, 9}, {9, 2048}, {17, 257}, {211, 16}, {55, 66}, {169, 121}, {128, 128}, {8, 1680},
	}
	for n := 1; n <= 70; n++ {
		sizes = append(sizes, [2]int{1, n}, [2]int{n, 11}, [2]int{16, n})
	}
	const guards = 3
	for _, size := range sizes {
		rows, cols := size[0], size[1]
		input := random(rows*cols + 2*guards)
		want := slices.Clone(input)
		copy(want[guards:], byGonum(input[guards:][:rows*cols], rows, cols))
		plan := New(rows, cols)
		team := plan.NewTeam(3)
		for _, plan.kernels = range available() {
			got := slices.Clone(input)
			team.Transform(got[guards:][:rows*cols], Forward)
			if !cmplxs.EqualApprox(got, want, 1e-11) {
				t.Errorf("%s, %d x %d: the transform or its guard cells differ from gonum's", plan.kernels.name, rows, cols)
			}
			team.Transform(got[guards:][:rows*cols], Inverse)
			if !cmplxs.EqualApprox(got, input, 1e-13) {
				t.Errorf("%s, %d x %d: the inverse does not undo the transform", plan.kernels.name, rows, cols)
			}
		}
	}
}

func TestPointwiseProducts(t *testing.T) {
	for _, k := range available() {
		for n := range 12 {
			a, b := random(n + 1)[1:], random(n + 2)[2:]
			got := random(n + 3)
			want := slices.Clone(got)
			k.multiply(got[1:n+1], a, b)
			k.addConjProduct(got[1:n+1], a, b)
			for i := range n {
				want[i+1] = complex(2*real(a[i]), 0) * b[i]
			}
			if !cmplxs.EqualApprox(got, want, 1e-14) {
				t.Errorf("%s, length %d: a b + conj(a) b = %v, want %v", k.name, n, got, want)
			}
		}
	}
}

func BenchmarkTransform(b *testing.B) {
	for _, size := range [][2]int{{128, 128}, {256, 256}, {1024, 1024}, {2048, 2048}, {550, 660}, {509, 509}, {1, 65536}, {1, 65537}} {
		plan, data := New(size[0], size[1]), random(size[0]*size[1])
		team := plan.NewTeam(1)
		for _, plan.kernels = range available() {
			b.Run(fmt.Sprintf("%dx%d/%s", size[0], size[1], plan.kernels.name), func(b *testing.B) {
				for b.Loop() {
					team.Transform(data, Forward)
				}
			})
		}
	}
}
