package verdict

import "math"

// Picture is the evidence that only a stack of frames gives. A figure for which
// there are too few frames is NaN.
type Picture struct {
	// Blind is set if no probe was given.
	Blind bool
	// HeldOut is the mean relative misfit of the amplitudes of frames that were not
	// fitted, and Baseline that of a model with no object. Unexplained is the square
	// of their ratio, with the noise taken out of both.
	HeldOut, Baseline, Unexplained float64
	// Resolution is the finest half period, in pixels, on which two halves of the
	// frames agree, or +Inf. Spread is the relative error that their difference implies.
	Resolution, Spread float64
	// Overlap is the share of the light on a window that other frames shed.
	Overlap float64
	// Wanted names a part of the instrument that had to stay as given, and whose
	// correction would remove the share WantedGain of HeldOut.
	Wanted     string
	WantedGain float64
}

// doubt names what is wrong with a picture that leaves residuals. How well it fits
// its own frames says little, since speckle fits them about as well as the truth.
func (p *Picture) doubt() Finding {
	if p == nil {
		return Finding{}
	}
	fails := p.Unexplained > mostUnexplained || p.HeldOut > nearBaseline*p.Baseline
	switch {
	case p.Overlap < leastOverlap || (fails && p.Overlap < ampleOverlap):
		return Findingf(Doubt, "little_overlap", "the windows overlap too little to settle the picture: only %.0f%% of the light on each comes from other frames; scan in shorter steps, or check the unit of the positions", 100*max(p.Overlap, 0))
	case p.WantedGain > notableCorrection:
		return Findingf(Doubt, "wrong_instrument", "the instrument is not as given: a correction of the %s would predict held-out frames %.0f%% better; let the fit refine it", p.Wanted, 100*p.WantedGain)
	case fails:
		return Findingf(Doubt, "held_out", "the picture predicts held-out frames to %.3g, and no object at all to %.3g: check the geometry and the order of the frames, that the windows overlap, and that the sample is in the beam", p.HeldOut, p.Baseline)
	case p.Blind && math.IsNaN(p.HeldOut):
		return Finding{Doubt, "few_frames", "there are too few frames to hold any out, so nothing checks the probe that was fitted: add frames, or give the probe"}
	}
	return Finding{}
}
