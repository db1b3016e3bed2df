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

func exp(dst, x []float64) {
	switch level {
	case avx512:
		expAVX512(unsafe.SliceData(dst), unsafe.SliceData(x), len(x), &expTable[0])
	case avx2:
		expAVX2(unsafe.SliceData(dst), unsafe.SliceData(x), len(x), &expTable[0])
	default:
		plainExp(dst, x)
	}
}

func root(dst, x []float64) {
	switch least := 0.0; level {
	case avx512:
		rootAVX512(unsafe.SliceData(dst), unsafe.SliceData(x), len(x), &least)
	case avx2:
		rootAVX2(unsafe.SliceData(dst), unsafe.SliceData(x), len(x), &least)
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
