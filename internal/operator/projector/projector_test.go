package projector

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// photograph returns a random object of that brightness, masks of that gain, and their data.
func photograph(t testing.TB, size optics.Size, frames int, brightness, gain float64) (*optics.Stack, []float64, Data) {
	rng := rand.New(rand.NewPCG(1, uint64(size.Cols)))
	masks, truth := make([][]complex128, frames), make([]float64, 2*size.Pixels())
	for k := range masks {
		for range size.Pixels() {
			masks[k] = append(masks[k], cmplx.Rect(gain*(0.5+rng.Float64()), 2*math.Pi*rng.Float64()))
		}
	}
	for i := range truth {
		truth[i] = brightness * (1 + 0.3*rng.NormFloat64())
	}
	stack, err := optics.Coded(size, masks)
	if err != nil {
		t.Fatal(err)
	}
	data := Data{Amplitudes: stack.Intensities(truth), Steps: stack.Brightest()}
	for m, y := range data.Amplitudes {
		data.Amplitudes[m] = math.Sqrt(y)
	}
	for i, light := range data.Steps {
		data.Steps[i] = 1 / light
	}
	return stack, truth, data
}

// slowSweep follows the package's formula in float64.
func slowSweep(stack *optics.Stack, data Data, x []float64, relaxation float64, order []int) (misfit float64) {
	pixels := stack.Frame.Pixels()
	z, back := make([]complex128, pixels), make([]float64, len(x))
	for _, k := range order {
		stack.Part(k, k+1).Apply(kernel.Reals(z), x)
		for i, v := range z {
			gap := data.Amplitudes[k*pixels+i] - cmplx.Abs(v)
			if data.AtLeast != nil {
				if bound, only := data.AtLeast(k*pixels + i); only {
					gap = max(bound-cmplx.Abs(v), 0)
				}
			}
			z[i], misfit = cmplx.Rect(relaxation*gap, cmplx.Phase(v)), misfit+gap*gap
		}
		stack.Part(k, k+1).Adjoint(back, kernel.Reals(z))
		for i := range x {
			if x[i] += data.Steps[i/2] * back[i]; (data.Fixed != nil && data.Fixed[i]) || (data.NonNeg && x[i] < 0) {
				x[i] = 0
			}
		}
	}
	return misfit
}

func TestSweepFollowsItsFormula(t *testing.T) {
	for _, c := range []struct {
		size             optics.Size
		brightness, gain float64
		flawed, confined bool
	}{
		{size: optics.Size{Rows: 16, Cols: 16}, brightness: 1, gain: 1},
		{size: optics.Size{Rows: 100, Cols: 37}, brightness: 1e60, gain: 1e-25, flawed: true},
		{size: optics.Size{Rows: 17, Cols: 64}, brightness: 1e-70, gain: 1e30, confined: true},
		{size: optics.Size{Rows: 128, Cols: 150}, brightness: 1, gain: 1, flawed: true, confined: true},
	} {
		stack, truth, data := photograph(t, c.size, 3, c.brightness, c.gain)
		if c.flawed {
			data.AtLeast = func(m int) (float64, bool) { return float64(m%2) * data.Amplitudes[m], m%5 == 0 }
		}
		if c.confined {
			data.NonNeg, data.Fixed = true, make([]bool, len(truth))
			for i := range data.Fixed {
				data.Fixed[i] = i%7 == 0
			}
		}
		start, order := slices.Repeat([]float64{c.brightness}, len(truth)), []int{2, 0, 1}
		want := slices.Clone(start)
		wantMisfit := slowSweep(stack, data, want, 1.3, order)
		var onOne []float64
		for _, threads := range []int{1, 3} {
			p, got := New(stack, data, threads), make([]float64, len(start))
			p.Set(start)
			misfit := p.Sweep(1.3, order)
			left := p.Misfit()
			p.Get(got)
			if wantLeft := slowSweep(stack, data, slices.Clone(got), 0, order); !(math.Abs(left/wantLeft-1) < 1e-5) {
				t.Errorf("%+v: the misfit that is left is %v, not %v", c, left, wantLeft)
			}
			if gap := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(gap < 1e-4 && math.Abs(misfit/wantMisfit-1) < 1e-5) {
				t.Errorf("%+v: the object is off by %.2g, and the misfit is %v for %v", c, gap, misfit, wantMisfit)
			}
			if onOne != nil && !slices.Equal(got, onOne) {
				t.Errorf("%+v: the bits depend on the threads", c)
			}
			onOne = got
		}
	}
}

func TestSweepsReachTheFloor(t *testing.T) {
	for _, size := range []optics.Size{{Rows: 64, Cols: 64}, {Rows: 67, Cols: 131}} {
		stack, truth, data := photograph(t, size, 6, 1, 1)
		p, residual := New(stack, data, 1), 1.0
		p.Set(slices.Repeat([]float64{1}, len(truth)))
		for range 40 {
			residual = math.Sqrt(p.Sweep(1.3, []int{0, 1, 2, 3, 4, 5})) / kernel.Norm(data.Amplitudes)
		}
		if !(residual < Floor*2/3) {
			t.Errorf("%v: the residual rests at %.2g", size, residual)
		}
	}
}

func BenchmarkSweep(b *testing.B) {
	stack, truth, data := photograph(b, optics.Size{Rows: 512, Cols: 512}, 6, 1, 1)
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			New(stack, data, 0).Set(truth)
		}
	})
	b.Run("sweep", func(b *testing.B) {
		p := New(stack, data, 0)
		p.Set(truth)
		for b.Loop() {
			p.Sweep(1.3, []int{0, 1, 2, 3, 4, 5})
		}
	})
}
