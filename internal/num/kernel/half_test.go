package kernel

import (
	"fmt"
	"math"
	"testing"
)

// valueOf follows the definition of IEEE 754's binary16.
func valueOf(h Half) float64 {
	exponent, fraction := int(h>>10&31), float64(h&1023)/1024
	size := math.Ldexp(1+fraction, exponent-15)
	if exponent == 0 {
		size = math.Ldexp(fraction, -14)
	}
	return size * (1 - 2*float64(h>>15))
}

func TestHalveRoundsToTheNearestAndTiesToEven(t *testing.T) {
	const largest = 0x7bff
	var values []float64
	var want []Half
	for h := range Half(largest) {
		low, high := valueOf(h), valueOf(h+1)
		values = append(values, low, -(0.6*low + 0.4*high), 0.4*low+0.6*high, (low+high)/2)
		want = append(want, h, h|0x8000, h+1, h+h&1)
		if float64((h | 0x8000).Float()) != -low {
			t.Fatalf("%#x is %g, not %g", h, h.Float(), low)
		}
	}
	onEachLevel(t, nil, func(t *testing.T) {
		got := make([]Half, len(values))
		Halve(got, 1, values)
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("%g became %#x, not %#x", values[i], got[i], want[i])
			}
		}
	})
}

func TestPairsMatchBlocks(t *testing.T) {
	onEachLevel(t, nil, func(t *testing.T) {
		for _, cols := range lengths {
			const rows = 19
			// Small integers make every sum exact.
			entries := smallIntegers[float64](2 * rows * cols)
			singles, halves := make([]float32, len(entries)), make([]Half, len(entries))
			for i, entry := range entries {
				singles[i] = float32(entry)
			}
			Halve(halves, 1, entries)
			for vectors := 1; vectors <= 2; vectors++ {
				checkPairs(t, Pairs{Data: AsPairs(singles), Rows: rows, Cols: cols}, entries, vectors)
				checkPairs(t, Pairs{Halves: halves, Rows: rows, Cols: cols}, entries, vectors)
			}
		}
	})
}

func smallIntegers[T Float](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(rng.IntN(19) - 9)
	}
	return values
}

func checkPairs(t *testing.T, a Pairs, entries []float64, vectors int) {
	n := 2 * a.Cols
	x, z, g := smallIntegers[float32](vectors*n), make([]Pair, a.Rows*vectors), make([]float32, vectors*n)
	a.Project(z, AsPairs(x), vectors)
	a.Accumulate(AsPairs(g), z, vectors)
	got, want := make([]float64, len(g)), make([]float64, len(g))
	for i := range z {
		row, at := entries[i/vectors*n:][:n], i%vectors*n
		var sums [2]float64
		for j, entry := range row {
			sums[j%2] += entry * float64(x[at+j])
		}
		for j, entry := range row {
			want[at+j] += entry * sums[j%2]
		}
	}
	for i, sum := range g {
		got[i] = float64(sum)
	}
	expect(t, fmt.Sprintf("%d pairs, %d vectors", a.Cols, vectors), got, want)
}
