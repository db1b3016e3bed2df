package calibrate

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// darkest is the least background, which keeps modelled amplitudes positive.
const darkest = 1e-16

// model is one hypothesis: an object, an instrument, and which of its parts may move.
type model struct {
	*experiment
	size   optics.Size
	object []complex64
	// probes holds the modes, or their spectra if shifts is set.
	probes [][]complex64
	shifts bool
	// stated holds the given positions under the model's axes, and is never changed in place.
	stated, positions [][2]float64
	axes              Axes
	gains, background []float32

	// free is what the sweeps move, and kept what has moved.
	free, kept Corrections
	// The sweeps visit the frames of train, and never those of held.
	train, held []int
	// step scales the sweeps' steps, and age counts them since the object was blank.
	step float32
	age  int
	// before holds the object and the probes a sweep ago, for the momentum.
	before [][]complex64
	// misfit is the relative misfit that the last sweep met, and gaining is set if it fell.
	misfit  float64
	gaining bool
}

func (e *experiment) newModel(train, held []int) *model {
	m := &model{
		experiment: e, size: e.given.Object, stated: e.given.Positions, train: train, held: held, step: 1,
		gains: slices.Repeat([]float32{1}, len(e.energies)), background: slices.Repeat([]float32{darkest}, e.pixels),
	}
	if m.stated == nil {
		m.stated = make([][2]float64, len(e.energies))
	}
	m.positions = slices.Clone(m.stated)
	m.setProbes(narrowAll(e.given.Probes, 1/e.probeUnit))
	return m
}

func (m *model) clone() *model {
	c := *m
	c.object, c.positions, c.before = slices.Clone(m.object), slices.Clone(m.positions), nil
	c.gains, c.background, c.probes = slices.Clone(m.gains), slices.Clone(m.background), cloneAll(m.probes)
	return &c
}

func cloneAll(all [][]complex64) (clones [][]complex64) {
	for _, z := range all {
		clones = append(clones, slices.Clone(z))
	}
	return clones
}

// modes returns copies of the probe's modes.
func (m *model) modes() [][]complex64 {
	modes := cloneAll(m.probes)
	if m.shifts {
		m.transform(modes, fft.Inverse)
	}
	return modes
}

// setProbes takes over the modes.
func (m *model) setProbes(modes [][]complex64) {
	fractional := func(p [2]float64) bool { return p[0] != math.Round(p[0]) || p[1] != math.Round(p[1]) }
	m.probes, m.shifts, m.before = modes, m.kind.Scans() && (m.free.Has(Positions) || slices.ContainsFunc(m.positions, fractional)), nil
	if m.shifts {
		m.transform(modes, fft.Forward)
	}
}

func (e *experiment) transform(frames [][]complex64, dir fft.Direction) {
	c := e.borrow()
	defer e.cameras.Put(c)
	for _, z := range frames {
		c.team.Transform(z, dir)
	}
}

// probeLight returns the intensity of the probe or pupil, or of a frame's mask.
func (m *model) probeLight(frame int) []float32 {
	light, modes := make([]float32, m.pixels), m.modes()
	if m.masks != nil {
		modes = m.masks[frame:][:1]
	}
	for _, mode := range modes {
		wave.AddSquares(light, mode)
	}
	return light
}

// eachRow visits the rows of a frame's window: their places in the frame and in the object.
func (m *model) eachRow(frame int, visit func(inFrame, inObject int)) {
	corner, _ := optics.Nearest(m.positions[frame])
	for r := range m.frame.Rows {
		visit(r*m.frame.Cols, (corner[0]+r)*m.size.Cols+corner[1])
	}
}

// lightOn returns the light that some frames shed on each pixel of the object.
func (m *model) lightOn(frames []int) []float32 {
	total, light, cols := make([]float32, m.size.Pixels()), m.probeLight(0), m.frame.Cols
	for _, k := range frames {
		if m.masks != nil {
			light = m.probeLight(k)
		}
		m.eachRow(k, func(i, at int) { wave.Combine(total[at:][:cols], 1, total[at:], 1, light[i:]) })
	}
	return total
}

// blank replaces the object by a flat one that is as bright as the frames.
func (m *model) blank() *model {
	m.object, m.age, m.before = make([]complex64, m.size.Pixels()), 0, nil
	flat := m.object
	light := m.lightOn(m.train)
	if m.kind == optics.FourierPtychography {
		middle := m.size.Rows/2*m.size.Cols + m.size.Cols/2
		flat, light = flat[middle:][:1], light[middle:][:1]
	}
	energy, stray, shed := 0.0, wave.Dot(m.background, m.ones), 0.0
	for _, k := range m.train {
		energy += max(m.energies[k]-stray, 0) / float64(m.gains[k])
	}
	for _, v := range light {
		shed += float64(v)
	}
	level := complex(float32(math.Sqrt(energy/orOne(shed))), 0)
	for i := range flat {
		flat[i] = level
	}
	return m
}

// resize makes the object just large enough for some frames' windows and a margin.
// It needs a blank after it.
func (m *model) resize(frames []int, margin int) {
	_, size, by := optics.Cover(pick(m.positions, frames), m.frame)
	m.object = nil
	m.reframe(size, by)
	m.pad(margin)
}

// pad gives the object a dark margin.
func (m *model) pad(margin int) {
	m.reframe(optics.Size{Rows: m.size.Rows + 2*margin, Cols: m.size.Cols + 2*margin}, [2]int{margin, margin})
}

// reframe moves the object, if there is one, and the windows by whole pixels, within another size.
func (m *model) reframe(size optics.Size, by [2]int) {
	var object []complex64
	if m.object != nil {
		object = make([]complex64, size.Pixels())
	}
	for i := range object {
		if r, c := i/size.Cols-by[0], i%size.Cols-by[1]; r >= 0 && c >= 0 && r < m.size.Rows && c < m.size.Cols {
			object[i] = m.object[r*m.size.Cols+c]
		}
	}
	m.size, m.object, m.stated, m.positions = size, object, optics.Moved(m.stated, by), optics.Moved(m.positions, by)
}

// within returns the nearest position at which a window lies in the object.
func (m *model) within(p [2]float64) [2]float64 {
	const rounds = 0.499
	return [2]float64{
		min(max(p[0], -rounds), float64(m.size.Rows-m.frame.Rows)+rounds),
		min(max(p[1], -rounds), float64(m.size.Cols-m.frame.Cols)+rounds),
	}
}

// allow lets the sweeps make some corrections, from suitable starts.
func (m *model) allow(some Corrections) *model {
	modes := m.modes()
	if some.Has(Modes) {
		modes, some = m.withModes(modes, len(modes)+2), some|Probe
	}
	if some.Has(Background) && !m.kept.Has(Background) {
		level := m.firstBackground()
		for i := range m.background {
			m.background[i] = level
		}
	}
	m.free, m.kept = m.free|some, m.kept|some
	m.setProbes(modes)
	return m
}

// firstBackground is half of what the dimmest frame and the dimmest pixel leave room for.
func (m *model) firstBackground() float32 {
	dimmest := slices.Min(m.meanFrame(m.train))
	return max(min(dimmest*dimmest, float32(slices.Min(pick(m.energies, m.train)))/float32(m.pixels))/2, 1e-6)
}
