// Package pages allocates large arrays on huge pages, where the system has them.
// They fill faster, and a pass over them misses the address cache less often.
package pages

import "unsafe"

// leastBytes is two huge pages.
const leastBytes = 4 << 20

// Make is make([]T, n).
func Make[T float32 | float64 | complex64 | complex128 | ~uint16](n int) []T {
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(T(0))); size >= leastBytes {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}
