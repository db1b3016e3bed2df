package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func wantRefusal(t *testing.T, path, reason string) {
	t.Helper()
	if err := Check(path); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), reason) {
		t.Errorf("%s: got %v, want bad input that says %q", path, err, reason)
	}
	if err := WriteBytes(path, []byte("later")); err == nil {
		t.Errorf("%s was written", path)
	}
}

func wantType(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != want {
		t.Errorf("%s is no longer of type %v (%v)", path, want, err)
	}
}

func TestADanglingLinkLeadsToTheOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("runs/today", 0o700))
	for link, to := range map[string]string{"here": "runs/today", "runs/today/latest": "../x", "out": "here/latest", "lost": "no/x", "cycle": "cycle"} {
		must(t, os.Symlink(to, link))
	}
	for other, want := range map[string]bool{"runs/x": true, "here/../x": true, "x": false} {
		if Same("out", other) != want {
			t.Errorf("out and %s are the same: %t", other, !want)
		}
	}
	must(t, Check("out"))
	must(t, WriteBytes("out", []byte("later")))
	wantContents(t, "runs/x", "later")
	wantType(t, "out", fs.ModeSymlink)
	wantRefusal(t, "lost", "the folder no does not exist")
	wantRefusal(t, "cycle", "symbolic links")
}

// The two modes are those of the shell's >> and >.
func TestADescriptorIsAddedTo(t *testing.T) {
	for mode, want := range map[int]string{os.O_APPEND: "earlier<output>", os.O_TRUNC: "<output>"} {
		path := earlierFile(t)
		log, err := os.OpenFile(path, os.O_WRONLY|mode, 0)
		must(t, err)
		stdout := filepath.Join(t.TempDir(), "stdout")
		must(t, os.Symlink(fmt.Sprintf("/dev/fd/%d", log.Fd()), stdout))
		fmt.Fprint(log, "<")
		must(t, Check(stdout))
		must(t, WriteBytes(stdout, []byte("output")))
		fmt.Fprint(log, ">")
		must(t, log.Close())
		wantContents(t, path, want)
		wantRefusal(t, stdout, "not open")
	}
	input, err := os.Open(earlierFile(t))
	must(t, err)
	defer input.Close()
	wantRefusal(t, fmt.Sprintf("/dev/fd/%d", input.Fd()), "for reading only")
	wantContents(t, input.Name(), "earlier")
}

func TestAPipeIsWrittenTo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	must(t, Check(pipe))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, WriteBytes(pipe, []byte("output")))
	if got, err := io.ReadAll(reader); string(got) != "output" {
		t.Errorf("the pipe brought %q (%v)", got, err)
	}
	wantType(t, pipe, fs.ModeNamedPipe)
}

// TestOtherUsersFiles makes files as root, and has a child that is not root write to them.
func TestOtherUsersFiles(t *testing.T) {
	const nobody = 65534
	if childPath != "" {
		t.Chdir(childPath)
		must(t, errors.Join(syscall.Setgid(nobody), syscall.Setuid(nobody)))
		wantRefusal(t, "open/private", "you may not write to it")
		wantRefusal(t, "open/pipe", "you may not write to it")
		wantRefusal(t, "sticky/shared", "only its owner may replace it")
		wantRefusal(t, "closed/shared", "you may not create files in the folder closed")
		for _, path := range []string{"open/shared", "sticky/own", "sticky/new"} {
			must(t, errors.Join(Check(path), WriteBytes(path, []byte("later"))))
		}
		return
	}
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, name) }
	must(t, os.Chmod(root, 0o755))
	for folder, mode := range map[string]fs.FileMode{"open": 0o777, "sticky": 0o777 | fs.ModeSticky, "closed": 0o755} {
		must(t, errors.Join(os.Mkdir(in(folder), 0o700), os.Chmod(in(folder), mode)))
	}
	for file, mode := range map[string]fs.FileMode{"open/private": 0o644, "open/shared": 0o666, "sticky/shared": 0o666, "sticky/own": 0o644, "closed/shared": 0o666} {
		must(t, errors.Join(os.WriteFile(in(file), []byte("earlier"), 0o600), os.Chmod(in(file), mode)))
	}
	must(t, syscall.Mkfifo(in("open/pipe"), 0o600))
	if os.Geteuid() != 0 || os.Chown(in("sticky/own"), nobody, nobody) != nil {
		t.Skip("only root can make the files of two users")
	}
	// The child can replace this file only if it is still its own afterwards.
	must(t, WriteBytes(in("sticky/own"), []byte("by root")))
	if out, err := child(t, root).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for file, want := range map[string]string{"open/private": "earlier", "sticky/shared": "earlier", "open/shared": "later", "sticky/own": "later"} {
		wantContents(t, in(file), want)
	}
}
