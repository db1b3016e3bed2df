package calibrate

import (
	"cmp"
	"slices"
)

const patchFrames = 64

// patch returns the model of a few dozen frames in the middle of a scan, on which
// many starts can be tried at little cost. A spectrum needs all its frames.
func (m *model) patch() *model {
	const oneIn = 7
	p := m.clone()
	if !m.kind.Scans() {
		return p
	}
	all := slices.Concat(m.train, m.held)
	middle := centroid(pick(m.stated, all))
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(distance(m.stated[a], middle), distance(m.stated[b], middle)) })
	all = all[:min(len(all), patchFrames)]
	p.train, p.held = p.holdOut(all, oneIn)
	p.resize(all, margin(m.frame))
	return p
}

// starts returns a patch for each probe that a scan might have.
func (m *model) starts() (patches []*model) {
	p := m.patch()
	if !m.given.IsBlind() {
		return []*model{p.blank()}
	}
	for _, probe := range m.guesses() {
		start := p.clone()
		start.setProbes([][]complex64{probe})
		patches = append(patches, start.blank())
	}
	return patches
}

// warmStep is that of the trials. The noise of longer steps hides what a correction gains.
const warmStep = 0.5

// knockOut races the models, and drops the worse two thirds after each heat. It
// returns the winner, settled.
func (f *fitter) knockOut(models []*model) entrant {
	// A start that is so much worse than the leader has not been seen to catch up.
	const hopeless = 1.3
	for sweeps := 3; ; sweeps = min(2*sweeps, 12) {
		entrants := f.race(sweeps, models...)
		lead := entrants[0]
		entrants = slices.DeleteFunc(entrants[:len(entrants)/3+1], func(e entrant) bool { return e.scores.mean() > hopeless*lead.scores.mean() })
		if len(entrants) <= 1 || len(models) <= 2 {
			lead.step = warmStep
			return f.settle(entrant{model: lead.model})
		}
		models = modelsOf(entrants)
	}
}

// lost is the unexplained share above which the axes are in question. Wrong
// ones predict little better than a model with no object.
const lost = 0.4

// clearly is the lead that another start needs. Wrong axes do harm, and the right ones gain far more.
const clearly = 0.15

// orient returns the patch whose probe and axes start best, and m with those axes.
func (f *fitter) orient(m *model, mayTurn bool) (entrant, *model) {
	best := f.knockOut(m.starts())
	if mayTurn && m.held != nil && m.masks == nil && !best.isNoise() && best.unexplained() > lost {
		turned, patches := map[Axes]*model{}, []*model{}
		for _, axes := range m.otherAxes() {
			t := m.clone()
			fits := t.turn(axes)
			if !fits && axes.Swapped && m.frame.Rows == m.frame.Cols {
				// The object has no room for the swapped scan, so the frames turn instead.
				t, axes.Transposed = m.clone(), true
				fits = t.turn(axes)
			}
			if fits && turned[axes] == nil {
				turned[axes], patches = t, append(patches, t.starts()...)
			}
		}
		if patches != nil {
			if other := f.knockOut(patches); other.scores.beats(best.scores, clearly) {
				best, m = other, turned[other.axes]
			}
		}
	}
	return best, m
}

// inherit gives a blank model what a patch has learnt of the parts that all frames share.
func (m *model) inherit(patch *model) *model {
	if m.given.IsBlind() {
		patch.centreProbe()
	}
	m.free, m.kept, m.background, m.step = patch.free, patch.kept, patch.background, patch.step
	m.setProbes(patch.modes())
	return m.blank()
}

// challenge lets an object that was found by other means race the best, if that leaves much unexplained.
// Steps from a blank can stall at an object whose phases are far from equal.
func (f *fitter) challenge(best entrant) entrant {
	// That object has seen the held-out frames, and forgets them only where the others overlap them well.
	const unexplained, ample = 0.02, 0.7
	if len(f.Start) == 0 || best.axes != (Axes{}) || best.isNoise() || best.unexplained() < unexplained || (best.masks == nil && best.overlap() < ample) {
		return best
	}
	m := best.newModel(best.train, best.held)
	m.object, m.step, m.age = narrow(f.Start, m.probeUnit/m.unit), warmStep, 1
	if m.given.Elastic {
		m.pad(margin(m.frame))
	}
	if other := f.settle(entrant{model: m}); other.scores.beats(best.scores, clearly) {
		return other
	}
	return best
}
