package checkpoint

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

type state struct {
	X     []float64 `checkpoint:"X"`
	Steps int       `checkpoint:"Steps"`
}

var sample = state{X: []float64{1.0 / 3, math.Inf(-1), 5e-324}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "state")
	f, err := Open(path, "problem")
	must(t, err)
	must(t, f.Save("a", sample))
	return path
}

func TestStatesComeBackBitForBit(t *testing.T) {
	f, err := Open(saved(t), "problem")
	must(t, err)
	got := state{Steps: 7}
	if found, err := f.Load("a", &got); !found || !slices.Equal(got.X, sample.X) || got.Steps != 0 {
		t.Errorf("got %v, %v", got, err)
	}
	if found, err := f.Load("b", &got); found || err != nil {
		t.Errorf("a key that was never saved gave %v, %v", found, err)
	}
}

func TestOtherFilesAreRefusedAndKept(t *testing.T) {
	path := saved(t)
	whole, err := os.ReadFile(path)
	must(t, err)
	refused := func(data []byte, fingerprint, reason string) {
		t.Helper()
		must(t, os.WriteFile(path, data, 0o600))
		if _, err := Open(path, fingerprint); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want bad input that says %q", err, reason)
		}
		if kept, _ := os.ReadFile(path); !bytes.Equal(kept, data) {
			t.Error("the file has changed")
		}
	}
	refused(whole, "another", "different problem")
	refused([]byte("a,b\n1,2\n"), "problem", "not a checkpoint")
	refused([]byte(magic+"\x02\x00\x00\x00"), "problem", "format version 2")
	for at := len(magic) + 4; at < len(whole); at++ {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		refused(flipped, "problem", "damaged")
		refused(whole[:at], "problem", "damaged")
	}
}

func TestTheFormatDoesNotHangOnGoNames(t *testing.T) {
	f, err := Open(saved(t), "problem")
	must(t, err)
	var renamed struct {
		Point []float64 `checkpoint:"X"`
	}
	if _, err := f.Load("a", &renamed); err != nil || !slices.Equal(renamed.Point, sample.X) {
		t.Errorf("a renamed field holds %v, %v", renamed.Point, err)
	}
	if err := f.Put("b", []struct{ Untagged int }{{1}}); err == nil || !strings.Contains(err.Error(), "Untagged") {
		t.Errorf("a field without a tag gave %v", err)
	}
}
