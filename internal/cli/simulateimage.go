package cli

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

func (s *simulation) defineExposure(groups *flagGroups) *exposure {
	e := &exposure{simulation: s}
	flags, in := groups.flags(groupInstrument), &e.instrument
	flags.StringVar(&in.Masks, "masks", "", "coded diffraction: a `number` of random masks, or their file")
	flags.StringVar(&in.Probe, "probe", "", "ptychography: the frame's `size`, as in 32x32, or the probe's file")
	flags.StringVar(&in.Pupil, "pupil", "", "Fourier ptychography: the frame's `size`, or the centred pupil's file")
	defineScan(flags, in)
	flags.StringVar(&e.image, "image", "", "`file` of the object, or of its amplitude (default: a drawn one)")
	flags.StringVar(&e.phase, "phase-image", "", "`file` whose darkest to brightest values add -pi/2 to pi/2 to the phase")
	parsedVar(flags, &e.photons, "photons", parsePositive, "count photons, `N` to a pixel on average")
	return e
}

// run leaves a problem without an instrument to plain.
func (e *exposure) run(plain func() error) error {
	flag, err := instrumentFlag(e.instrument)
	if err != nil {
		return err
	}
	if flag == "" {
		return inOrder(func() error {
			return refuseFlags(e.cmd, "needs an instrument: add --masks, --probe or --pupil", "windows", "size", "image", "phase-image", "photons")
		}, plain)
	}
	if err := e.checkFlags(flag); err != nil {
		return err
	}
	e.connect(&e.instrument, map[string]string{e.image: "--image", e.phase: "--phase-image"})
	object, err := e.instrument.Object(e.image, e.phase)
	if err != nil {
		return err
	}
	stack, err := e.instrument.Drawn(e.spec.Seed)
	if err != nil {
		return err
	}
	names := []string{strings.TrimPrefix(flag, "--"), "windows", "obs", "truth"}
	if stack.Kind == optics.CodedDiffraction {
		names = slices.Delete(names, 1, 2)
	}
	specs, err := e.claim(names)
	if err != nil {
		return err
	}
	obs, truth, err := e.photograph(stack, object(stack.Object))
	if err != nil {
		return err
	}
	arrays := append(camera.Arrays(stack), obs, truth)
	for i, a := range arrays {
		a.Name = names[i]
	}
	if err := inOrder(e.ctx.Err, func() error { return e.write(arrays, specs) }); err != nil {
		return err
	}
	return e.print(e.describe(stack, names, specs))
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
	return refuseFlags(e.cmd, "is for a Gaussian design, and cannot go with "+instrument,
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

func (e *exposure) describe(stack *optics.Stack, names, specs []string) *summary {
	out, words := new(summary), []string{"anchored fit"}
	for i, name := range names {
		out.set(name, specs[i])
		words = append(words, "--"+name, specs[i])
	}
	if stack.Kind != optics.CodedDiffraction {
		words = append(words, fmt.Sprintf("--size %dx%d", stack.Object.Rows, stack.Object.Cols))
	}
	if n := stack.Frames(); stack.Frame == (optics.Size{Rows: n, Cols: n}) {
		words = append(words, "--frame-axis first")
	}
	if !e.cmd.Flags().Changed("model") {
		words = append(words, "--model square")
	}
	out.set("model", e.model.name)
	out.set("equations", stack.Rows)
	out.set("unknowns", stack.Cols)
	describeInstrument(out, stack, stack.Frames())
	out.linef("Wrote", "%s", listed(specs, "and"))
	out.block("To recover the picture:\n  " + strings.TrimSpace(strings.Join(append(words, e.modelText()), " ")) + " --picture x.png")
	return out
}
