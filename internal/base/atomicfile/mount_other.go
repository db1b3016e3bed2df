//go:build !linux

package atomicfile

func isMountPoint(string) bool { return false }
