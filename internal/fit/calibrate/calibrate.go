// Package calibrate fits an instrument together with its object: the probe and
// its modes, the pupil, the positions, the gains and a background. Frames that
// are held out decide which corrections to keep, and measure the result.
// Nothing here is convex.
package calibrate

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Stage names this work in reports.
const Stage = "calibration"

// Frames holds a value for each pixel of each frame.
type Frames struct {
	Values []float64
	// Kinds is nil if all are measured.
	Kinds []problem.Kind
	// Intensities is set if the values are not amplitudes, but their squares.
	Intensities bool
}

func (f Frames) kind(m int) problem.Kind {
	if f.Kinds == nil {
		return problem.Measured
	}
	return f.Kinds[m]
}

// Options say what may be corrected. An unknown probe is always fitted.
type Options struct {
	// Allowed corrections are kept if they predict held-out frames better, and Forced ones in any case.
	Allowed, Forced Corrections
	// Modes, if positive, is the number of the probe's modes.
	Modes int
	// Start, unless nil, is an object that has been fitted under the instrument as given.
	Start   []complex128
	Threads int
}

// Result is an instrument, its object, and what is known of their worth.
type Result struct {
	Instrument optics.Instrument
	// Object is that in which the windows lie: for a pupil, the centred spectrum.
	Object []complex128
	// Light is in proportion to what the frames that were fitted shed on each of its pixels.
	Light []float64
	// Kept holds the corrections that were made, and Axes how the scan was turned.
	Kept Corrections
	Axes Axes
	// Stated holds the given positions along the fitted axes, and Moved their RMS correction in pixels.
	Stated [][2]float64
	Moved  float64
	// Spoiled lists the frames that were left out, and Hot the pixels, by their place among all.
	Spoiled, Hot []int
	// Misfit is that of the amplitudes that were fitted, relative to them.
	Misfit float64
	verdict.Picture
	// Sweeps counts the iterations, and Passes the visits to frames over the number of frames.
	Sweeps, Passes int
}

type fitter struct {
	Options
	monitor *monitor.Monitor
	spoiled []int
	// hot holds the amplitudes of the pixels that are hidden.
	hot            map[int]float32
	sweeps, visits int
}

// interrupted may be called from any goroutine, as the monitor may not.
func (f *fitter) interrupted() bool {
	deadline := f.monitor.Deadline
	return f.monitor.Context().Err() != nil || (!deadline.IsZero() && time.Now().After(deadline))
}

// Run fits the frames, all of which this process must hold. If the monitor stops
// it, the result is the best so far.
func Run(w *monitor.Monitor, given optics.Instrument, frames Frames, o Options) *Result {
	f := &fitter{Options: o, monitor: w, hot: map[int]float32{}}
	best, m := f.orient(f.begin(newExperiment(given, frames, w.Seed, o.Threads)), (o.Allowed | o.Forced).Has(Positions))
	// A long scan chooses its corrections on the patch, and again only if they serve the whole less well.
	const alike = 1.1
	attained := 0.0
	if m.kind.Scans() && len(m.train) > 2*patchFrames {
		best = f.improve(f.force(best), f.Allowed)
		attained = alike * best.scores.mean()
	}
	if m.kind.Scans() {
		best = f.settle(entrant{model: m.inherit(best.model)})
	}
	if best = f.challenge(best); f.screen(best.model) {
		best = f.resettle(best.model)
	}
	if kept := best.kept; best.scores.mean() > attained {
		if best = f.improve(f.force(best), f.Allowed); best.kept != kept {
			f.screen(best.model)
		}
	}
	best = f.cool(best)
	evidence := f.measure(best)
	return f.result(best.model, evidence)
}

// begin returns the model of the instrument as given, with no object yet.
func (f *fitter) begin(e *experiment) *model {
	const oneIn = 10
	all := make([]int, len(e.energies))
	for k := range all {
		all[k] = k
	}
	m := e.newModel(all, nil)
	f.hideSpikes(e)
	f.spoiled = m.oddFrames(all)
	m.train, m.held = m.holdOut(without(all, f.spoiled), oneIn)
	if e.given.Elastic {
		m.pad(margin(e.frame))
	}
	if e.given.IsBlind() {
		m.free, m.kept = Probe, Probe
	}
	return m
}

// force makes the corrections that the user has asked for.
func (f *fitter) force(best entrant) entrant {
	more := f.Forced & Possible(best.kind) &^ best.kept
	if more == 0 && f.Modes <= len(best.probes) {
		return best
	}
	m := best.allow(more)
	if f.Modes > len(m.probes) {
		m.allow(Probe).setProbes(m.withModes(m.modes(), f.Modes))
	}
	return f.resettle(m)
}

// margin is the room that positions have to move beyond the stated scan.
func margin(frame optics.Size) int { return 2 * max(2, min(frame.Rows, frame.Cols)/24) }

// measure takes the evidence, and then lets the model see the held-out frames too.
func (f *fitter) measure(best entrant) verdict.Picture {
	nan, m := math.NaN(), best.model
	e := verdict.Picture{Blind: m.given.IsBlind(), HeldOut: nan, Baseline: nan, Unexplained: nan, Resolution: nan, Spread: nan, Overlap: nan}
	if m.held != nil && f.monitor.Alive() {
		e.HeldOut, e.Baseline, e.Unexplained = best.scores.mean(), m.baseline().mean(), best.unexplained()
		if barred := m.offers(All &^ f.Allowed &^ Modes); barred != nil && !best.isNoise() {
			warm := m.clone()
			warm.step = 1
			if _, winners := f.try(warm, barred); winners != nil {
				e.Wanted, e.WantedGain = winners[0].correction.public().Names(m.kind)[0], winners[0].gain
			}
		}
	}
	f.admit(m)
	if m.masks == nil {
		e.Overlap = m.overlap()
	}
	if !math.IsNaN(e.HeldOut) {
		if two := f.halves(m); f.monitor.Alive() {
			e.Resolution, e.Spread = compareHalves(two)
		}
	}
	return e
}

// admit fits the held-out frames too.
func (f *fitter) admit(m *model) {
	if m.kept.Has(Positions | jitter) {
		m.follow(slices.Concat(m.held, f.spoiled))
	}
	c := m.borrow()
	for _, k := range m.held {
		if c.adopt(m, k, m.kept.Has(m.placing())); !m.kept.Has(Gains) {
			m.gains[k] = 1
		}
	}
	m.cameras.Put(c)
	if m.held != nil {
		// They catch up with long steps, which the rest then smooth over.
		all, free, step := slices.Sorted(slices.Values(slices.Concat(m.train, m.held))), m.free, m.step
		m.train, m.held, m.free, m.step, m.before = m.held, nil, 0, max(step, 0.4), nil
		f.advance(1, m)
		m.train, m.free, m.before = all, free, nil
		sweeps := max(m.bout(), m.cheapSweeps())
		for first, i := float64(m.step), 1; i <= sweeps; i++ {
			// The step stays long at first, and ends short.
			m.step = float32(first * math.Pow(min(float64(step), shortestStep)/first, math.Pow(float64(i)/float64(sweeps), 3)))
			f.advance(1, m)
		}
	}
}

func (f *fitter) result(m *model, evidence verdict.Picture) *Result {
	r := &Result{
		Kept: m.kept.public(), Axes: m.axes, Spoiled: f.spoiled, Hot: slices.Sorted(maps.Keys(f.hot)), Picture: evidence,
		Misfit: m.misfit, Sweeps: f.sweeps, Passes: (f.visits + len(m.energies) - 1) / len(m.energies),
	}
	for _, k := range m.train {
		r.Moved += math.Pow(distance(m.positions[k], m.stated[k]), 2) / float64(len(m.train))
	}
	r.Moved = math.Sqrt(r.Moved)
	m.export(r)
	return r
}
