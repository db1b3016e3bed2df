//go:build !linux

package harness

import "os"

func peakBytes(*os.ProcessState) int64 { return 0 }

// ForgetPeak does nothing where peaks are not measured.
func ForgetPeak() error { return nil }
