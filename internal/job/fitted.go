package job

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/camera"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

func parseRefine(text string) ([]string, error) {
	parts, err := parseList(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	known := []string{"probe", "pupil", "positions", "gains", "background"}
	if len(parts) == 1 {
		known = append(known, "auto", "none")
	}
	if err != nil || slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(known, part) }) {
		return nil, errors.New("give auto, none, or some of probe, pupil, positions, gains and background")
	}
	return parts, nil
}

func (im *imaging) refinements() (parts []anchored.Refinement) {
	for _, part := range im.refine {
		parts = append(parts, anchored.Refinement(part))
	}
	return parts
}

func (im *imaging) claimInstrumentOut() error {
	if extension := strings.ToLower(filepath.Ext(im.out)); im.out != "" && extension != ".npz" && extension != ".mat" {
		return fault.Inputf("--instrument-out %s: an instrument is several arrays; give a name that ends in .npz or .mat", im.out)
	}
	return im.claimOutput("--instrument-out", im.out)
}

// adopt restates the problem with the instrument that the estimate goes with.
func (im *imaging) adopt(r *result) {
	if im.stack == nil || r.estimates == nil || r.estimates[0].Instrument == nil {
		return
	}
	if im.fitted = r.estimates[0].Instrument; im.fitted.Light == nil {
		im.alignPattern(kernel.Complexes(r.answers[0].x))
		return
	}
	im.stack = im.fitted.Design.(*optics.Stack)
	im.problem.Design, im.structure.shape = im.stack, []int{im.stack.Object.Rows, im.stack.Object.Cols}
	if !im.stack.IsPictured() {
		im.unmeasured = optics.Unlit(im.fitted.Light)
	}
	if im.truths == nil {
		return
	}
	_ = im.hideUnmeasured()
	if im.stack.Kind.Scans() && im.isRefined(anchored.RefineProbe) {
		im.matchTruth(kernel.Complexes(r.answers[0].x))
	}
}

// alignPattern moves the truth to the estimate if one pattern in an even beam is all that shows it,
// since that is the same for a shifted object, and for its twin.
func (im *imaging) alignPattern(x []complex128) {
	s := im.stack
	if im.truths != nil && len(s.Masks) == 1 && !slices.ContainsFunc(s.Masks[0], func(v complex128) bool { return v != s.Masks[0][0] }) {
		aligned, _ := optics.Align(x, kernel.Complexes(im.truths[0]), s.Object, true)
		im.truths[0] = kernel.Reals(aligned)
	}
}

func (im *imaging) isRefined(part anchored.Refinement) bool {
	return im.fitted != nil && slices.Contains(im.fitted.Refined, part)
}

// matchTruth gives the truth the estimate's scale and ramp, which a fitted probe
// leaves free, and keeps only the pixels that the probe lights well.
func (im *imaging) matchTruth(x []complex128) {
	truth, size := kernel.Complexes(im.truths[0]), im.stack.Object
	lit, ratio := optics.Lit(im.fitted.Light, wellLit), make([]complex128, len(x))
	for i, t := range truth {
		if lit[i] {
			ratio[i] = t * complex(real(x[i]), -imag(x[i]))
		}
	}
	optics.Level(truth, size, optics.Slope(ratio, size))
	var ours, theirs float64
	for i, is := range lit {
		if is {
			ours, theirs = ours+real(x[i])*real(x[i])+imag(x[i])*imag(x[i]), theirs+real(truth[i])*real(truth[i])+imag(truth[i])*imag(truth[i])
		}
	}
	kernel.Scale(im.truths[0], math.Sqrt(ours/theirs))
	im.compared = lit
	copy(im.truths[0], im.comparable(im.truths[0]))
}

// comparable returns x with 0 at the pixels that count toward no error.
func (im *imaging) comparable(x []float64) []float64 {
	x = slices.Clone(x)
	for i, is := range im.compared {
		if !is {
			x[2*i], x[2*i+1] = 0, 0
		}
	}
	return x
}

func (im *imaging) describeFitted(r *result) {
	if im.fitted == nil {
		return
	}
	e, in := r.estimates[0], im.fitted
	if r.set("refined", append([]anchored.Refinement{}, in.Refined...)); len(in.Refined) > 0 {
		r.linef("Corrected", "%s", strings.Join(im.corrections(), "; "))
	}
	if !math.IsNaN(e.HeldOut) {
		r.linef("Held out", "frames that were not fitted are predicted to %.3g, and with no object to %.3g", e.HeldOut, e.HeldOutBaseline)
	}
	if pixel := im.stack.Pixel[1]; isFinite(e.Resolution) {
		text := fmt.Sprintf("%.1f pixels", e.Resolution)
		if pixel > 0 {
			r.set("resolution_metres", e.Resolution*max(pixel, im.stack.Pixel[0]))
			text = fmt.Sprintf("%s (%s)", camera.LengthText(e.Resolution*max(pixel, im.stack.Pixel[0])), text)
		}
		r.linef("Resolution", "%s, as the half period at which two halves of the frames still agree", text)
	}
	if e.Verdict == anchored.Doubtful && im.instrument.Record != nil && !im.given("focus") && im.stack.Kind == optics.Ptychography {
		im.warnf("the frames were taken for far fields; if they are near fields, add --focus with the length from the beam's focus to the sample")
	}
	r.Arrays = append(r.Arrays, im.arrays()...)
}

func (im *imaging) corrections() (texts []string) {
	in := im.fitted
	for _, part := range in.Refined {
		text := string(part)
		switch part {
		case anchored.RefineProbe:
			text += ", with " + counted(len(in.Probes), "mode")
		case anchored.RefinePositions:
			text += fmt.Sprintf(", by %.2g pixels RMS", in.Moved)
		case anchored.RefineGains:
			text += fmt.Sprintf(", from %.2g to %.2g", slices.Min(in.Gains), slices.Max(in.Gains))
		case anchored.RefineBackground:
			if text += fmt.Sprintf(", %.4g", slices.Min(in.Background)); len(in.Background) > 1 {
				text += fmt.Sprintf(" to %.4g", slices.Max(in.Background))
			}
		}
		texts = append(texts, text)
	}
	return texts
}

// arrays returns the instrument as --instrument-out has it.
func (im *imaging) arrays() (arrays []*dataio.Array) {
	s := im.stack
	rows, cols := s.Frame.Rows, s.Frame.Cols
	add := func(name string, values []float64, shape ...int) {
		arrays = append(arrays, &dataio.Array{Name: name, Shape: shape, Data: values})
	}
	addWaves := func(name string, values []complex128, shape ...int) {
		add(name, kernel.Reals(values), shape...)
		arrays[len(arrays)-1].Complex = true
	}
	switch {
	case s.Kind == optics.FourierPtychography:
		addWaves("pupil", s.Probes[0], rows, cols)
	case s.Probes != nil:
		addWaves("probe", slices.Concat(s.Probes...), len(s.Probes), rows, cols)
	case im.instrument.Setup() == camera.ThroughFocus:
		addWaves("masks", slices.Concat(s.Masks...), len(s.Masks), rows, cols)
	}
	if s.Positions != nil {
		add("positions", camera.Flatten(s.Positions), s.Frames(), 2)
	}
	if s.Transfer != nil {
		addWaves("transfer", s.Transfer, rows, cols)
	}
	gains := s.Gains
	if gains == nil {
		gains = slices.Repeat([]float64{1}, s.Frames())
	}
	add("gains", gains, len(gains))
	if len(s.Background) > 1 {
		add("background", s.Background, rows, cols)
	} else {
		add("background", append(slices.Clone(s.Background), 0)[:1])
	}
	if s.Transposed {
		add("transposed", []float64{1})
	}
	if im.sensor.Centred {
		add("centred", []float64{1})
	}
	return arrays
}

func (im *imaging) write(r *result) error {
	if im.out == "" {
		return nil
	}
	r.linef("Wrote", "%s (the instrument)", im.out)
	return dataio.Write(im.out, im.arrays()...)
}
