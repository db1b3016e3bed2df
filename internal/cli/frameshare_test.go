package cli

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/data/dataio"
)

func TestRanksReadTheirOwnFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	for simulate, instrument := range map[string]string{
		"--masks 7 --size 12":  "--masks p/masks.npy",
		"--pupil 12 --size 18": "--pupil p/pupil.npy --windows p/windows.npy --size 18",
	} {
		if err := onSimulatedRanks(t, 1, "simulate --out p "+simulate)[0]; err != nil {
			t.Fatal(err)
		}
		for _, command := range []string{"solve", "fit", "fit --refine none"} {
			line := command + " --model square --obs p/obs.npy " + instrument
			if alone := estimateOn(t, 1, line); floats.Distance(estimateOn(t, 3, line), alone, 2) > 1e-5*floats.Norm(alone, 2) {
				t.Errorf("%s: three ranks differ from one", line)
			}
		}
		changeArray(t, "p/obs.npy", func(a *dataio.Array) { a.Data[len(a.Data)-1] = math.NaN() })
		err := errors.Join(onSimulatedRanks(t, 3, "fit --refine none --model square --obs p/obs.npy "+instrument)...)
		if err == nil || !strings.Contains(err.Error(), "the first of rank 2") {
			t.Errorf("a fault in the last frame should be found by the last rank alone, and the error is %v", err)
		}
	}
}
