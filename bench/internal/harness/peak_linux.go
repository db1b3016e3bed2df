package harness

import (
	"os"
	"runtime/debug"
	"syscall"
)

// ForgetPeak lowers this process's peak memory to what it still uses. Linux counts
// that peak as a child's too, so a suite that reports PeakBytes calls this first.
func ForgetPeak() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

func peakBytes(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It is 32 bits on some processors.
}
