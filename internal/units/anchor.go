package units

import (
	"github.com/anchored/anchored/internal/anchor"
	"github.com/anchored/anchored/internal/monitor"
	"github.com/anchored/anchored/internal/problem"
)

// Anchor is the automatic anchor for a link of several units: the mean gradient
// at the rough fit. It returns nil for other links.
func Anchor(watch *monitor.Monitor, e *problem.Equations) (direction []float64, name string, err error) {
	if e.A.Units() == 1 || e.A.Group() > 1 {
		return nil, "", nil
	}
	return anchor.MeanGradient(e, find(watch, e, request{robust: true}).X), "moment", nil
}
