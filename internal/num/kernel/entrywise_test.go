package kernel

import (
	"math"
	"testing"
)

func TestEntrywiseFunctions(t *testing.T) {
	onEachLevel(t, nil, func(t *testing.T) {
		for _, n := range append(lengths, 0) {
			x, powers, roots, largest := guarded[float64](t, n), guarded[float64](t, n), guarded[float64](t, n), 0.0
			for i := range x {
				x[i] = math.Mod(x[i]*math.Pow(10, float64(i%7-3)), ExpReach)
			}
			Exp(powers, x)
			Root(roots, x)
			logs := guarded[float64](t, n)
			Log(logs, powers)
			for i, v := range x {
				if largest = math.Max(largest, math.Abs(v)); !(math.Abs(powers[i]/math.Exp(v)-1) < 1e-15) || roots[i] != math.Sqrt(math.Max(v, 0)) {
					t.Fatalf("%v has the exponential %v and the root %v", v, powers[i], roots[i])
				}
				if !(math.Abs(logs[i]/math.Log(powers[i])-1) < 1e-15) {
					t.Fatalf("%v has the logarithm %v", powers[i], logs[i])
				}
			}
			if got := MaxAbs(x); got != largest {
				t.Errorf("the largest of %d is %v, not %v", n, got, largest)
			}
			for i, was := range x {
				x[i] = math.Inf(-1)
				infinite := MaxAbs(x)
				if x[i] = math.NaN(); !math.IsInf(infinite, 1) || !math.IsNaN(MaxAbs(x)) {
					t.Fatalf("an infinity or a NaN at place %d of %d went unseen", i, n)
				}
				x[i] = was
			}
		}
	})
}
