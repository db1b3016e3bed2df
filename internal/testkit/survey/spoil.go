package survey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/study/synth"
)

// addNoise adds none, or up to 15% of the observations' root mean square.
// Intensities may be photon counts.
func (d *drawing) addNoise(clean []float64, areIntensities bool) []float64 {
	share := pick(d, 0, 0, 0.01, 0.03, 0.08, 0.15)
	if share == 0 {
		return slices.Clone(clean)
	}
	count := float64(len(clean))
	noise := synth.Noise{Kind: synth.Gaussian, Level: share * floats.Norm(clean, 2) / math.Sqrt(count)}
	if areIntensities && d.IntN(2) == 0 {
		noise = synth.Noise{Kind: synth.Poisson, Level: noise.Level * noise.Level * count / floats.Sum(clean)}
	}
	d.note("%.0f%% %s noise", 100*share, noise.Kind)
	return noise.Apply(clean, d.seed)
}

func (d *drawing) addGrossErrors(y []float64) {
	if share := pick(d, 0, 0, 0, 0, 0, 0.05, 0.15, 0.3, 0.45); share > 0 {
		kind := pick(d, synth.Swapped, synth.Zeroed, synth.Inflated)
		d.note("%.0f%% %s", 100*share, kind)
		kind.Spoil(y, share, d.seed)
	}
}
