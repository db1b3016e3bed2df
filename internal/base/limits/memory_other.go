//go:build !linux && !darwin

package limits

// systemMemory is not known here, so only sizes past a terabyte are refused.
// GOMEMLIMIT sets a closer bound.
func systemMemory() float64 { return 1 << 40 }
