package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/num/fft"
)

func init() {
	register(suite{"fft", "the complex FFT beside SciPy's, in place on one thread, best of many runs", benchFFT})
}

func benchFFT(env *harness.Env) error {
	harness.Header("Size", "Lengths", "anchored", "SciPy", "Ratio")
	for _, group := range []struct {
		lengths string
		sizes   [][2]int
	}{
		{"powers of two", [][2]int{{1, 1024}, {1, 65536}, {1, 1 << 20}, {64, 64}, {256, 256}, {1024, 1024}, {2048, 2048}}},
		{"mixed", [][2]int{{1, 1000}, {1, 30030}, {300, 500}, {550, 660}, {1080, 1920}, {391, 437}}},
		{"prime", [][2]int{{1, 1009}, {1, 65537}, {31, 37}, {127, 131}, {509, 509}, {1021, 1031}}},
	} {
		for _, size := range group.sizes {
			name := fmt.Sprintf("%d x %d", size[0], size[1])
			if !env.Wants(name) {
				continue
			}
			var peer struct{ Seconds float64 }
			if _, err := env.Python(&peer, "scipy_fft.py", fmt.Sprint(size[0]), fmt.Sprint(size[1])); err != nil {
				return err
			}
			ours := timeFFT(size[0], size[1], env.Seed)
			harness.Row(name, group.lengths, ours, harness.Seconds(peer.Seconds), ours.Seconds()/peer.Seconds)
		}
	}
	return nil
}

func timeFFT(rows, cols int, seed uint64) time.Duration {
	rng, data := rand.New(rand.NewPCG(seed, 0)), make([]complex128, rows*cols)
	for i := range data {
		data[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	team := fft.New(rows, cols).NewTeam(1)
	return fastest(300*time.Millisecond, func() { team.Transform(data, fft.Forward) })
}

// fastest returns the least time of f, in at least three calls that together fill the span.
func fastest(span time.Duration, f func()) time.Duration {
	least := time.Duration(math.MaxInt64)
	for calls, began := 0, time.Now(); calls < 3 || time.Since(began) < span; calls++ {
		least = min(least, harness.Time(1, f))
	}
	return least
}
