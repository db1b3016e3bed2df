package atomicfile

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// childPath is set in a second run of the test, as a process of its own.
var childPath = os.Getenv("ATOMICFILE_TEST_PATH")

func child(t *testing.T, path string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "ATOMICFILE_TEST_PATH="+path)
	return cmd
}

func TestKillWhileWriting(t *testing.T) {
	if childPath != "" {
		t.Fatal(Write(childPath, func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<20))
			return errors.Join(err, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}))
	}
	path := earlierFile(t)
	if err := child(t, path).Run(); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("the writer ended with %v", err)
	}
	wantContents(t, path, "earlier")
	must(t, WriteBytes(path, []byte("later")))
	wantContents(t, path, "later")
}

// TestFullDisk fills a small file system that only the child can see.
func TestFullDisk(t *testing.T) {
	if childPath == "" {
		cmd := child(t, filepath.Join(t.TempDir(), "out"))
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
			t.Skipf("this system allows no private mount: %v %s", err, out)
		} else if err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	if err := syscall.Mount("tmpfs", filepath.Dir(childPath), "tmpfs", 0, "size=64k"); err != nil {
		t.Skip(err)
	}
	must(t, WriteBytes(childPath, []byte("earlier")))
	// The smaller size fails only when the buffer is flushed.
	for _, size := range []int{1<<16 - 1, 1 << 20} {
		if err := WriteBytes(childPath, make([]byte, size)); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), childPath) {
			t.Errorf("got %v", err)
		}
		wantContents(t, childPath, "earlier")
		wantAlone(t, childPath)
	}
}
