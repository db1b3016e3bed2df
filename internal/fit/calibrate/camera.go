package calibrate

import (
	"math"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// camera carries one frame at a time from the object to the detector, and what
// it lacks there back again. One goroutine may use it at a time.
type camera struct {
	team *fft.Team64
	// probes are the modes as they fall on the window: the model's own, or those in shifted.
	probes, shifted, fields [][]complex64
	// ramp shifts a spectrum, and onward and back carry it to the detector and from it.
	window, ramp, onward, back, sum []complex64
	down, across, turned            []complex64
	intensity, pull, weights        []float32
}

func newCamera(e *experiment, plan *fft.Plan64) *camera {
	c := &camera{team: plan.NewTeam(1)}
	for _, buffer := range []*[]complex64{&c.window, &c.ramp, &c.onward, &c.back, &c.sum} {
		*buffer = make([]complex64, e.pixels)
	}
	c.down, c.across, c.turned = make([]complex64, e.frame.Rows), make([]complex64, e.frame.Cols), make([]complex64, e.frame.Cols)
	c.intensity, c.pull, c.weights = make([]float32, e.pixels), make([]float32, e.pixels), make([]float32, e.pixels)
	return c
}

func (e *experiment) borrow() *camera { return e.cameras.Get().(*camera) }

// expose computes the fields of a frame and their intensity, before gain and background.
func (c *camera) expose(m *model, frame int) {
	cols := m.frame.Cols
	m.eachRow(frame, func(i, at int) { copy(c.window[i:][:cols], m.object[at:]) })
	c.light(m, frame)
	clear(c.intensity)
	forward, _ := m.kind.Directions()
	for i, probe := range c.probes {
		z := c.fields[i]
		fft.Multiply(z, probe, c.window)
		c.team.Transform(z, forward)
		if m.kind == optics.NearField {
			fft.Multiply(z, z, c.onward)
			c.team.Transform(z, fft.Inverse)
		}
		wave.AddSquares(c.intensity, z)
	}
}

// light sets the probes and the transfer functions for a frame's place.
func (c *camera) light(m *model, frame int) {
	if c.probes = m.probes; m.masks != nil {
		c.probes = m.masks[frame:][:1]
	}
	for len(c.fields) < len(c.probes) {
		c.fields, c.shifted = append(c.fields, make([]complex64, m.pixels)), append(c.shifted, make([]complex64, m.pixels))
	}
	if !m.shifts {
		copy(c.onward, m.transfer)
		copy(c.back, m.backward)
		return
	}
	_, rest := optics.Nearest(m.positions[frame])
	c.setRamp(rest)
	c.probes = c.shifted[:len(m.probes)]
	for i, spectrum := range m.probes {
		fft.Multiply(c.probes[i], spectrum, c.ramp)
		c.team.Transform(c.probes[i], fft.Inverse)
	}
	if m.kind == optics.NearField {
		clear(c.onward)
		fft.AddConjProduct(c.onward, c.ramp, m.transfer)
		fft.Multiply(c.back, c.ramp, m.backward)
	}
}

func (c *camera) setRamp(shift [2]float64) {
	optics.Ramp(c.down, shift[0])
	optics.Ramp(c.across, shift[1])
	for i, v := range c.across {
		c.turned[i] = complex(-imag(v), real(v))
	}
	for r, v := range c.down {
		wave.Combine(wave.Parts(c.ramp[r*len(c.across):][:len(c.across)]), real(v), wave.Parts(c.across), imag(v), wave.Parts(c.turned))
	}
}

// compare sets the pull toward a frame's amplitudes, and returns their squared misfit.
func (c *camera) compare(m *model, frame int) float64 {
	return wave.Gaps(c.pull, m.gains[frame], c.intensity, m.background, m.measured(frame))
}

// widestGain bounds the ratio of a gain to 1. Beyond it a frame is spoiled, or not yet modelled.
const widestGain = 30

// fitGain takes a Gauss-Newton step in a frame's gain, after compare and as compare.
func (c *camera) fitGain(m *model, frame int) float64 {
	factor := float32(1 + wave.Dot(c.pull, c.intensity)/orOne(wave.Dot(c.intensity, m.ones)))
	m.gains[frame] = min(max(m.gains[frame]*factor*factor, 1.0/widestGain), widestGain)
	return c.compare(m, frame)
}

// recall turns the fields into what each exit wave lacks, and sums their pull on the window.
func (c *camera) recall(m *model) {
	_, adjoint := m.kind.Directions()
	clear(c.sum)
	clear(c.weights)
	for i, probe := range c.probes {
		z := c.fields[i]
		wave.Weigh(z, c.pull)
		if m.kind == optics.NearField {
			c.team.Transform(z, fft.Forward)
			fft.Multiply(z, z, c.back)
		}
		c.team.Transform(z, adjoint)
		fft.AddConjProduct(c.sum, probe, z)
		wave.AddSquares(c.weights, probe)
	}
}

// slide takes a Gauss-Newton step in a scan's position, after recall.
func (c *camera) slide(m *model, frame int) {
	// Magnitudes see half of a change in the wave, so the step is twice the plain one.
	const boost, longest = 2, 0.5
	cols := m.frame.Cols
	for axis, apart := range [2]int{cols, 1} {
		slope := c.back[:max(m.pixels-2*apart, 0)]
		if len(slope) == 0 {
			continue
		}
		wave.Combine(wave.Parts(slope), 0.5, wave.Parts(c.window[2*apart:]), -0.5, wave.Parts(c.window))
		for end := cols - 2; axis == 1 && end+1 < len(slope); end += cols {
			slope[end], slope[end+1] = 0, 0
		}
		squares := c.intensity[:len(slope)]
		clear(squares)
		wave.AddSquares(squares, slope)
		step := boost * wave.Dot(wave.Parts(slope), wave.Parts(c.sum[apart:])) / orOne(wave.Dot(squares, c.weights[apart:]))
		m.positions[frame][axis] += math.Copysign(min(math.Abs(step), longest), step)
	}
	m.positions[frame] = m.within(m.positions[frame])
}
