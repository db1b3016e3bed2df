//go:build !linux

package limits

// Peak returns the most memory that the Go runtime has held at one time.
func Peak() float64 { return runtimeBytes("total") }
