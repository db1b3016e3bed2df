package calibrate

import (
	"slices"

	"github.com/anchored/anchored/internal/operator/optics"
)

const (
	// worthKeeping is the share of the held-out misfit that a correction must remove.
	worthKeeping = 0.02
	// worthModes is that for more modes, each of which costs as much time as the first.
	worthModes = 0.05
	// mostModes bounds the modes that are added unasked.
	mostModes = 5
)

// Possible returns the corrections that an instrument of that kind has.
func Possible(kind optics.Kind) Corrections {
	switch kind {
	case optics.CodedDiffraction:
		return Gains | Background
	case optics.FourierPtychography:
		return All &^ Modes
	}
	return All
}

// offers lists the next steps that m might take, among those allowed.
func (m *model) offers(allowed Corrections) []Corrections {
	allowed &= Possible(m.kind)
	if m.held == nil {
		// Only one number can be trusted to a fit that nothing checks.
		allowed &= Background
	}
	offers := allowed &^ m.free
	if allowed.Has(Modes) && len(m.probes) < mostModes {
		offers |= Modes
	}
	// Only a scan moves the object against the camera, and so tells the two apart.
	if m.held != nil && m.kind.Scans() && m.kept.Has(Background&allowed) && !m.kept.Has(glow) {
		offers |= glow
	}
	if m.kind == optics.FourierPtychography && m.kept.Has(Positions&allowed) && !m.kept.Has(jitter) {
		offers |= jitter
	}
	if m.kept.Has(jitter) {
		offers &^= Positions
	}
	return offers.Each()
}

// trial is a model that has made one more correction, and the share of the misfit that this removed.
type trial struct {
	entrant
	correction Corrections
	gain       float64
}

// try gives each correction a few sweeps, beside a model that takes none of them.
// It returns that control, and the trials that beat it, best first.
func (f *fitter) try(m *model, offers []Corrections) (control entrant, winners []trial) {
	models := []*model{m.clone()}
	for _, correction := range offers {
		models = append(models, m.clone().allow(correction))
	}
	f.advance(max(m.bout(), 3), models...)
	trials := make([]trial, len(models))
	placed := m.kept.Has(m.placing())
	f.each(len(models), func(i int) {
		trials[i].entrant = entrant{models[i], models[i].score(models[i].kept.Has(m.placing()))}
	})
	control = trials[0].entrant
	for i, t := range trials[1:] {
		against := control.scores
		if t.correction = offers[i]; t.correction == m.placing() && !placed {
			against = control.score(true)
		}
		t.gain = 1 - t.scores.mean()/against.mean()
		share := worthKeeping
		if t.correction == Modes {
			share = worthModes
		}
		if t.scores.beats(against, share) && (t.correction != Background || t.needsBackground()) {
			winners = append(winners, t)
		}
	}
	slices.SortStableFunc(winners, func(a, b trial) int { return int(1e6 * (b.gain - a.gain)) })
	return control, winners
}

// improve keeps the best correction, one after another, for as long as one predicts better.
func (f *fitter) improve(best entrant, allowed Corrections) entrant {
	const mostRounds = 10
	var futile Corrections
	for round := 0; round < mostRounds && f.monitor.Alive() && !best.isNoise(); round++ {
		offers := best.offers(allowed &^ futile)
		if offers == nil {
			break
		}
		control, winners := f.try(best.model, offers)
		if winners == nil {
			if control.scores.mean() < best.scores.mean() {
				best = control
			}
			break
		}
		futile = 0
		if won := winners[0]; won.correction == Modes {
			// More modes only sharpen the object. They leave no scars, and uncover no gains or background.
			best, futile = f.settle(won.entrant), (Gains|Background)&^won.kept
			for _, other := range winners {
				futile &^= other.correction
			}
		} else {
			best = f.resettle(won.model)
		}
	}
	return best
}

// resettle follows a change of the instrument. An object that was fitted to the
// old one may keep its scars, so a blank one races it.
func (f *fitter) resettle(m *model) entrant {
	best := f.settle(entrant{model: m}, entrant{model: m.clone().blank()})
	if m.kind == optics.FourierPtychography {
		// The search is dear, and is offered again in the next round.
		best.free &^= Positions | jitter
	}
	return best
}

// isNoise reports whether rounding or photons explain the misfit, so that no correction can matter.
func (e entrant) isNoise() bool {
	// The frames that were fitted pass some of their noise to the prediction.
	const allowance = 1.15
	return e.scores.mean() <= max(finest, allowance*e.photonNoise().mean())
}

// needsBackground tells a background that matters from one that has died away,
// and whose model leads by chance.
func (e entrant) needsBackground() bool {
	dark := *e.model
	dark.background = slices.Repeat([]float32{darkest}, e.pixels)
	return e.scores.beats(dark.score(e.kept.Has(e.placing())), worthKeeping/2)
}

// unexplained is the share of the object's mark on the held-out frames that the
// model does not predict: 0 if only noise remains, and 1 if it predicts no better than the baseline.
func (e entrant) unexplained() float64 {
	noise := e.photonNoise().mean()
	if !e.counts {
		noise = e.whiteNoise().mean()
	}
	heldOut, baseline := e.scores.mean(), e.baseline().mean()
	return max(heldOut*heldOut-noise*noise, 0) / max(baseline*baseline-noise*noise, finest*finest)
}
