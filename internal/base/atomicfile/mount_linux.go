package atomicfile

import "golang.org/x/sys/unix"

// isMountPoint finds a file that a container was given by itself.
func isMountPoint(path string) bool {
	var status unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, 0, 0, &status) == nil && status.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}
