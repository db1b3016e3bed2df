// Package harness is what the benchmark suites share: a scratch folder, the
// built command, the peers' Python, timing and tables.
package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Env is one run of the benchmarks, from the root of the repository.
type Env struct {
	// Seed seeds the test problems.
	Seed uint64
	// Only narrows the cases; see Wants.
	Only string
	// Data is the folder of the measured data sets, which may be absent.
	Data string

	dir, product string
}

// Open makes the scratch folder.
func (e *Env) Open() (err error) {
	if _, err := os.Stat("bench/peers"); err != nil {
		return errors.New("run the benchmarks from the root of the repository")
	}
	e.dir, err = os.MkdirTemp("", "anchored-bench")
	return err
}

// Close removes the scratch folder.
func (e *Env) Close() { _ = os.RemoveAll(e.dir) }

// Path names a scratch file.
func (e *Env) Path(name string) string { return filepath.Join(e.dir, name) }

// Wants reports whether the case of that name is to be run.
func (e *Env) Wants(name string) bool { return strings.Contains(name, e.Only) }

// DataFile returns the path of a measured data file, and says so if it is absent.
func (e *Env) DataFile(name string) (path string, found bool) {
	path = filepath.Join(e.Data, name)
	if _, err := os.Stat(path); err != nil {
		fmt.Fprintf(os.Stderr, "skipped: %s is absent; name its folder with -data\n", path)
		return path, false
	}
	return path, true
}

// Process is what one run of a program took.
type Process struct {
	Elapsed time.Duration
	// PeakBytes is the largest resident memory, or 0 where the system does not say.
	PeakBytes int64
}

// Anchored runs the command line, which it builds the first time, and decodes
// its standard output into result, unless that is nil. Exit status 3, which
// comes with a report, is no error.
func (e *Env) Anchored(result any, args ...string) (Process, error) {
	if e.product == "" {
		path := e.Path("anchored")
		build := exec.Command("go", "build", "-o", path, "./cmd/anchored")
		build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
		if out, err := build.CombinedOutput(); err != nil {
			return Process{}, fmt.Errorf("building the command: %w\n%s", err, out)
		}
		e.product = path
	}
	return Run(exec.Command(e.product, args...), result)
}

// Python runs a script of bench/peers in the peers' environment, and decodes its
// standard output into result, unless that is nil.
func (e *Env) Python(result any, script string, args ...string) (Process, error) {
	python := filepath.Join(cmp.Or(os.Getenv("ANCHORED_PEERS"), ".peers"), "bin", "python")
	if _, err := os.Stat(python); err != nil {
		return Process{}, errors.New("the peers are not installed: run bench/install-peers, or set ANCHORED_PEERS to their environment")
	}
	cmd := exec.Command(python, append([]string{"-B", filepath.Join("bench", "peers", script)}, args...)...)
	// OpenBLAS is fastest on the kernels that it picks for itself.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	return Run(cmd, result)
}

// Run runs any program as Anchored does.
func Run(cmd *exec.Cmd, result any) (Process, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	process := Process{Elapsed: time.Since(began)}
	if err != nil && cmd.ProcessState.ExitCode() != 3 {
		return process, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes())
	}
	process.PeakBytes = peakBytes(cmd.ProcessState)
	if result != nil {
		if err := json.Unmarshal(stdout.Bytes(), result); err != nil {
			return process, fmt.Errorf("reading the output of %s: %w", cmd, err)
		}
	}
	return process, nil
}
