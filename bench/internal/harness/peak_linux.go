package harness

import (
	"os"
	"syscall"
)

// peakBytes is never below the parent's own peak when it started the child, as
// Linux counts it, so a suite that reports it keeps large arrays out of itself.
func peakBytes(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It is 32 bits on some processors.
}
