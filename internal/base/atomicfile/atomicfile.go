// Package atomicfile writes files so that a crash or a full disk leaves the
// earlier contents whole.
package atomicfile

import (
	"bufio"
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
// check each call. A link is followed, even to a file that is not there yet. A
// device, a pipe or a descriptor such as /dev/stdout is added to, never replaced.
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
	to, err := locate(path)
	if err != nil {
		return err
	}
	if !to.isStream() {
		return to.replace(fill)
	}
	stream, err := to.openStream()
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := buffered(stream, fill); err != nil {
		return err
	}
	return stream.Close()
}

func (t target) replace(fill func(io.Writer) error) error {
	temp, err := t.createTemp()
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if t.old != nil {
		// Some file systems keep no permissions, which is no reason to lose a result.
		_ = temp.Chmod(t.old.Mode().Perm())
		keepOwner(temp, t.old)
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
	return os.Rename(temp.Name(), t.path)
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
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
	to, err := locate(path)
	if err != nil {
		return err
	}
	if to.isStream() {
		return to.checkStream()
	}
	temp, err := to.createTemp()
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// IsStream reports whether Write would add to a device, a pipe or an open
// descriptor, from which what it wrote cannot be read back.
func IsStream(path string) bool {
	to, err := locate(path)
	return err == nil && to.isStream()
}

// Same reports whether two paths name one file, which need not exist yet.
// Devices such as /dev/null hold nothing to lose, and are never the same.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && (infoA.Mode().IsRegular() || infoA.IsDir())
	}
	if errA == nil || errB == nil {
		return false
	}
	a, b = resolve(a), resolve(b)
	return a == b || filepath.Base(a) == filepath.Base(b) && Same(filepath.Dir(a), filepath.Dir(b))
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
