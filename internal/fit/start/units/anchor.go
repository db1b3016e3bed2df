package units

import (
	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// Anchor is the automatic anchor for a link of several units: the mean gradient
// at the rough fit. It makes none for other links.
func Anchor(watch *monitor.Monitor, e *problem.Equations) anchor.Made {
	if e.A.Units() == 1 || e.A.Group() > 1 {
		return anchor.Made{}
	}
	x := find(watch, e, request{key: findingKey, robust: true}).X
	return anchor.Made{Direction: anchor.MeanGradient(e, x), Name: "moment", At: x}
}
