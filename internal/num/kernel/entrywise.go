package kernel

import "math"

// ExpReach is the largest magnitude whose exponential Exp gives.
const ExpReach = 700

// Exp sets dst, which may be x, to the exponentials of x, to a few units in the last place.
// Those of entries beyond ExpReach are meaningless.
func Exp(dst, x []float64) { exp(dst[:len(x)], x) }

// Log sets dst, which may be x, to the logarithms of x, to a few units in the last place.
// Those of entries that are not positive, finite and normal are meaningless.
func Log(dst, x []float64) { log(dst[:len(x)], x) }

// Root sets dst, which may be x, to the square roots of x, and to 0 where x is negative.
func Root(dst, x []float64) { root(dst[:len(x)], x) }

// Adding rounder leaves the nearest integer in the low bits. logHigh is log 2 in few
// enough bits for its multiples to be exact.
const rounder, logHigh = 3 << 51, 0x1.62e42fep-1

// expSteps is the number of steps into which plainExp divides a power of 2.
const expSteps = 256

var stepPowers = func() (bits [expSteps]uint64) {
	for i := range bits {
		bits[i] = math.Float64bits(math.Exp2(float64(i) / expSteps))
	}
	return bits
}()

// plainExp is several times as fast as math.Exp: a tabulated power of 2 times a short series.
func plainExp(dst, x []float64) {
	const stepHigh, stepLow = logHigh / expSteps, (math.Ln2 - logHigh) / expSteps
	for i, z := range x {
		shifted := z*(expSteps/math.Ln2) + rounder
		steps, bits := shifted-rounder, math.Float64bits(shifted)
		r := z - steps*stepHigh - steps*stepLow
		power := math.Float64frombits(stepPowers[bits%expSteps] + bits/expSteps<<52)
		dst[i] = power + power*(r+r*r*(1./2+r*(1./6+r*(1./24))))
	}
}

func plainLog(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

func plainRoot(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(max(v, 0))
	}
}

func plainMaxAbs(x []float64) float64 {
	// Without their signs, floats are in the order of their bits, and NaN comes last.
	var largest uint64
	for _, v := range x {
		largest = max(largest, math.Float64bits(v)<<1)
	}
	return math.Float64frombits(largest >> 1)
}
