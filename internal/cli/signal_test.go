//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func TestSignalGivesTheBestPoint(t *testing.T) {
	// So many problems outlast the wait for the checkpoint, which shows that the work has begun.
	const problems = 2000
	p := synth.New(synth.Spec{Rows: 300, Cols: 50, Complex: true, Link: link.Square()})
	y := make([]float64, 0, p.Rows*problems)
	for _, value := range p.Y {
		y = append(y, slices.Repeat([]float64{value}, problems)...)
	}
	designPath, obsPath := filepath.Join(t.TempDir(), "A.npy"), filepath.Join(t.TempDir(), "y.npy")
	must(t, dataio.Write(designPath, &dataio.Array{Shape: []int{p.Rows, p.Cols}, Complex: true, Data: p.A}))
	must(t, dataio.Write(obsPath, &dataio.Array{Shape: []int{p.Rows, problems}, Data: y}))

	for _, c := range []struct {
		command, field string
		signal         syscall.Signal
	}{{"solve", "status", syscall.SIGINT}, {"fit", "stopped", syscall.SIGTERM}} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			state, out := filepath.Join(t.TempDir(), "state"), filepath.Join(t.TempDir(), "x.npy")
			var stdout bytes.Buffer
			cmd := exec.CommandContext(t.Context(), "anchored", c.command, "--design", designPath, "--obs", obsPath, "--model", "square", "--checkpoint", state, "--out", out, "--json")
			cmd.Stdout = &stdout
			must(t, cmd.Start())
			awaitFile(t, state)
			must(t, cmd.Process.Signal(c.signal))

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
			if size := floats.Norm(x.Data, 1); !(size > 0 && size < math.Inf(1)) || len(x.Data) != problems*len(p.Truth) {
				t.Errorf("the best points hold %d reals, whose magnitudes sum to %g", len(x.Data), size)
			}
		})
	}
}

func TestSignalEndsAReadThatWouldWaitForEver(t *testing.T) {
	pipePath, out := filepath.Join(t.TempDir(), "pipe"), filepath.Join(t.TempDir(), "x.npy")
	must(t, syscall.Mkfifo(pipePath, 0o600))
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "anchored", "fit", pipePath, "--target", "y", "--out", out)
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	// The pipe opens once the program reads it, so its handler is in place by then.
	pipe, err := os.OpenFile(pipePath, os.O_WRONLY, 0)
	must(t, err)
	defer pipe.Close()
	must(t, cmd.Process.Signal(syscall.SIGINT))
	err = cmd.Wait()
	if _, missing := os.Stat(out); err == nil || missing == nil || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("the program ended with %v and said %q; its output gives %v", err, &stderr, missing)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
