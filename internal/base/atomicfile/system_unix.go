//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func duplicate(fd int) (*os.File, error) {
	twin, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(twin), "descriptor"), nil
}

func checkDescriptor(fd int) error {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err == nil && flags&unix.O_ACCMODE == unix.O_RDONLY {
		return errors.New("it is open for reading only")
	}
	return err
}

func checkAccess(path string) error {
	err := unix.Access(path, unix.W_OK)
	if errors.Is(err, fs.ErrPermission) {
		return errors.New("you may not write to it; choose another name")
	}
	return err
}

// owns reports whether this user has an owner's rights to a file.
func owns(file fs.FileInfo) bool {
	user := os.Geteuid()
	return user == 0 || int(file.Sys().(*syscall.Stat_t).Uid) == user
}

// keepOwner gives a new file the group and the owner of the old one, as far as this user may.
func keepOwner(file *os.File, old fs.FileInfo) {
	was := old.Sys().(*syscall.Stat_t)
	_ = file.Chown(-1, int(was.Gid))
	_ = file.Chown(int(was.Uid), -1)
}
