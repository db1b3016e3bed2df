package kernel

import "unsafe"

// Reals views complex values as interleaved reals, without copying.
func Reals(z []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(z))), 2*len(z))
}
