package calibrate

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// export sets the instrument and the object, in the units of the frames. What
// was not corrected is as it was given.
func (m *model) export(r *Result) {
	in := m.given
	if in.Elastic && !in.IsBlind() && !m.kept.Has(Positions) {
		m.crop()
	}
	if in.Object = m.size; in.Positions != nil {
		in.Positions, r.Stated = m.positions, m.stated
	}
	scale := m.probeUnit
	if m.kept.Has(Probe) {
		modes := m.modes()
		orthogonalise(modes)
		scale, in.Probes = m.probeScale(), nil
		for _, mode := range modes {
			in.Probes = append(in.Probes, widen(mode, scale))
		}
	}
	object := widen(m.object, m.unit/scale)
	if m.kept.Has(Gains) {
		for _, gain := range m.gains {
			in.Gains = append(in.Gains, float64(gain/median(m.gains)))
		}
		object = widen(m.object, m.unit/scale*math.Sqrt(float64(median(m.gains))))
	}
	if m.kept.Has(Background) {
		for _, b := range m.background {
			in.Background = append(in.Background, m.unit*m.unit*float64(b))
		}
		if !m.kept.Has(glow) {
			in.Background = in.Background[:1]
		}
	}
	light := make([]float64, len(object))
	for i, v := range m.lightOn(m.train) {
		light[i] = float64(v)
	}
	if m.axes.Transposed {
		r.Stated = swapped(r.Stated)
		in, object, light = m.untranspose(in), optics.Transpose(object, m.size), optics.Transpose(light, m.size)
	}
	r.Instrument, r.Object, r.Light = in, object, light
}

// probeScale settles how the probe and the object share the brightness. A given
// probe keeps its energy. Otherwise the object has a mean square of 1.
func (m *model) probeScale() float64 {
	if !m.given.IsBlind() {
		return m.probeUnit * math.Sqrt(float64(m.pixels)/orOne(wave.Dot(m.probeLight(0), m.ones)))
	}
	light, squares := m.lightOn(m.train), make([]float32, len(m.object))
	wave.AddSquares(squares, m.object)
	return m.unit * orOne(math.Sqrt(wave.Dot(light, squares)/orOne(wave.Dot(light, slices.Repeat([]float32{1}, len(light))))))
}

// crop takes away the margin, of which positions that did not move have no need.
func (m *model) crop() {
	m.pad(-margin(m.frame))
	if m.axes == (Axes{}) {
		m.positions = m.given.Positions
	}
}

// untranspose restates an instrument that was turned to suit its frames as the
// given one with a camera that transposes.
func (m *model) untranspose(in optics.Instrument) optics.Instrument {
	in.Transposed, in.Object, in.Positions = true, optics.Size{Rows: in.Object.Cols, Cols: in.Object.Rows}, swapped(in.Positions)
	if in.Transfer != nil {
		in.Transfer = optics.Transpose(in.Transfer, in.Frame)
	}
	if m.kept.Has(Probe) {
		in.Probes = transposeAll(in.Probes, in.Frame)
	}
	return in
}

func swapped(positions [][2]float64) (turned [][2]float64) {
	for _, p := range positions {
		turned = append(turned, [2]float64{p[1], p[0]})
	}
	return turned
}
