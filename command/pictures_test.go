package command_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/anchored/anchored/command"
)

// TestFaultyFramesGiveTheTruth runs stacks that once gave a wrong picture and called it plausible.
func TestFaultyFramesGiveTheTruth(t *testing.T) {
	const folder = "../../shared/faults/verdicts/"
	if _, err := os.Stat(folder); err != nil || testing.Short() {
		t.Skip("the files are absent, or the run is short")
	}
	for _, c := range []struct {
		file, frames, arrays string
		mostError            float64
	}{
		{"scan", "blank", "probe windows", 0.02},
		{"scan", "gap", "probe windows", 0.02},
		{"scan", "gapmax", "probe windows", 0.02},
		{"scan", "transposed", "probe windows", 0.02},
		{"stray-light", "y", "pupil windows", 0.035},
		{"focus", "y", "masks", 1e-4},
		{"loose-support", "y", "masks support", 1e-4},
	} {
		path := folder + c.file + ".npz:"
		options := command.Options{"model": "square", "obs": path + c.frames, "truth": path + "truth"}
		for name := range strings.FieldsSeq(c.arrays) {
			options[name] = path + name
		}
		if options["windows"] != nil {
			options["size"] = "40x40"
		}
		if options["support"] != nil {
			options["nonneg"] = true
		}
		report, err := command.Run(t.Context(), "fit", options)
		if err != nil {
			t.Fatal(err)
		}
		var got struct {
			Verdict string
			Error   float64
		}
		text, _ := report.MarshalJSON()
		if err := json.Unmarshal(text, &got); err != nil || got.Verdict == "doubtful" || got.Error == 0 || got.Error > c.mostError {
			t.Errorf("%s %s: %s with an error of %.2g (%v)", c.file, c.frames, got.Verdict, got.Error, err)
		}
	}
}
