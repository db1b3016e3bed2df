package anchored

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/linop"
)

// Refinement names a part of an imaging instrument that Fit may correct.
type Refinement string

// The refinements. RefineAuto and RefineNone stand alone.
const (
	// RefineAuto keeps each correction that predicts held-out frames better.
	RefineAuto       Refinement = "auto"
	RefineNone       Refinement = "none"
	RefineProbe      Refinement = "probe"
	RefinePupil      Refinement = "pupil"
	RefinePositions  Refinement = "positions"
	RefineGains      Refinement = "gains"
	RefineBackground Refinement = "background"
)

// Instrument is that with which an estimate from frames goes. The frames follow
// from it by the formulas of docs/imaging.md. Its slices must not be changed.
type Instrument struct {
	// Design is the instrument as an operator, with a row for each mode of each pixel and no background.
	Design linop.Operator
	// Rows and Cols are the size of the object. That changes only if the scan left it open.
	Rows, Cols int
	// Refined lists the parts that were corrected.
	Refined []Refinement
	// Probes holds the probe's modes, strongest first, or the pupil.
	Probes [][]complex128
	// Positions holds each window's corner. Stated holds the given ones along the
	// same axes, and Moved is the RMS distance between the two.
	Positions, Stated [][2]float64
	Moved             float64
	// Gains has one entry a frame, and Background one, or one a pixel. Each is nil unless it was refined.
	Gains, Background []float64
	// Transposed is set if the frames turned out to be.
	Transposed bool
	// LeftOut lists the spoiled frames, from 0.
	LeftOut []int
	// Light is in proportion to what the frames shed on each pixel in which the
	// windows lie. It is nil if the instrument was never in question.
	Light []float64
}

// calibration turns the options into those of the pipeline.
func (o FitOptions) calibration(design linop.Operator) (c calibrate.Options, err error) {
	if c.Modes = o.Modes; o.Modes < 0 {
		return c, fault.Inputf("the probe cannot have %d modes: give their number, or 0 to have it chosen", o.Modes)
	}
	stack, _ := design.(*optics.Stack)
	lens, other := RefineProbe, RefinePupil
	if stack != nil && stack.Kind == optics.FourierPtychography {
		lens, other = other, lens
	}
	parts := map[Refinement]calibrate.Corrections{
		lens: calibrate.Probe, RefinePositions: calibrate.Positions, RefineGains: calibrate.Gains, RefineBackground: calibrate.Background,
	}
	alone := len(o.Refine) == 1
	for _, part := range o.Refine {
		switch {
		case part == other:
			return c, fault.Inputf("this instrument has no %s to refine", other)
		case parts[part] == 0 && (!alone || (part != RefineAuto && part != RefineNone)):
			return c, fault.Inputf("there is no part %q to refine: give auto, none, or some of probe, pupil, positions, gains and background", part)
		}
		c.Forced |= parts[part]
	}
	if c.Allowed = c.Forced; len(o.Refine) == 0 || o.Refine[0] == RefineAuto {
		c.Allowed = calibrate.All
	}
	free := c.Allowed.Has(calibrate.Probe) || (stack != nil && stack.IsBlind())
	if o.Modes > 1 && !free {
		return c, fault.Inputf("%d modes must be fitted, so the probe must be among the parts to refine", o.Modes)
	}
	if c.Allowed &^= calibrate.Modes; free && o.Modes == 0 {
		c.Allowed |= calibrate.Modes
	}
	return c, nil
}

// addPicture sets what only a fit of frames has.
func (e *Estimate) addPicture(r *fit.Result) {
	e.HeldOut, e.HeldOutBaseline, e.Resolution = math.NaN(), math.NaN(), math.NaN()
	stack, isStack := r.Design.Operator().(*optics.Stack)
	if !isStack {
		return
	}
	e.Instrument = &Instrument{
		Design: stack, Rows: stack.Object.Rows, Cols: stack.Object.Cols, Probes: stack.Probes, Positions: stack.Positions, Stated: stack.Positions,
		Gains: stack.Gains, Background: stack.Background, Transposed: stack.Transposed,
	}
	found := r.Calibration
	if found == nil {
		return
	}
	in := e.Instrument
	in.Stated, in.Moved, in.LeftOut, in.Light = found.Stated, found.Moved, found.Spoiled, found.Light
	for _, name := range found.Kept.Names(stack.Kind) {
		in.Refined = append(in.Refined, Refinement(name))
	}
	e.Outliers = slices.Sorted(slices.Values(slices.Concat(e.Outliers, found.Hot)))
	if e.Verdict != Exact {
		e.HeldOut, e.HeldOutBaseline, e.Resolution = found.HeldOut, found.Baseline, found.Resolution
	}
}
