package job

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/study/synth"
)

// simulation is one run of simulate.
type simulation struct {
	*call
	model modelOptions
	spec  synth.Spec
	shape []int
	delta float64
	out   string
}

// The size of a problem where the flags give none.
const (
	defaultUnknowns     = 100
	equationsPerUnknown = 8
)

func newSimulate(c *call) *Command {
	s := &simulation{call: c}
	cmd := &Command{
		Name:  "simulate",
		Short: "Make a test problem with a known answer",
		Long: `Draw a Gaussian design and an unknown of unit length, and write them with their
observations: design.npy, obs.npy and truth.npy in a folder, or the arrays design,
obs and truth in one .npz or .mat file. The same seed gives the same problem.

With --masks, --probe or --pupil, photograph a picture through that instrument instead.`,
		Example: `  anchored simulate --model square --complex --dim 100 --equations 800 --out trial
  anchored simulate --model relu --noise gaussian:0.1 --outliers 0.05 --out trial.npz
  anchored simulate --masks 4 --image photo.png --photons 100 --out frames`,
	}
	options := c.under(groupData)
	option(options, &s.spec.Cols, "dim", parseCount, "`N` unknowns (default 100)")
	option(options, &s.spec.Rows, "equations", parseCount, "`M` equations (default 8 for each unknown)")
	options.toggle(&s.spec.Complex, "complex", "draw a complex design and unknown")
	option(options, &s.spec.Noise, "noise", parseNoise, "`noise` to add: gaussian:SIGMA, laplace:B, uniform:A, poisson, poisson:GAIN or binomial")
	option(options, &s.spec.Outliers, "outliers", parseLevel, "`fraction` of the observations to zero or inflate")
	option(options, &s.spec.Correlation, "correlation", parseLevel, "`correlation` of neighbouring columns of the design")
	option(options, &s.spec.Seed, "seed", parseSeed, "`seed` of the draw")
	s.model.declare(c, false)
	options = c.under(groupStructure)
	option(options, &s.spec.Sparsity, "sparsity", parseLimit, "only `S` entries of the unknown are not zero")
	option(options, &s.shape, "shape", parseShape, "the unknown is an `RxC` matrix")
	option(options, &s.spec.Rank, "rank", parseCount, "the matrix has rank `R`")
	option(options, &s.spec.Norm, "norm", parsePositive, "`length` of the unknown (default 1)")
	options.toggle(&s.spec.Real, "real", "the unknown is real, although the design is complex")
	options.toggle(&s.spec.NonNeg, "nonneg", "the unknown is real and not negative")
	options = c.under(groupOutput)
	options.output(&s.out, "out", "`folder` to write, or a file that ends in .npz or .mat")
	option(options, &s.delta, "delta", parsePositive, "also write an anchor with this `correlation` with the unknown")
	cmd.run = s.declareExposure(c).run
	return cmd
}

func (s *simulation) run() (*Report, error) {
	if err := inOrder(s.model.checkEarly, s.completeSpec, s.checkSpec); err != nil {
		return nil, err
	}
	names := []string{"design", "obs", "truth"}
	if s.delta > 0 {
		names = append(names, "anchor")
	}
	specs, err := s.claim(names)
	if err != nil {
		return nil, err
	}
	p := synth.New(s.spec)
	if at, _ := findNonFinite(p.Y); at >= 0 {
		return nil, fault.Inputf("observation %d overflows; give a smaller --norm or noise", at+1)
	}
	out, err := s.write(s.arrays(p), specs)
	if err != nil {
		return nil, err
	}
	out.set("model", s.model.name)
	out.set("equations", p.Rows)
	out.set("unknowns", p.Cols)
	out.set("outliers", len(p.Spoiled))
	out.linef("Problem", "%s model, %s, %s", s.model.name, counted(p.Rows, "equation"), counted(p.Cols*p.Units(), "unknown"))
	s.advise(out, "To recover the unknown", names[:3], specs)
	return out, nil
}

func (s *simulation) completeSpec() (err error) {
	spec := &s.spec
	if spec.Link, err = s.model.spec().Link(); err != nil {
		return err
	}
	if s.shape != nil {
		if n := s.shape[0] * s.shape[1]; spec.Units() > 1 || (spec.Cols != 0 && spec.Cols != n) {
			return fault.Inputf("--shape %dx%d sets the size of the unknown; leave out --dim and --units", s.shape[0], s.shape[1])
		}
		spec.Cols, spec.ShapeRows = s.shape[0]*s.shape[1], s.shape[0]
	}
	if spec.Cols == 0 {
		spec.Cols = defaultUnknowns
	}
	entries := float64(spec.Cols) * float64(spec.Units())
	if err := limits.Memory(16*entries, "an unknown of %.0f entries", entries); err != nil {
		return err
	}
	if spec.Rows == 0 {
		spec.Rows = equationsPerUnknown * int(entries)
	}
	return nil
}

func (s *simulation) checkSpec() error {
	spec := &s.spec
	switch {
	case spec.Complex && !spec.Link.Traits().Radial:
		return fault.Inputf("--model %s takes only a real design; --complex belongs to square and abs", s.model.name)
	case spec.Sparsity > spec.Cols:
		return fault.Inputf("--sparsity %d is more than the %s; raise --dim", spec.Sparsity, counted(spec.Cols, "unknown"))
	case spec.Rank > 0 && s.shape == nil:
		return fault.Inputf("--rank needs an unknown that is a matrix: add --shape RxC")
	case spec.Rank > 0 && spec.Rank > slices.Min(s.shape):
		return fault.Inputf("--rank %d is more than a %s matrix can have", spec.Rank, dataio.ShapeText(s.shape))
	case spec.Outliers > 1 || s.delta > 1:
		return fault.Inputf("--outliers and --delta are at most 1; for 5%% give 0.05")
	case spec.Correlation >= 1:
		return fault.Inputf("--correlation must be below 1")
	case spec.Noise.Kind == synth.Binomial && s.model.name != "logistic":
		return fault.Inputf("--noise binomial needs probabilities, which only --model logistic gives")
	case spec.Noise.Kind == synth.Poisson && slices.Contains([]string{"linear", "max", "logsumexp"}, s.model.name):
		return fault.Inputf("--noise poisson needs rates of 0 or more, which --model %s does not give", s.model.name)
	}
	reals := float64(spec.Cols)
	if spec.Complex {
		reals *= 2
	}
	return limits.Memory(8*float64(spec.Rows)*(reals+2), "a %d x %d design", spec.Rows, spec.Cols)
}

func (s *simulation) inOneFile() bool {
	return slices.Contains([]string{".npz", ".mat"}, strings.ToLower(filepath.Ext(s.out)))
}

// claim checks the output, and returns the spec that will read each array back.
func (s *simulation) claim(names []string) ([]string, error) {
	specs := make([]string, len(names))
	switch {
	case s.out == "" && s.Embedded:
		return nil, nil
	case s.out == "":
		return nil, fault.Inputf("say where to write the problem: add --out FOLDER, or --out FILE.npz")
	case s.inOneFile():
		for i, name := range names {
			specs[i] = s.out + ":" + name
		}
		return specs, s.claimArrayOutput(s.out)
	}
	if _, err := os.Stat(s.out); errors.Is(err, fs.ErrNotExist) && dataio.CheckOutput(s.out) == nil {
		return nil, fault.Inputf("%s can hold only one array; give --out a folder, or a file that ends in .npz or .mat", s.out)
	}
	if err := os.MkdirAll(s.out, 0o777); err != nil {
		return nil, fault.Inputf("cannot make the folder %s: %w", s.out, atomicfile.Cause(err))
	}
	for i, name := range names {
		specs[i] = filepath.Join(s.out, name+".npy")
		if err := s.claimOutput("--out", specs[i]); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

func (s *simulation) arrays(p *synth.Problem) []*dataio.Array {
	shape := []int{p.Cols}
	if s.shape != nil {
		shape = s.shape
	} else if s.model.spec().IsJoint() {
		shape = append(shape, p.Units())
	}
	arrays := []*dataio.Array{
		{Name: "design", Shape: []int{p.Rows, p.Cols}, Complex: p.Complex, Data: p.A},
		{Name: "obs", Shape: []int{p.Rows}, Data: p.Y},
		{Name: "truth", Shape: shape, Complex: p.Complex, Data: p.Truth},
	}
	if s.delta > 0 {
		arrays = append(arrays, &dataio.Array{Name: "anchor", Shape: shape, Complex: p.Complex, Data: p.Anchor(s.delta)})
	}
	return arrays
}

// write starts the report with the arrays, and writes each to its spec, if there are specs.
func (s *simulation) write(arrays []*dataio.Array, specs []string) (*Report, error) {
	out, err := &Report{Arrays: arrays}, s.ctx.Err()
	if err == nil && s.inOneFile() {
		err = dataio.Write(s.out, arrays...)
	}
	for i, spec := range specs {
		if out.set(arrays[i].Name, spec); err == nil && !s.inOneFile() {
			err = dataio.Write(spec, arrays[i])
		}
	}
	return out, err
}

// advise lists the files, and gives the command that fits the named ones.
func (s *simulation) advise(out *Report, purpose string, names, specs []string, more ...string) {
	if specs == nil {
		return
	}
	words := []string{"anchored fit"}
	for i, name := range names {
		words = append(words, "--"+name, quoted(specs[i]))
	}
	model := s.restate("model", "units", "activation", "weights", "sharpness", "shape", "sparsity", "rank", "real", "nonneg")
	out.linef("Wrote", "%s", listed(specs, "and"))
	if !s.Embedded {
		out.block(purpose + ":\n  " + strings.Join(slices.Concat(words, model, more), " "))
	}
}
