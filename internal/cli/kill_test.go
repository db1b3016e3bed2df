//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/anchored/anchored/internal/data/dataio"
)

func TestKilledRunResumesToTheSameAnswer(t *testing.T) {
	for _, command := range []string{"solve", "fit"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			prepare := func(line string) *exec.Cmd {
				cmd := exec.CommandContext(t.Context(), "anchored", strings.Fields(line)...)
				cmd.Dir = folder
				return cmd
			}
			estimate := func(line string) []float64 {
				must(t, prepare(line+" --out x.npy").Run())
				x, err := dataio.Read(filepath.Join(folder, "x.npy"), dataio.Options{})
				must(t, err)
				return x.Data
			}
			must(t, prepare("simulate --model relu --dim 30 --out p.npz").Run())
			fresh := command + " --design p.npz:design --obs p.npz:obs --model relu"
			resumable := fresh + " --checkpoint state"

			// Nothing reads the pipe, so the run cannot end before its kill.
			must(t, syscall.Mkfifo(filepath.Join(folder, "pipe.npy"), 0o600))
			doomed := prepare(resumable + " --out pipe.npy")
			must(t, doomed.Start())
			awaitFile(t, filepath.Join(folder, "state"))
			must(t, doomed.Process.Kill())
			if doomed.Wait() == nil {
				t.Fatal("the run ended by itself")
			}
			must(t, compareReals(estimate(resumable), estimate(fresh)))

			other := prepare(resumable + " --nonneg")
			if out, _ := other.CombinedOutput(); other.ProcessState.ExitCode() != exitBadInput || !strings.Contains(string(out), "different problem") {
				t.Errorf("another problem gives %s", out)
			}
		})
	}
}

func awaitFile(t *testing.T, path string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		}
	}
	t.Fatalf("%s never appears", path)
}
