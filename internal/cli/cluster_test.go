package cli

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/cluster"
)

const simulatedData = " --design p/design.npy --obs p/obs.npy"

// onSimulatedRanks runs a command line on ranks within this process, and returns each one's error.
func onSimulatedRanks(t *testing.T, size int, line string) []error {
	// Ranks that share a process may undo one another's --memory out of order.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	errs := make([]error, size)
	cluster.Simulate(size, func(ranks cluster.Reducer) {
		a := &app{ctx: t.Context(), stdout: io.Discard, stderr: io.Discard}
		a.join(ranks)
		errs[ranks.Rank()] = a.execute(strings.Fields(line))
	})
	return errs
}

// estimateOn returns what a command line writes when it runs on that many ranks.
func estimateOn(t *testing.T, size int, line string) []float64 {
	t.Helper()
	if err := errors.Join(onSimulatedRanks(t, size, line+" --out x.npy")...); err != nil {
		t.Fatalf("%s, on %d ranks: %v", line, size, err)
	}
	x := storedArray(t, "x.npy").Data
	if err := os.Remove("x.npy"); err != nil {
		t.Fatal(err)
	}
	return x
}

func storedArray(t *testing.T, path string) *dataio.Array {
	t.Helper()
	a, err := dataio.Read(path, dataio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func changeArray(t *testing.T, path string, change func(*dataio.Array)) {
	t.Helper()
	a := storedArray(t, path)
	change(a)
	if err := dataio.Write(path, a); err != nil {
		t.Fatal(err)
	}
}

// simulateHere moves the test to a new folder, with a problem in p.
func simulateHere(t *testing.T, flags string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := onSimulatedRanks(t, 1, "simulate --out p "+flags)[0]; err != nil {
		t.Fatal(err)
	}
}

// expectOneAnswer compares one process that holds the design with three ranks, and with a design on disk.
func expectOneAnswer(t *testing.T, line string) {
	t.Helper()
	want := estimateOn(t, 1, line)
	for _, c := range []struct {
		size  int
		flags string
	}{{3, ""}, {1, " --memory 1kB"}, {2, " --memory 1kB"}} {
		if err := compareReals(estimateOn(t, c.size, line+c.flags), want); err != nil {
			t.Errorf("%s, on %d ranks: %v", line+c.flags, c.size, err)
		}
	}
}

func TestRanksAndDiskChangeNoAnswer(t *testing.T) {
	for _, c := range []struct{ model, problem, solve, fit string }{
		{"square", "--complex --dim 8 --equations 101", "", ""},
		{"square", "--complex --dim 8 --equations 101 --noise gaussian:0.05", "--noise gaussian:0.05", ""},
		{"relu", "--dim 8 --equations 101 --correlation 0.9 --noise laplace:0.02", "--noise laplace:0.05 --l1 0.01", "--noise laplace"},
		{"linear", "--dim 2 --equations 1201 --noise laplace:0.1", "--noise laplace:0.1", "--noise laplace"},
		{"exp", "--dim 5 --equations 101 --noise poisson", "--noise poisson", "--noise poisson"},
		{"square", "--dim 40 --equations 101 --sparsity 3", "--l1 0.2 --anchor sparse:3", "--sparsity 3"},
		{"linear", "--dim 40 --equations 101 --sparsity 3 --noise gaussian:0.05", "--l1 0.2 --noise gaussian:0.05", "--l1 auto"},
		{"relu", "--shape 6x6 --rank 1 --equations 61", "--shape 6x6 --nuclear 0.5", "--shape 6x6 --rank 1"},
		{"max --units 2", "--dim 4 --equations 101", "", ""},
	} {
		t.Run(c.model+" "+c.problem, func(t *testing.T) {
			simulateHere(t, "--model "+c.model+" "+c.problem)
			expectOneAnswer(t, "solve --model "+c.model+" "+c.solve+simulatedData)
			expectOneAnswer(t, "fit --model "+c.model+" "+c.fit+simulatedData)
		})
	}
}

// Two columns are fewer than three ranks, which then share rows. Five are shared out whole.
func TestRanksShareColumnsOfObservations(t *testing.T) {
	for _, columns := range []int{2, 5} {
		simulateHere(t, "--model relu --dim 6 --equations 71")
		changeArray(t, "p/obs.npy", func(y *dataio.Array) {
			scaled := make([]float64, len(y.Data)*columns)
			for i := range scaled {
				scaled[i] = y.Data[i/columns] * float64(1+i%columns)
			}
			y.Shape, y.Data = []int{len(y.Data), columns}, scaled
		})
		var want []float64
		for _, entry := range storedArray(t, "p/truth.npy").Data {
			for column := range columns {
				want = append(want, entry*float64(1+column))
			}
		}
		for _, command := range []string{"solve", "fit"} {
			if err := compareReals(estimateOn(t, 3, command+" --model relu"+simulatedData), want); err != nil {
				t.Errorf("%s with %d columns: %v", command, columns, err)
			}
		}
	}
}

func TestEveryLayoutCanStayOnDisk(t *testing.T) {
	simulateHere(t, "--model linear --dim 6 --equations 71 --noise gaussian:0.1")
	line := "fit --model linear" + simulatedData
	changeArray(t, "p/design.npy", func(a *dataio.Array) {
		for _, v := range a.Data {
			a.Data32 = append(a.Data32, float32(v))
		}
		a.Data = nil
	})
	expectOneAnswer(t, line)

	// The same bytes, read by columns, are another design. The observations are then mere noise.
	file, err := os.ReadFile("p/design.npy")
	if err == nil {
		err = os.WriteFile("p/design.npy", bytes.Replace(file, []byte("False"), []byte("True "), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	expectOneAnswer(t, "solve --model linear --budget 1"+simulatedData)
	expectOneAnswer(t, "solve --model square --budget 1 --phases"+simulatedData)
}

func TestAGapInOneRanksRows(t *testing.T) {
	simulateHere(t, "--model relu --dim 6 --equations 71 --noise gaussian:0.01")
	changeArray(t, "p/design.npy", func(a *dataio.Array) { a.Data[60*6+3] = math.NaN() })
	line := "fit --model relu" + simulatedData
	for _, err := range slices.Concat(onSimulatedRanks(t, 3, line), onSimulatedRanks(t, 1, line+" --memory 1kB")) {
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "row 61, column 4") {
			t.Errorf("the error is %v", err)
		}
	}
	expectOneAnswer(t, line+" --drop-missing")
}

func TestMoreRanksThanRows(t *testing.T) {
	simulateHere(t, "--model linear --dim 1 --equations 2")
	expectOneAnswer(t, "solve --model linear --anchor gradient"+simulatedData)
}
