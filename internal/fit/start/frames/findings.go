package frames

import (
	"fmt"
	"strings"

	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/fit/verdict"
)

// findings tells the user what a calibration found wrong with the data.
func findings(found *calibrate.Result) (all []verdict.Finding) {
	note := func(code, format string, args ...any) {
		all = append(all, verdict.Findingf(verdict.Warning, code, format, args...))
	}
	if found.Axes.Transposed {
		note("transposed_frames", "the frames are transposed against the scan, or its axes are swapped, and the fit has allowed for that")
	}
	var turns []string
	if found.Axes.Swapped && !found.Axes.Transposed {
		turns = append(turns, "rows and columns swapped")
	}
	for axis, reversed := range found.Axes.Reversed {
		if reversed {
			turns = append(turns, [...]string{"rows", "columns"}[axis]+" reversed")
		}
	}
	if turns != nil {
		note("scan_axes", "the axes of the scan are not those of the frames: the positions were corrected, with their %s", strings.Join(turns, ", and their "))
	}
	if spoiled := found.Spoiled; spoiled != nil {
		const shown = 12
		var numbers []string
		for _, frame := range spoiled[:min(len(spoiled), shown)] {
			numbers = append(numbers, fmt.Sprint(frame+1))
		}
		if len(spoiled) > shown {
			numbers[shown-1] += fmt.Sprintf(" and %d more", len(spoiled)-shown)
		}
		note("spoiled_frames", "frames that are empty, too bright or unlike their neighbours were left out: %s (counted from 1)", strings.Join(numbers, ", "))
	}
	if found.Hot != nil {
		note("hot_pixels", "hot pixels were left out: %d in all frames", len(found.Hot))
	}
	if stray := found.Instrument.Background; len(stray) == 1 {
		note("background", "the frames have a background of %.4g, from stray light or a dark level, and the fit has allowed for it", stray[0])
	}
	return all
}
