package calibrate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

const (
	// The cautions keep dimly lit pixels from racing after noise. With less, some simulated scans diverge.
	objectCaution, probeCaution = 0.1, 0.5
	// momentum is about the most under which dim frames stay stable.
	momentum = 0.7
	// mostTeachers is the number of frames in a sweep of a scan that correct what all frames share.
	mostTeachers = 128
)

// moving returns the corrections that the next sweep makes. A blank object says
// nothing of the probe, and a rough one little of the rest.
func (m *model) moving() Corrections {
	switch m.age {
	case 0:
		return 0
	case 1:
		return m.free & (Probe | Background)
	}
	return m.free
}

// sweep makes the model agree with one frame after another. With d what the
// exit wave P W lacks, and L the probe's light,
//
//	W += step conj(P) d / ((1 - caution) L + caution max L)
//
// and the probe likewise. It gives up between frames once stop says so.
func (m *model) sweep(threads int, stop func() bool) {
	moving, order := m.moving(), m.order()
	m.coast(moving)
	stray, misfits := newStray(m, moving), make([]float64, len(m.energies))
	visit := func(frame int, moving Corrections, stray *strayLight) {
		if !stop() {
			c := m.borrow()
			misfits[frame] = c.visit(m, frame, moving, stray)
			m.cameras.Put(c)
		}
	}
	// The other frames change only their own windows, so those that do not overlap can go at the same time.
	teachers := len(order)
	if m.kind.Scans() {
		teachers = min(teachers, mostTeachers)
	}
	for _, frame := range order[:teachers] {
		visit(frame, moving, stray)
	}
	pool := parallel.NewPool(threads)
	for rest := order[teachers:]; len(rest) > 0; {
		count := m.gatherApart(rest)
		pool.Run(count, func(i int) { visit(rest[i], moving&^Probe, nil) })
		rest = rest[count:]
	}
	if m.kind == optics.FourierPtychography && moving.Has(Positions) && !moving.Has(jitter) {
		m.follow(m.train)
	}
	stray.apply(m)
	if moving.Has(Gains) {
		m.centreGains()
	}
	misfit := math.Sqrt(floats.Sum(misfits) / orOne(floats.Sum(pick(m.energies, m.train))))
	m.age, m.misfit, m.gaining = m.age+1, misfit, misfit < m.misfit
}

// gatherApart moves to the front some frames whose windows do not overlap, and returns their number.
func (m *model) gatherApart(frames []int) (count int) {
	const most, lookAhead = 16, 64
	for i := 0; i < min(len(frames), lookAhead) && count < most; i++ {
		p := m.positions[frames[i]]
		overlaps := func(k int) bool {
			return math.Abs(p[0]-m.positions[k][0]) < float64(m.frame.Rows+1) && math.Abs(p[1]-m.positions[k][1]) < float64(m.frame.Cols+1)
		}
		if !slices.ContainsFunc(frames[:count], overlaps) {
			frames[count], frames[i] = frames[i], frames[count]
			count++
		}
	}
	return count
}

// visit corrects the model by one frame, and returns the squared misfit that it met.
func (c *camera) visit(m *model, frame int, moving Corrections, stray *strayLight) (misfit float64) {
	if m.kind == optics.FourierPtychography && moving.Has(Positions|jitter) {
		c.search(m, frame)
	}
	c.expose(m, frame)
	if misfit = c.compare(m, frame); moving.Has(Gains) {
		misfit = c.fitGain(m, frame)
	}
	stray.add(m, c, frame)
	c.correct(m, frame, moving)
	return misfit
}

// order is random, so that no direction of a scan is favoured. A spectrum
// grows best from its bright middle outward.
func (m *model) order() []int {
	order := slices.Clone(m.train)
	if m.kind == optics.FourierPtychography {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(m.energies[b], m.energies[a]) })
		return order
	}
	rand.New(rand.NewPCG(m.seed, uint64(m.age))).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// coast carries the object and the probe on in the direction of the last sweep,
// if that gained. A measured spectrum is only spoiled by it.
func (m *model) coast(moving Corrections) {
	if m.age < 3 || !m.gaining || m.kind == optics.FourierPtychography {
		m.before = nil
		return
	}
	now := [][]complex64{m.object}
	if moving.Has(Probe) {
		now = append(now, m.probes...)
	}
	last := m.before
	m.before = cloneAll(now)
	for i, z := range last {
		wave.Combine(wave.Parts(now[i]), 1+momentum, wave.Parts(now[i]), -momentum, wave.Parts(z))
	}
}

// correct moves the window, and as much else as is moving, toward a frame that has been compared.
func (c *camera) correct(m *model, frame int, moving Corrections) {
	c.recall(m)
	was := m.positions[frame]
	if moving.Has(Positions) && m.kind.Scans() {
		c.slide(m, frame)
	}
	now, cols := m.positions[frame], m.frame.Cols
	m.positions[frame] = was
	step, caution := m.step, float32(objectCaution)
	if m.kind == optics.FourierPtychography {
		caution = 1
	}
	if m.age == 0 {
		step = 1
	}
	wave.Reciprocals(c.weights, step, 1-caution, caution*wave.Max(c.weights)+darkest)
	wave.Weigh(c.sum, c.weights)
	m.eachRow(frame, func(i, at int) { wave.Add(m.object[at:][:cols], c.sum[i:]) })
	m.positions[frame] = now
	if moving.Has(Probe) {
		c.correctProbe(m)
	}
}

func (c *camera) correctProbe(m *model) {
	clear(c.weights)
	wave.AddSquares(c.weights, c.window)
	if m.kind == optics.FourierPtychography {
		// One bright frequency outshines the rest, so the mean, and not the maximum, must guard the step.
		const step, caution = 0.1, 0.1
		mean := float32(wave.Dot(c.weights, m.aperture) / orOne(wave.Dot(m.aperture, m.aperture)))
		wave.Reciprocals(c.weights, step*m.step, 1-caution, caution*mean+darkest)
		wave.Weigh(c.window, m.aperture)
	} else {
		wave.Reciprocals(c.weights, m.step, 1-probeCaution, probeCaution*wave.Max(c.weights)+darkest)
	}
	wave.Weigh(c.window, c.weights)
	for i, probe := range m.probes {
		if !m.shifts {
			fft.AddConjProduct(probe, c.window, c.fields[i])
			continue
		}
		clear(c.sum)
		fft.AddConjProduct(c.sum, c.window, c.fields[i])
		c.team.Transform(c.sum, fft.Forward)
		fft.AddConjProduct(probe, c.ramp, c.sum)
	}
}

// centreGains gives the gains a median of 1, and the object their scale.
func (m *model) centreGains() {
	if m.free.Has(Probe) {
		m.levelGains()
	}
	middle := median(pick(m.gains, m.train))
	for _, k := range m.train {
		m.gains[k] /= middle
	}
	wave.Scale(m.object, float32(math.Sqrt(float64(middle))))
}

// levelGains takes any steady rise of the gains along the scan into the object.
// A free probe can make up for that, so the frames do not say whose rise it is.
func (m *model) levelGains() {
	trend := m.plane(func(k int) float64 { return math.Log(float64(m.gains[k])) })
	trend.mean = 0
	for _, k := range m.train {
		m.gains[k] /= float32(math.Exp(trend.at(m.stated[k])))
	}
	tilt := func(z []complex64, cols int, sign float64, origin [2]float64) {
		across := make([]float32, cols)
		for c := range across {
			across[c] = float32(math.Exp(sign * trend.slope[1] * (float64(c) - origin[1]) / 2))
		}
		for r := range len(z) / cols {
			wave.Weigh(z[r*cols:][:cols], across)
			wave.Scale(z[r*cols:][:cols], float32(math.Exp(sign*trend.slope[0]*(float64(r)-origin[0])/2)))
		}
	}
	middle, modes := [2]float64{float64(m.frame.Rows / 2), float64(m.frame.Cols / 2)}, m.modes()
	tilt(m.object, m.size.Cols, 1, [2]float64{trend.middle[0] + middle[0], trend.middle[1] + middle[1]})
	for _, mode := range modes {
		tilt(mode, m.frame.Cols, -1, middle)
	}
	m.setProbes(modes)
}

// strayLight sums, for each pixel, the slope and the curvature of the misfit in the background.
type strayLight struct {
	slope, curvature []float32
	perPixel         bool
}

// newStray returns nil, which does nothing, if the background is not moving.
func newStray(m *model, moving Corrections) *strayLight {
	if !moving.Has(Background) {
		return nil
	}
	return &strayLight{make([]float32, m.pixels), make([]float32, m.pixels), moving.Has(glow)}
}

func (s *strayLight) add(m *model, c *camera, frame int) {
	if s == nil {
		return
	}
	wave.Combine(c.weights, m.gains[frame], c.intensity, 1, m.background)
	wave.Reciprocals(c.weights, 0.5, 1, 0)
	wave.Combine(s.slope, 1, s.slope, 1, c.pull)
	wave.Combine(s.curvature, 1, s.curvature, 1, c.weights)
}

func (s *strayLight) apply(m *model) {
	if s == nil {
		return
	}
	const widest, least = 3, 1e-8
	step := float32(wave.Dot(s.slope, m.ones) / wave.Dot(s.curvature, m.ones))
	for i, b := range m.background {
		if s.perPixel {
			step = s.slope[i] / s.curvature[i]
		}
		m.background[i] = max(min(b+step, widest*b), b/widest, least)
	}
}
