package calibrate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// FewestFrames is the least number of frames of which some can be spared.
const FewestFrames = 12

// holdOut splits frames into those to fit and about one in so many to predict.
// These lie inside the scan, where the others light what they see.
func (m *model) holdOut(frames []int, oneIn int) (train, held []int) {
	const fewest, most, rim = 3, 32, 0.1
	if len(frames) < FewestFrames {
		return frames, nil
	}
	var low, high [2]float64
	for axis := range low {
		var along []float64
		for _, k := range frames {
			along = append(along, m.stated[k][axis])
		}
		slices.Sort(along)
		skip := int(rim * float64(len(along)))
		low[axis], high[axis] = along[skip], along[len(along)-1-skip]
	}
	brightest := slices.MaxFunc(frames, func(a, b int) int { return cmp.Compare(m.energies[a], m.energies[b]) })
	onRim := func(k int) int {
		p := m.stated[k]
		switch {
		case k == brightest || m.energies[k] == 0:
			return 2
		case p[0] <= low[0] || p[0] >= high[0] || p[1] <= low[1] || p[1] >= high[1]:
			return 1
		}
		return 0
	}
	order := slices.Clone(frames)
	rand.New(rand.NewPCG(m.seed, 0x686f6c64)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	slices.SortStableFunc(order, func(a, b int) int { return onRim(a) - onRim(b) })
	count := min(max(len(frames)/oneIn, fewest), most)
	return slices.Sorted(slices.Values(order[count:])), slices.Sorted(slices.Values(order[:count]))
}

// scores holds the relative misfit of the amplitudes of each of some frames.
type scores []float64

// mean is infinite if the model has diverged.
func (s scores) mean() float64 {
	if mean := stat.Mean(s, nil); mean < math.Inf(1) {
		return mean
	}
	return math.Inf(1)
}

// beats reports whether s is lower than other by that share, and by more than
// the scatter between the frames explains.
func (s scores) beats(other scores, share float64) bool {
	const deviations = 1.5
	gains := make([]float64, len(s))
	for i := range gains {
		gains[i] = other[i] - s[i]
	}
	mean, deviation := stat.MeanStdDev(gains, nil)
	return s.mean() < (1-share)*other.mean() && !(mean < deviations*deviation/math.Sqrt(float64(len(s))))
}

// judges returns the frames that score the model: its own, if none could be spared.
func (m *model) judges() []int {
	if m.held == nil {
		return m.train
	}
	return m.held
}

// placing is the correction under which each frame has a position of its own.
func (m *model) placing() Corrections {
	if m.kind == optics.FourierPtychography {
		return jitter
	}
	return Positions
}

// score predicts the held-out frames. Nothing else can tell such a frame's gain,
// so it is fitted, and so is its position if placed is set. Models are compared under one setting.
func (m *model) score(placed bool) scores { return m.predict(m.judges(), placed, nil) }

// predict is score for any frames. It shows each to look, unless that is nil.
func (m *model) predict(frames []int, placed bool, look func(c *camera, frame int)) (s scores) {
	trial := *m
	trial.positions, trial.gains = slices.Clone(m.positions), slices.Clone(m.gains)
	if placed && !m.shifts && m.kind.Scans() {
		trial.free |= Positions
		trial.setProbes(m.modes())
	}
	if m.kept.Has(Positions|jitter) && m.held != nil {
		trial.follow(frames)
	}
	c := m.borrow()
	defer m.cameras.Put(c)
	for _, k := range frames {
		s = append(s, math.Sqrt(c.adopt(&trial, k, placed)/orOne(m.energies[k])))
		if look != nil {
			look(c, k)
		}
	}
	return s
}

// adopt fits a frame's gain, and its position if placed is set, with all else
// fixed. It returns the squared misfit.
func (c *camera) adopt(m *model, frame int, placed bool) (misfit float64) {
	const slides, still, gainSteps = 12, 0.03, 3
	for i := 0; placed && i < slides; i++ {
		was := m.positions[frame]
		if m.kind == optics.FourierPtychography {
			c.search(m, frame)
		} else {
			c.expose(m, frame)
			c.compare(m, frame)
			c.fitGain(m, frame)
			c.recall(m)
			c.slide(m, frame)
		}
		if distance(was, m.positions[frame]) < still {
			break
		}
	}
	c.expose(m, frame)
	c.compare(m, frame)
	for range gainSteps {
		misfit = c.fitGain(m, frame)
	}
	return misfit
}

// empty returns the frame of a model with no object: the mean frame or, behind a pupil, a flat one.
func (m *model) empty() []float32 {
	if m.kind == optics.FourierPtychography {
		return m.ones
	}
	return m.meanFrame(m.train)
}

// baseline scores the empty frame.
func (m *model) baseline() (s scores) {
	mean := m.empty()
	for _, k := range m.judges() {
		var along, length float64
		for i, a := range m.measured(k) {
			if !wave.IsBound(a) {
				along, length = along+float64(a*mean[i]), length+float64(mean[i]*mean[i])
			}
		}
		s = append(s, math.Sqrt(max(1-along*along/orOne(length*m.energies[k]), 0)))
	}
	return s
}

// photonNoise returns the score that counting photons would leave a perfect
// model, or 0 if the intensities are not counts.
func (m *model) photonNoise() (s scores) {
	if !m.counts {
		return make(scores, len(m.judges()))
	}
	photons := m.unit * m.unit
	m.predict(m.judges(), false, func(c *camera, k int) {
		variance := 0.0
		for i, a := range m.measured(k) {
			if !wave.IsBound(a) {
				// This is within a tenth of the mean of (sqrt(count) - sqrt(mean))^2.
				mean := photons * float64(m.gains[k]*c.intensity[i]+m.background[i])
				variance += min(1.6*mean/(1+2.2*mean), 0.25+0.3/max(mean, 1.5))
			}
		}
		s = append(s, math.Sqrt(variance/photons/orOne(m.energies[k])))
	})
	return s
}

// whiteNoise returns the part of the score that changes from pixel to pixel. An
// error of the model is about as smooth as the object's mark on a frame, so where
// that mark is smooth the two can be told apart. Elsewhere the result is 0.
func (m *model) whiteNoise() (s scores) {
	const smooth = 0.3
	empty := m.empty()
	m.predict(m.judges(), m.kept.Has(m.placing()), func(c *camera, k int) {
		gaps, mark := c.pull, c.weights
		for i, a := range m.measured(k) {
			mark[i], gaps[i] = float32(math.Sqrt(float64(c.intensity[i]))), max(a, 0)*gaps[i]/max(1+gaps[i], darkest)
			if a == 0 && !wave.IsBound(a) {
				gaps[i] = -mark[i]
			}
		}
		wave.Combine(mark, 1, mark, float32(-wave.Dot(mark, empty)/orOne(wave.Dot(empty, empty))), empty)
		white := 0.0
		if likeness := wave.Dot(mark[1:], mark) / orOne(wave.Dot(mark, mark)); likeness > smooth {
			white = max(wave.Dot(gaps, gaps)-max(wave.Dot(gaps[1:], gaps), 0)/likeness, 0)
		}
		s = append(s, math.Sqrt(white/orOne(m.energies[k])))
	})
	return s
}
