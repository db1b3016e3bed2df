//go:build (amd64 || arm64) && !noasm

package kernel

import "unsafe"

// storage returns the address of the first entry, and the size of each, once it has checked that all are there.
func (a Pairs) storage() (data unsafe.Pointer, size int) {
	if a.Halves == nil {
		return unsafe.Pointer(&a.Data[:a.Rows*a.Cols][0]), 8
	}
	return unsafe.Pointer(&a.Halves[:2*a.Rows*a.Cols][0]), 4
}
