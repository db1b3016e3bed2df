package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap reach 16 MB, rather than 4, before the first
// garbage collection, which costs about as much as a small problem's whole solution.
func delayFirstCollection() {
	const patient = 400
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(patient)
	runtime.AddCleanup(new([32]byte), func(usual int) {
		if chosenSince := debug.SetGCPercent(usual); chosenSince != patient {
			debug.SetGCPercent(chosenSince)
		}
	}, usual)
}
