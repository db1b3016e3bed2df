package dataio

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func samplePath(spec string) string { return filepath.Join("testdata", "arrays", spec) }

func tempFile[T string | []byte](t testing.TB, data T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sameReal(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func matrixOf(rows, cols int, reals ...float64) *Array {
	return &Array{Shape: []int{rows, cols}, Complex: len(reals) > rows*cols, Data: reals}
}

func wantArray(t *testing.T, spec string, opt Options, want *Array) {
	t.Helper()
	got, err := Read(spec, opt)
	if err != nil {
		t.Error(err)
		return
	}
	compareArrays(t, spec, got, want)
}

func compareArrays(t *testing.T, label string, got, want *Array) {
	t.Helper()
	values := must(got.Dense())
	if !slices.Equal(got.Shape, want.Shape) || got.Complex != want.Complex || !slices.EqualFunc(values, must(want.Dense()), sameReal) {
		t.Errorf("%s is %v %v, want %v %v", label, got.Shape, values, want.Shape, must(want.Dense()))
	}
}

func wantRefusal(t *testing.T, spec string, opt Options, reason string) {
	t.Helper()
	path, _ := Split(spec)
	if _, err := Read(spec, opt); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want bad input that names the file and says %q", err, reason)
	}
}
