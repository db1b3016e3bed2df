//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestSignalGivesTheBestPoint(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 300, Cols: 50, Complex: true, Link: link.Square()})
	designPath, obsPath := filepath.Join(t.TempDir(), "A.npy"), filepath.Join(t.TempDir(), "y.npy")
	must(t, dataio.Write(designPath, &dataio.Array{Shape: []int{p.Rows, p.Cols}, Complex: true, Data: p.A}))
	must(t, dataio.Write(obsPath, &dataio.Array{Shape: []int{p.Rows}, Data: p.Y}))
	obs, err := os.ReadFile(obsPath)
	must(t, err)

	for _, c := range []struct {
		command, field string
		signal         syscall.Signal
	}{{"solve", "status", syscall.SIGINT}, {"fit", "stopped", syscall.SIGTERM}} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			pipePath, out := filepath.Join(t.TempDir(), "pipe"), filepath.Join(t.TempDir(), "x.npy")
			must(t, syscall.Mkfifo(pipePath, 0o600))
			var stdout bytes.Buffer
			cmd := exec.CommandContext(t.Context(), "anchored", c.command, "--design", designPath, "--obs", pipePath, "--model", "square", "--out", out, "--json")
			cmd.Stdout = &stdout
			stderr, err := cmd.StderrPipe()
			must(t, err)
			must(t, cmd.Start())

			// The pipe opens once the program reads it, so its handler is in place by then.
			pipe, err := os.OpenFile(pipePath, os.O_WRONLY, 0)
			must(t, err)
			must(t, cmd.Process.Signal(c.signal))
			if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(line, "interrupt again") {
				t.Fatalf("while it waits for its input, the program says %q", line)
			}
			_, err = pipe.Write(obs)
			must(t, err)
			must(t, pipe.Close())

			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != exitUnproven {
				t.Fatalf("the program ended with %v", err)
			}
			var report map[string]any
			must(t, json.Unmarshal(stdout.Bytes(), &report))
			if report[c.field] != "canceled" {
				t.Errorf("%s is %v", c.field, report[c.field])
			}
			x, err := dataio.Read(out, dataio.Options{})
			must(t, err)
			if !(floats.Norm(x.Data, 1) < math.Inf(1)) || len(x.Data) != len(p.Truth) {
				t.Errorf("the best point is %v", x.Data)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
