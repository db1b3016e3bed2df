package kernel

import (
	"fmt"
	"math"
	"slices"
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
	products := make([]float64, len(z))
	JoinPairs(products, 4, z)
	Twice(z, 0.25, products)
	a.Accumulate(AsPairs(g), z, vectors)
	got, want := make([]float64, len(g)), make([]float64, len(g))
	for i := range z {
		row, at := entries[i/vectors*n:][:n], i%vectors*n
		sum := 0.0
		for j, entry := range row {
			sum += entry * float64(x[at+j])
		}
		for j, entry := range row {
			want[at+j] += entry * sum
		}
	}
	for i, sum := range g {
		got[i] = float64(sum)
	}
	expect(t, fmt.Sprintf("%d pairs, %d vectors", a.Cols, vectors), got, want)
}

func TestPairedProduct(t *testing.T) {
	onEachLevel(t, nil, func(t *testing.T) {
		const rows, depth, step = 15, 3, 100
		for _, cols := range lengths {
			s, b := smallIntegers[float64](2*depth*rows), smallIntegers[float64](2*depth*cols)
			p := Product{
				Rows: rows, Cols: cols, Depth: depth, Alpha: 0.3, C: guarded[float64](t, rows*cols), CRow: cols, Paired: true,
				S: make([]float64, depth*rows), SRow: 1, SDepth: rows, BDepth: PanelWidth(), BPanel: step,
			}
			packed, want := guarded[float64](t, (depth-1)*PanelWidth()+inPanels(cols-1, step)+1), slices.Clone(p.C)
			for k := range depth {
				PackPairs(p.S[k*rows:], PanelWidth(), s[2*k*rows:][:rows], s[(2*k+1)*rows:], 1)
				PackPairs(packed[k*PanelWidth():], step, b[2*k*cols:][:cols], b[(2*k+1)*cols:], 2)
			}
			for i := range want {
				for k := range 2 * depth {
					want[i] += p.Alpha * s[k*rows+i/cols] * b[k*cols+i%cols] * float64(1+k%2)
				}
			}
			Update(&p, packed)
			expect(t, fmt.Sprint(cols, " columns"), p.C, want)
		}
	})
}
