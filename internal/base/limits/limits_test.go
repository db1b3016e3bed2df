package limits

import (
	"errors"
	"runtime/debug"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func TestACapBindsDataAndCopiesButNotTheSolver(t *testing.T) {
	const limit = 64 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	if err := Memory(limit+1, "an array"); !errors.Is(err, fault.ErrInput) {
		t.Errorf("an array above the cap gives %v", err)
	}
	if err := Workspace(limit+1, "the vectors"); err != nil {
		t.Error(err)
	}
	if err := Workspace(1e18, "the vectors"); !errors.Is(err, fault.ErrInput) {
		t.Errorf("an exabyte of vectors gives %v", err)
	}
	if !Affords(limit/8) || Affords(limit/2) {
		t.Error("a copy may take an eighth of the cap, and not a half")
	}
}
