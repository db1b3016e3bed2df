package calibrate

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/wave"
)

// neighbours is the number of frames with which one is compared.
const neighbours = 8

// around returns the second least and second greatest value among the nearest
// other frames, so that two spoiled frames do not vouch for each other.
func (m *model) around(frame int, frames []int, value func(k int) float64) (low, high float64) {
	others := slices.DeleteFunc(slices.Clone(frames), func(k int) bool { return k == frame })
	apart := func(k int) float64 {
		// Among frames in one place, those that were taken next to each other are nearest.
		return distance(m.stated[k], m.stated[frame]) + 1e-9*math.Abs(float64(k-frame))
	}
	slices.SortFunc(others, func(a, b int) int { return cmp.Or(cmp.Compare(apart(a), apart(b)), a-b) })
	var values []float64
	for _, k := range others[:min(len(others), neighbours)] {
		values = append(values, value(k))
	}
	slices.Sort(values)
	return values[1], values[len(values)-2]
}

// fewestToScreen is the least number of frames among which one can stand out.
const fewestToScreen = 4

// oddFrames returns those that are far dimmer or brighter than their neighbours.
func (m *model) oddFrames(frames []int) (odd []int) {
	const dimmer, brighter = 5, 3
	if len(frames) < fewestToScreen {
		return nil
	}
	flux := slices.Clone(m.energies)
	for k, mask := range m.masks {
		flux[k] /= orOne(wave.Energy(mask))
	}
	usual := median(pick(flux, frames))
	for _, k := range frames {
		if m.aperture == nil && dimmer*flux[k] > usual && flux[k] < brighter*usual {
			continue
		}
		low, high := m.around(k, frames, func(k int) float64 { return flux[k] })
		if dimmer*flux[k] < low || (flux[k] > brighter*high && !m.isBrightField(k)) {
			odd = append(odd, k)
		}
	}
	return odd
}

// isBrightField reports whether a pupil takes in the unscattered light, give or take an error in its place.
func (m *model) isBrightField(frame int) bool {
	if m.aperture == nil {
		return false
	}
	middle := [2]float64{float64(m.size.Rows/2 - m.frame.Rows/2), float64(m.size.Cols/2 - m.frame.Cols/2)}
	return distance(m.stated[frame], middle) < 1.15*math.Sqrt(wave.Dot(m.aperture, m.ones)/math.Pi)
}

// standsOut reports whether pixel i of a frame is that many times the largest magnitude among its eight neighbours.
func (e *experiment) standsOut(frame []float32, i int, times float32) bool {
	rows, cols := e.frame.Rows, e.frame.Cols
	if r, c := i/cols, i%cols; e.aperture != nil && (r == 0 || c == 0 || r == rows-1 || c == cols-1) {
		return false // a measured picture does not wrap round, as the model's does
	}
	for n := range 9 {
		j := (i/cols+rows+n/3-1)%rows*cols + (i%cols+cols+n%3-1)%cols
		if n != 4 && times*max(frame[j], -frame[j]) >= frame[i] {
			return false
		}
	}
	return true
}

// hideSpikes marks as missing the pixels that are ten times as bright as all
// their neighbours, until a model can say whether they are sound.
func (f *fitter) hideSpikes(e *experiment) {
	const times, fewestPhotons = 3.2, 25
	for k, energy := range e.energies {
		frame, floor := e.measured(k), math.Sqrt(energy/float64(e.pixels))
		if e.counts {
			floor = max(floor, math.Sqrt(fewestPhotons)/e.unit)
		}
		// Pixel 0 of a far field is the unscattered beam, which may well be a spike.
		for i := 1; i < len(frame); i++ {
			if a := frame[i]; a > float32(floor) && a > times*frame[i-1] && e.standsOut(frame, i, times) {
				f.hot[k*e.pixels+i] = a
			}
		}
	}
	e.hide(f.hot, true)
}

// hide marks some pixels as missing, or gives them back their amplitudes.
func (e *experiment) hide(pixels map[int]float32, hidden bool) {
	touched := map[int]bool{}
	for at, a := range pixels {
		if touched[at/e.pixels] = true; hidden {
			a = missing
		}
		e.amplitudes[at] = a
	}
	for k := range touched {
		e.energies[k] = 0
		for _, a := range e.measured(k) {
			if a > 0 {
				e.energies[k] += float64(a * a)
			}
		}
	}
}

// hotPixels returns the lone pixels of an exposed frame that are far brighter than the model has them.
func (c *camera) hotPixels(m *model, frame int, hidden map[int]float32) (hot []int) {
	const deviations, lone = 8, 2
	misfit, gaps, measured := c.compare(m, frame), c.weights, m.measured(frame)
	for i, a := range measured {
		gaps[i] = 0
		if math.Float32bits(a) == math.Float32bits(missing) {
			a = hidden[frame*m.pixels+i]
		} else if c.pull[i] < 0.01 {
			continue
		}
		gaps[i] = max(a-float32(math.Sqrt(float64(m.gains[frame]*c.intensity[i]+m.background[i]))), 0)
	}
	// The brightest spike is no part of the noise against which it is measured.
	worst := float64(wave.Max(gaps))
	noise := math.Sqrt(max(misfit-worst*worst, misfit/10) / float64(m.pixels))
	if m.counts {
		noise = max(noise, 0.5/m.unit)
	}
	for i, gap := range gaps {
		if gap > float32(deviations*max(noise, 100*finest)) && 2*gap > max(measured[i], hidden[frame*m.pixels+i]) && m.standsOut(gaps, i, lone) {
			hot = append(hot, i)
		}
	}
	return hot
}

// screen lets the model say which frames and pixels are spoiled, and reports whether it changed the frames.
func (f *fitter) screen(m *model) (changed bool) {
	const worse, poor, widest = 3, 0.3, 3
	all := slices.Concat(m.train, m.held, f.spoiled)
	misfits, gains, hot := make([]float64, len(m.energies)), make([]float32, len(m.energies)), make([][]int, len(m.energies))
	trial := m.clone()
	if m.kept.Has(Positions | jitter) {
		trial.follow(all[len(m.train):])
	}
	f.each(len(all), func(i int) {
		c, k := m.borrow(), all[i]
		defer m.cameras.Put(c)
		misfits[k] = math.Sqrt(c.adopt(trial, k, i >= len(m.train) && m.kept.Has(m.placing())) / orOne(m.energies[k]))
		gains[k], hot[k] = trial.gains[k], c.hotPixels(trial, k, f.hot)
	})
	f.visits += len(all)
	var spoiled []int
	usual := median(pick(misfits, all))
	for _, k := range all {
		if misfits[k] > poor {
			// A model that misses the whole frame can only confirm what stood out without it.
			hot[k] = slices.DeleteFunc(hot[k], func(i int) bool { return f.hot[k*m.pixels+i] == 0 })
		}
		suspect := slices.Contains(f.spoiled, k)
		if len(all) < fewestToScreen || (!suspect && (misfits[k] < max(poor, worse*usual) || m.held == nil)) {
			continue
		}
		_, high := m.around(k, all, func(k int) float64 { return misfits[k] })
		if misfits[k] > max(poor, worse*high) || (suspect && max(gains[k], 1/gains[k]) > widest) {
			spoiled, hot[k] = append(spoiled, k), nil
		}
	}
	m.hide(f.hot, false)
	f.hot = map[int]float32{}
	for k, pixels := range hot {
		for _, i := range pixels {
			f.hot[k*m.pixels+i] = m.measured(k)[i]
		}
	}
	m.hide(f.hot, true)
	slices.Sort(spoiled)
	changed = !slices.Equal(spoiled, f.spoiled)
	m.train, m.held, f.spoiled = without(slices.Concat(m.train, f.spoiled), spoiled), without(m.held, spoiled), spoiled
	return changed
}

// without returns nil if nothing remains.
func without(frames, some []int) (rest []int) {
	for _, k := range frames {
		if !slices.Contains(some, k) {
			rest = append(rest, k)
		}
	}
	return rest
}
