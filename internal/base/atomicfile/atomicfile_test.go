package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func earlierFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte("earlier"), 0o600))
	return path
}

func wantContents(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("the file holds %.20q (%v), want %q", got, err, want)
	}
}

func wantAlone(t *testing.T, path string) {
	t.Helper()
	if files, err := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v (%v)", files, err)
	}
}

func TestFailedWriteLeavesTheEarlierFile(t *testing.T) {
	path, failure := earlierFile(t), errors.New("failure")
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	wantContents(t, path, "earlier")
	wantAlone(t, path)
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	path, link := earlierFile(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	must(t, WriteBytes(link, []byte("later")))
	wantContents(t, path, "later")
	wantAlone(t, path)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the permissions are %v", info.Mode())
	}
}

func TestCheck(t *testing.T) {
	input, readOnly, folder := earlierFile(t), earlierFile(t), t.TempDir()
	must(t, os.Chmod(readOnly, 0o400))
	must(t, os.Symlink(input, filepath.Join(folder, "soft")))
	must(t, os.Link(input, filepath.Join(folder, "hard")))
	for path, reason := range map[string]string{
		input: "is the input", filepath.Join(folder, "soft"): "is the input", filepath.Join(folder, "hard"): "is the input",
		readOnly: "read-only", folder: "is a folder", filepath.Join(folder, "no", "out"): "does not exist",
	} {
		if err := Check(path, input); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want bad input that says %q", path, err, reason)
		}
	}
	must(t, Check(input+".new", input))
	wantAlone(t, input)
}
