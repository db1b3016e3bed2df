package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// target is where the name of an output leads.
type target struct {
	path string      // with its links followed
	old  fs.FileInfo // nil if nothing is there yet
}

func locate(path string) (target, error) {
	if path == "" {
		return target{}, errors.New("the name is empty")
	}
	// Stat comes first because it fails on a cycle of links, and on a link that
	// the system forbids this user to follow.
	old, err := os.Stat(path)
	to := target{resolve(path), old}
	switch {
	case errors.Is(err, fs.ErrNotExist) && isDescriptor(to.path):
		return to, errors.New("that descriptor is not open")
	case errors.Is(err, fs.ErrNotExist):
		return to, nil
	case err == nil && old.IsDir():
		return to, errors.New("it is a folder; name a file in it")
	}
	return to, err
}

// mostLinks is how many links in a row Linux follows.
const mostLinks = 40

// resolve follows symbolic links, whether or not the last one leads to a file. It
// stops at a descriptor, which stands for a place in an open file and not for its name.
func resolve(path string) string {
	for range mostLinks {
		// Split, unlike Dir, leaves ".." for EvalSymlinks, which knows where it leads.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			break
		}
		path = filepath.Join(folder, name)
		next, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = folder + string(filepath.Separator) + next
		}
	}
	return path
}

func isDescriptor(path string) bool {
	inProc, _ := filepath.Match("/proc/*/fd/*", path)
	return inProc || filepath.Dir(path) == "/dev/fd"
}

// ownDescriptor returns the number of the target if this process has it open.
func (t target) ownDescriptor() (fd int, ok bool) {
	folder, name := filepath.Split(t.path)
	fd, err := strconv.Atoi(name)
	return fd, err == nil && (folder == "/dev/fd/" || folder == fmt.Sprintf("/proc/%d/fd/", os.Getpid()))
}

func (t target) isStream() bool {
	return t.old != nil && (!t.old.Mode().IsRegular() || isDescriptor(t.path))
}

func (t target) openStream() (*os.File, error) {
	if fd, ok := t.ownDescriptor(); ok {
		// Opened by name it would have a position of its own, and what the
		// process prints next would overwrite the output.
		return duplicate(fd)
	}
	if t.old.Mode().IsRegular() {
		return os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(t.path, os.O_WRONLY, 0)
}

// checkStream does not open a named pipe, whose reader would take that for the whole output.
func (t target) checkStream() error {
	if fd, ok := t.ownDescriptor(); ok {
		return checkDescriptor(fd)
	}
	if t.old.Mode()&fs.ModeSocket != 0 {
		return errors.New("it is a socket; name a file or a pipe")
	}
	return checkAccess(t.path)
}

// createTemp makes the hidden file that is to take the target's place. It lies in the
// same folder, since a rename is atomic only within one file system. Unlike
// os.CreateTemp it honours the umask.
func (t target) createTemp() (*os.File, error) {
	if t.old != nil {
		if err := t.checkReplaceable(); err != nil {
			return nil, err
		}
	}
	folder, _ := filepath.Split(t.path)
	temp, err := os.OpenFile(folder+".anchored-"+rand.Text()[:10]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(t.path))
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("you may not create files in the folder %s; choose another folder", filepath.Dir(t.path))
	}
	return temp, err
}

// checkReplaceable asks for the right to write the file, which a rename does not need,
// and for what a rename needs besides.
func (t target) checkReplaceable() error {
	if t.old.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only; choose another name")
	}
	if err := checkAccess(t.path); err != nil {
		return err
	}
	if isMountPoint(t.path) {
		return errors.New("it is mounted by itself, and so cannot be replaced whole; mount its folder, or choose another name")
	}
	if folder, err := os.Stat(filepath.Dir(t.path)); err == nil && folder.Mode()&fs.ModeSticky != 0 && !owns(folder) && !owns(t.old) {
		return errors.New("it belongs to another user, and in this folder only its owner may replace it; choose another name")
	}
	return nil
}
