package kernel

import "unsafe"

// Complexes views interleaved reals as complex values, without copying.
func Complexes(v []float64) []complex128 {
	return unsafe.Slice((*complex128)(unsafe.Pointer(unsafe.SliceData(v))), len(v)/2)
}
