// Package atomicfile writes files so that a crash or a full disk leaves the
// earlier contents whole.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/anchored/anchored/internal/base/fault"
)

// Write replaces the file at path with what fill writes, or leaves it as it
// was. The writer is buffered and remembers its first error, so fill need not
// check each call. A device or a pipe is written in place.
func Write(path string, fill func(w io.Writer) error) error {
	if err := write(path, fill); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return nil
}

// WriteBytes is Write for contents that are already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer device.Close()
		return buffered(device, fill)
	}
	path = resolve(path)
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if exists {
		// Some file systems keep no permissions, which is no reason to lose a result.
		_ = temp.Chmod(old.Mode().Perm())
	}
	if err := buffered(temp, fill); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// createBeside makes a hidden file in path's folder, since a rename is atomic
// only within one file system. Unlike os.CreateTemp it honours the umask.
func createBeside(path string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(path), ".anchored-"+rand.Text()[:10]+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// resolve follows symbolic links, so that the file is replaced and not the link.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

// Check reports, as bad input, why Write would fail or would replace one of
// the inputs. It leaves nothing behind.
func Check(path string, inputs ...string) error {
	for _, input := range inputs {
		if Same(path, input) {
			return fault.Inputf("cannot write %s: it is the input %s; choose another name", path, input)
		}
	}
	if err := probe(path); err != nil {
		return fault.Inputf("cannot write %s: %w", path, Cause(err))
	}
	return nil
}

func probe(path string) error {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return errors.New("the name is empty")
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder; name a file in it")
	case !info.Mode().IsRegular():
		return nil
	case info.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only; choose another name")
	}
	temp, err := createBeside(resolve(path))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// Same reports whether two paths name one file, which need not exist yet.
// Devices such as /dev/null hold nothing to lose, and are never the same.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && (infoA.Mode().IsRegular() || infoA.IsDir())
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && resolve(absA) == resolve(absB)
}

// Cause strips the operation and the path from an error of package os, for a
// message that names the file in the user's own words.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
