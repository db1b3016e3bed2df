//go:build !noasm

package kernel

import (
	"math"
	"unsafe"
)

// expTable holds what the assembly needs to split off a power of 2, and then the series for the rest.
var expTable = func() []float64 {
	table := []float64{rounder, math.Log2E, logHigh, math.Ln2 - logHigh, 1}
	for k := 1.0; k <= 13; k++ {
		table = append(table, table[len(table)-1]/k)
	}
	return table
}()

// logTable is the same for the logarithm. Its first entry carries a fraction above the root of 2 into the exponent.
var logTable = func() []float64 {
	const bias = 1023
	table := []float64{math.Float64frombits(math.Float64bits(2) - math.Float64bits(math.Sqrt2)), 1, 1 << 52, 1<<52 + bias, math.Ln2}
	for k := 1.0; k <= 21; k += 2 {
		table = append(table, 2/k)
	}
	return table
}()

var rootTable = []float64{0}

func exp(dst, x []float64) {
	switch to, from := unsafe.SliceData(dst), unsafe.SliceData(x); level {
	case avx512:
		expAVX512(to, from, len(x), &expTable[0])
	case avx2:
		expAVX2(to, from, len(x), &expTable[0])
	default:
		plainExp(dst, x)
	}
}

func log(dst, x []float64) {
	switch to, from := unsafe.SliceData(dst), unsafe.SliceData(x); level {
	case avx512:
		logAVX512(to, from, len(x), &logTable[0])
	case avx2:
		logAVX2(to, from, len(x), &logTable[0])
	default:
		plainLog(dst, x)
	}
}

func root(dst, x []float64) {
	switch to, from := unsafe.SliceData(dst), unsafe.SliceData(x); level {
	case avx512:
		rootAVX512(to, from, len(x), &rootTable[0])
	case avx2:
		rootAVX2(to, from, len(x), &rootTable[0])
	default:
		plainRoot(dst, x)
	}
}

func maxAbs(x []float64) float64 {
	var most, spoilt [8]float64
	switch {
	case level == plain || len(x) < 32:
		return plainMaxAbs(x)
	case level == avx512:
		largestAVX512(&most, &spoilt, &x[0], len(x))
	default:
		largestAVX2(&most, &spoilt, &x[0], len(x))
	}
	if sum := plainMaxAbs(spoilt[:]); math.IsNaN(sum) {
		return sum
	}
	return plainMaxAbs(most[:])
}
