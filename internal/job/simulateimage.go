package job

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/camera"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/study/synth"
)

// exposure is the part of simulate that photographs a picture through an instrument.
type exposure struct {
	*simulation
	instrument   camera.Instrument
	image, phase string
	photons      float64
}

func (s *simulation) declareExposure(c *call) *exposure {
	e := &exposure{simulation: s}
	options, in := c.under(groupInstrument), &e.instrument
	options.input(&in.Masks, "masks", "coded diffraction: a `number` of random masks, or their file")
	options.input(&in.Probe, "probe", "ptychography: the frame's `size`, as in 32x32, or the probe's file")
	options.input(&in.Pupil, "pupil", "Fourier ptychography: the frame's `size`, or the centred pupil's file")
	declareScan(options, in)
	options.input(&e.image, "image", "`file` of the object, or of its amplitude (default: a drawn one)")
	options.input(&e.phase, "phase-image", "`file` whose darkest to brightest values add -pi/2 to pi/2 to the phase")
	option(options, &e.photons, "photons", parsePositive, "count photons, `N` to a pixel on average")
	return e
}

// run leaves a problem without an instrument to the simulation.
func (e *exposure) run() (*Report, error) {
	flag, err := instrumentFlag(e.instrument)
	if err != nil {
		return nil, err
	}
	if flag == "" {
		if err := e.refuse("needs an instrument: add --masks, --probe or --pupil", "windows", "size", "image", "phase-image", "photons"); err != nil {
			return nil, err
		}
		return e.simulation.run()
	}
	if err := e.checkFlags(flag); err != nil {
		return nil, err
	}
	e.connect(&e.instrument, map[string]string{e.image: "--image", e.phase: "--phase-image"})
	object, err := e.instrument.Object(e.image, e.phase)
	if err != nil {
		return nil, err
	}
	stack, err := e.instrument.Drawn(e.spec.Seed)
	if err != nil {
		return nil, err
	}
	names := []string{strings.TrimPrefix(flag, "--"), "windows", "obs", "truth"}
	if stack.Kind == optics.CodedDiffraction {
		names = slices.Delete(names, 1, 2)
	}
	specs, err := e.claim(names)
	if err != nil {
		return nil, err
	}
	obs, truth, err := e.photograph(stack, object(stack.Object))
	if err != nil {
		return nil, err
	}
	arrays := append(camera.Arrays(stack), obs, truth)
	for i, a := range arrays {
		a.Name = names[i]
	}
	out, err := e.write(arrays, specs)
	if err != nil {
		return nil, err
	}
	e.describe(out, stack, names, specs)
	return out, nil
}

func (e *exposure) checkFlags(instrument string) error {
	e.model.name = cmp.Or(e.model.name, "square")
	switch {
	case e.model.name != "square" && e.model.name != "abs":
		return fault.Inputf("a camera records intensities (--model square) or amplitudes (--model abs), and not %s", e.model.name)
	case e.spec.Outliers > 1:
		return fault.Inputf("--outliers is at most 1; for 5%% give 0.05")
	case e.spec.Noise.Kind == synth.Binomial:
		return fault.Inputf("--noise binomial needs probabilities; for a camera give --photons N")
	case e.photons > 0 && e.spec.Norm > 0:
		return fault.Inputf("--photons sets the object's brightness, so it cannot go with --norm; give one of them")
	case e.phase != "" && (e.spec.Real || e.spec.NonNeg):
		return fault.Inputf("--phase-image makes the object complex, so it cannot go with --real or --nonneg")
	}
	return e.refuse("is for a Gaussian design, and cannot go with "+instrument,
		"dim", "equations", "correlation", "sparsity", "shape", "rank", "delta", "units", "activation", "weights", "sharpness")
}

// photograph returns the frames, and the object at the brightness that gave them.
func (e *exposure) photograph(stack *optics.Stack, object []complex128) (obs, truth *dataio.Array, err error) {
	if e.spec.Real || e.spec.NonNeg {
		for i, v := range object {
			if object[i] = complex(cmplx.Abs(v), 0); imag(v) == 0 && !e.spec.NonNeg {
				object[i] = v
			}
		}
	}
	x := kernel.Reals(object)
	y, gain := stack.Pictured().Intensities(x), 1.0
	switch {
	case e.photons > 0:
		gain = math.Sqrt(e.photons * float64(len(y)) / floats.Sum(y))
	case e.spec.Norm > 0:
		gain = e.spec.Norm / kernel.Norm(x)
	}
	kernel.Scale(x, gain)
	kernel.Scale(y, gain*gain)
	if total := floats.Sum(y); !(total > 0) || !isFinite(total) {
		return nil, nil, fault.Inputf("the frames would be black or overflow: check that the object and the instrument pass light, and their scale")
	}
	if e.photons > 0 {
		y = synth.Noise{Kind: synth.Poisson}.Apply(y, ^e.spec.Seed)
	}
	if e.model.name == "abs" {
		for m, intensity := range y {
			y[m] = math.Sqrt(intensity)
		}
	}
	y = e.spec.Noise.Apply(y, e.spec.Seed)
	synth.Spoil(y, e.spec.Outliers, e.spec.Seed)
	truth = &dataio.Array{Shape: []int{stack.Object.Rows, stack.Object.Cols}, Complex: true, Data: x}
	if e.spec.Real || e.spec.NonNeg {
		truth.Data, truth.Complex = unstack(x, 2, 1)[0], false
	}
	return &dataio.Array{Shape: []int{stack.Frames(), stack.Frame.Rows, stack.Frame.Cols}, Data: y}, truth, nil
}

func (e *exposure) describe(out *Report, stack *optics.Stack, names, specs []string) {
	var words []string
	if stack.Kind != optics.CodedDiffraction {
		words = append(words, fmt.Sprintf("--size %dx%d", stack.Object.Rows, stack.Object.Cols))
	}
	if n := stack.Frames(); stack.Frame == (optics.Size{Rows: n, Cols: n}) {
		words = append(words, "--frame-axis first")
	}
	if !e.given("model") {
		words = append(words, "--model square")
	}
	out.set("model", e.model.name)
	out.set("equations", stack.Rows)
	out.set("unknowns", stack.Cols)
	describeInstrument(out, stack.Kind.String(), stack, stack.Frames())
	e.advise(out, "To recover the picture", names, specs, append(words, "--picture x.png")...)
}
