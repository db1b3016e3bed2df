// Package peer runs, for a test, the other programs that it compares with.
package peer

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Output runs a program, or skips the test if it is not installed.
func Output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil || testing.Short() {
		t.Skipf("this needs %s, and no -short; bench/install-peers installs Python, or ANCHORED_PEERS names its folder", program)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return out
}

// Python is Output for the Python that bench/install-peers installs.
func Python(t *testing.T, args ...string) []byte {
	t.Helper()
	folder := cmp.Or(os.Getenv("ANCHORED_PEERS"), ".peers")
	if !filepath.IsAbs(folder) {
		_, here, _, _ := runtime.Caller(0)
		folder = filepath.Join(filepath.Dir(here), "..", "..", "..", folder)
	}
	return Output(t, filepath.Join(folder, "bin", "python"), args...)
}
