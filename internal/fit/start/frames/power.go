package frames

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

const otherPowerCode = "other_power"

// otherPower returns a warning if frames that were given as amplitudes fit
// better as intensities, or the reverse. Both fits are measured as the first
// was made, which favours the user's choice.
func (r *recovery) otherPower(found *state.Candidate) (warning string) {
	var there, back func(float64) float64
	squared := func(v float64) float64 { return v * v }
	switch r.given.Link {
	case link.Abs():
		there, back, warning = math.Sqrt, squared, "the frames fit better as intensities than as amplitudes: try the square model"
	case link.Square():
		there, back, warning = squared, math.Sqrt, "the frames fit better as amplitudes than as intensities: try the abs model"
	}
	if there == nil || found.Anchored || found.Misfit < quiet || found.Misfit < min(r.photonNoise(), bright) || !r.Monitor.Alive() {
		return ""
	}
	model := *r.Model
	model.Y = make([]float64, len(r.Y))
	for m, b := range r.Y {
		model.Y[m] = there(b)
	}
	other, x := *r, slices.Clone(found.X)
	other.sweeper = newSweeper(&model, r.stack)
	kernel.Scale(x, math.Sqrt(other.energy/r.energy))
	other.run(powerStage, x, other.rush)
	misfit := []float64{0}
	r.A.Pass(nil, misfit, x, func(lo, _ int, z, sums []float64) {
		for i, v := range kernel.Complexes(z) {
			sums[0] += squared(r.gap(lo+i, back(math.Sqrt(square(v)))))
		}
	})
	if r.otherMisfit = r.relative(misfit[0] / 2); r.otherMisfit < 0.9*found.Misfit {
		return warning
	}
	return ""
}
