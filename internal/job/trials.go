package job

import (
	"errors"
	"fmt"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/study/experiment"
	"github.com/anchored/anchored/internal/study/synth"
)

// defaultDelta is about what the automatic anchor reaches where one program starts to succeed.
const defaultDelta = 0.9

// trialOptions describe the simulated problems of plan and sweep.
type trialOptions struct {
	*call
	model   modelOptions
	setting experiment.Setting
	trials  int
	threads int
	seed    uint64
}

func (f *trialOptions) declare(c *call, dim string) {
	f.call, f.setting.Delta = c, defaultDelta
	f.model.declare(c, false)
	options := c.under(groupData)
	option(options, &f.setting.Dim, "dim", parseCount, "`N` unknowns"+dim)
	options.toggle(&f.setting.Complex, "complex", "the design and the unknown are complex")
	options = c.under(groupSolver)
	option(options, &f.setting.Anchor, "anchor", parseRecipe, "simulate with an anchor made from the data by this `recipe`: auto, gradient or hessian")
	options.toggle(&f.setting.Fit, "fit", "simulate 'anchored fit' in place of one program")
	option(options, &f.setting.L1, "l1", parseLevel, "`weight` of the l1 norm (default for a sparse unknown: delta / (2 sqrt(S)))")
	option(options, &f.setting.MaxIter, "max-iter", parseLimit, "stop each trial after `N` iterations")
	option(options, &f.threads, "threads", parseLimit, "use at most `N` cores (default all)")
	option(options, &f.seed, "seed", parseSeed, "`seed` of the simulated problems")
}

func parseRecipe(text string) (string, error) {
	name, _ := parseName(text)
	if _, known := experiment.Recipes[name]; !known {
		return "", errors.New("give auto, gradient or hessian; the problems are simulated, so no file fits them")
	}
	return name, nil
}

// complete checks the flags, and fills in the setting.
func (f *trialOptions) complete() error {
	s := &f.setting
	if s.Fit && (f.given("anchor") || f.given("l1")) {
		return fault.Inputf("--fit chooses its own anchor and weight; leave out --anchor and --l1")
	}
	if s.Noise.Kind == "" {
		s.Noise.Kind = synth.Gaussian
	}
	s.Model, f.threads = f.model.spec(), parallel.Threads(f.threads)
	return f.model.checkEarly()
}

// parseTrialNoise gives counts and coin tosses the level 1, since a setting takes 0 for no noise.
func parseTrialNoise(text string) (synth.Noise, error) {
	noise, err := parseNoise(text)
	if _, needsLevel := levelNames[noise.Kind]; !needsLevel && noise.Level == 0 {
		noise.Level = 1
	}
	return noise, err
}

// methodText says how the trials recover their truth.
func methodText(s experiment.Setting) string {
	switch {
	case s.Fit:
		return "fit"
	case s.Anchor != "":
		return fmt.Sprintf("one program with the %s anchor", s.Anchor)
	}
	return "one program"
}

func unknownsText(s experiment.Setting) string {
	noun := "real unknown"
	if s.Complex {
		noun = "complex unknown"
	}
	text := fmt.Sprintf("%s model, Gaussian rows, %s", s.Model.Name, counted(s.Dim, noun))
	if s.Units() > 1 {
		text += " in each of " + counted(s.Units(), "unit")
	}
	return text
}
