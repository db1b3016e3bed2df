// Package pages allocates large arrays on huge pages, where the system has them.
// They fill faster, and a pass over them misses the address cache less often.
package pages

import (
	"slices"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// Filling a huge page takes a fifth of the time that small ones take for leastBytes.
	leastBytes = hugePage / 2
)

type number interface {
	float32 | float64 | complex64 | complex128 | ~uint16
}

// Make is make([]T, n).
func Make[T number](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	if n*size < leastBytes {
		return make([]T, n)
	}
	// Only whole pages can be huge. The room before the first is never touched.
	whole := (n*size + leastBytes) / hugePage * hugePage
	room := make([]T, (max(whole, n*size)+hugePage)/size)
	values := room[-uintptr(unsafe.Pointer(&room[0]))%hugePage/uintptr(size):]
	adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), whole))
	return values[:n:n]
}

// Clone is slices.Clone.
func Clone[T number](values []T) []T {
	if len(values)*int(unsafe.Sizeof(T(0))) < leastBytes {
		return slices.Clone(values)
	}
	return append(Make[T](len(values))[:0], values...)
}
