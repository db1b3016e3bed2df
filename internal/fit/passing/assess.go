package passing

import (
	"math"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// Posterior is what the data say of x, near a fit.
type Posterior struct {
	Found
	// Variances are those of the reals of x around the mean X.
	Variances []float64
}

// Assess lets the messages settle from a fit, whose outliers may be nil, and which
// had so many reals to choose. It starts unsure enough to leave a false minimum. It
// returns nil if the messages lead nowhere.
func Assess(m *monitor.Monitor, e *problem.Equations, c Curve, x []float64, outliers []bool, freedom float64) *Posterior {
	const steps, firstDoubt, listed, unlisted = 60, 0.1, 0.9, 0.05
	r := newRows(m, e, c, false)
	scale := r.scale()
	if !(scale > 0) {
		return nil
	}
	law := r.whitenedLaw()
	run := newVector(r, law, 0, 0)
	r.A.Apply(run.p, x)
	r.Noise, run.power = r.residualNoise(run.p, outliers, freedom, scale)
	if !(run.power > 0) {
		return nil
	}
	run.v = firstDoubt * run.power
	r.suspect(func(i int) float64 {
		if outliers != nil && outliers[i] {
			return listed
		}
		return unlisted
	})
	calm := calm{below: 1}
	step := 0
	for ; step < steps && !calm.after(run) && m.Alive(); step++ {
		run.power = run.step(1)
		r.learnNoise(run.heard, scale)
		r.errors.Learn(run.heard[sumCount:], r.count)
	}
	if math.IsNaN(run.v) || step == 0 {
		return nil
	}
	w := float64(r.A.Width())
	gain := law.gain(run.precision, run.power*r.count*w) / w
	posterior := &Posterior{Found: run.found(step), Variances: make([]float64, len(x))}
	for i, inverse := range law.inverseDiagonal() {
		posterior.Variances[i] = gain * inverse
	}
	return posterior
}

// residualNoise fits the noise to the residuals of the blocks z, which it scales
// as the rows are. It returns their mean square too.
func (r *rows) residualNoise(z []float64, outliers []bool, freedom, scale float64) (noise Noise, power float64) {
	w, sums := r.A.Width(), make([]float64, 4)
	for i, at := range r.readings {
		block := z[i*w:][:w]
		t := block[0]
		if r.Radial {
			t = math.Hypot(t, block[w-1]*float64(w-1))
		}
		for c := range block {
			block[c] *= r.shrink[i]
			sums[0] += block[c] * block[c]
		}
		if mean, _ := r.At(t + r.offset(i)); r.isUsed(i) && !at.saturated && (outliers == nil || !outliers[i]) {
			sums[1]++
			sums[2] += at.precision * (at.y - mean) * (at.y - mean)
			sums[3] += r.height(mean)
		}
	}
	r.A.Sum(sums)
	variance := max(sums[2]/max(sums[1]-freedom, 1), finestNoise*finestNoise*scale*scale)
	if noise.Floor = variance; sums[3] > 0 {
		noise = Noise{Floor: variance / 2, Gain: variance / 2 * sums[1] / sums[3]}
	}
	return noise, sums[0] / r.count
}
