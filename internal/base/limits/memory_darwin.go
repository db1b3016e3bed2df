package limits

import "golang.org/x/sys/unix"

// systemMemory is the machine's whole memory: macOS compresses and swaps to
// make room, so what is free at the moment says little.
func systemMemory() float64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 1 << 40
	}
	return float64(total)
}
