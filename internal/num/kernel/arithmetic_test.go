package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestOperations(t *testing.T) {
	formulas := map[Operation]func(a, b float64) float64{
		Add: func(a, b float64) float64 { return a + b }, Subtract: func(a, b float64) float64 { return a - b },
		Multiply: func(a, b float64) float64 { return a * b }, Divide: func(a, b float64) float64 { return a / b },
		Min: math.Min, Max: math.Max, Equal: func(a, b float64) float64 { return 1 - math.Min(math.Ceil(math.Abs(a-b)), 1) },
	}
	onEachLevel(t, nil, func(t *testing.T) {
		for _, n := range lengths {
			a, b, each, with := guarded[float64](t, n), guarded[float64](t, n), guarded[float64](t, n), guarded[float64](t, n)
			for i := range b {
				b[i] = a[(i+i%3)%n]
			}
			for op, formula := range formulas {
				op.Each(each, a, b)
				op.With(with, a, a[0])
				for i, v := range a {
					if each[i] != formula(v, b[i]) || with[i] != formula(v, a[0]) {
						t.Fatalf("operation %d gives %v and %v at place %d of %d", op, each[i], with[i], i, n)
					}
				}
			}
		}
	})
}

func TestBlockArithmetic(t *testing.T) {
	onEachLevel(t, nil, func(t *testing.T) {
		for _, n := range append(slices.Clone(lengths), 700) {
			for width := 1; width <= 3; width++ {
				a, b, weights := guarded[float64](t, n*width), guarded[float64](t, n*width), guarded[float64](t, n)
				dots, scaled := guarded[float64](t, n), guarded[float64](t, n*width)
				wantDots, wantScaled, sum := make([]float64, n), make([]float64, n*width), 0.0
				for i, v := range a {
					wantDots[i/width], wantScaled[i], sum = wantDots[i/width]+v*b[i], v*weights[i/width], sum+v
				}
				BlockDots(dots, a, b, width)
				ScaleBlocks(scaled, a, weights, width)
				expect(t, fmt.Sprint(n, " blocks of ", width), slices.Concat(dots, scaled, []float64{Sum(a)}), slices.Concat(wantDots, wantScaled, []float64{sum}))
			}
		}
	})
}
