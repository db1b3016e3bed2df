// Package experiment measures recovery on simulated problems with Gaussian rows
// and a truth of unit length. It serves plan, sweep and the figures of the docs.
package experiment

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

// Setting describes a random problem and how to recover its truth.
type Setting struct {
	Model   catalog.Spec
	Complex bool
	// Dim is N, the unknowns of one unit.
	Dim int
	// Ratio is M/N.
	Ratio float64
	// Delta is the correlation of an anchor that is independent of the rows.
	Delta float64
	// Anchor, if set, names a recipe that takes that anchor's place: auto, gradient or hessian.
	Anchor string
	// Sparsity is the number of nonzero entries. Zero means all.
	Sparsity int
	// L1 is the regulariser's weight for a sparse truth. Zero chooses it.
	L1 float64
	// Noise is none at the level 0, whatever its kind.
	Noise    synth.Noise
	Outliers float64
	// Slack is the epsilon of (1.6): the budget less the truth's own excess.
	Slack float64
	// Fit runs the whole pipeline, from the data alone, in place of one program.
	Fit bool
	// MaxIter limits each trial. Zero leaves that to the library.
	MaxIter int
}

// mostEntries bounds a simulated design, so that a mistyped size is refused at once.
const mostEntries = 1e9

// mostUnits bounds the search over the orders of units, which doubles with each.
const mostUnits = 16

// Validate refuses a setting that makes no sense at any ratio.
func (s Setting) Validate() error {
	g, err := s.link()
	if err != nil {
		return err
	}
	switch {
	case s.Dim < 1:
		return fault.Inputf("give the number of unknowns with --dim N")
	case s.Complex && !g.Traits().Radial:
		return fault.Inputf("the %s model takes no complex design: drop --complex, or use square or abs", s.Model.Name)
	case !(s.Delta > 0 && s.Delta <= 1):
		return fault.Inputf("--delta is %g: give the cosine between the anchor and the truth, in (0, 1]", s.Delta)
	case s.Sparsity < 0 || s.Sparsity > s.Dim:
		return fault.Inputf("--sparsity is %d: give a number of nonzero entries up to --dim, %d", s.Sparsity, s.Dim)
	case !(s.L1 >= 0 && s.L1 < 1):
		return fault.Inputf("--l1 is %g: give a weight from 0 to below 1, the length of the anchor", s.L1)
	case !(s.Noise.Level >= 0 && s.Noise.Level <= 1e6):
		return fault.Inputf("the noise level is %g: give one from 0 to 1e6, for a truth of length 1", s.Noise.Level)
	case s.Noise.Kind == synth.Poisson && slices.Contains([]string{"linear", "max", "logsumexp"}, s.Model.Name):
		return fault.Inputf("poisson noise needs rates of 0 or more, which the %s model does not give: use gaussian noise", s.Model.Name)
	case s.Noise.Kind == synth.Binomial && s.Model.Name != "logistic":
		return fault.Inputf("binomial noise needs probabilities, which only the logistic model gives: use gaussian noise")
	case !(s.Outliers >= 0 && s.Outliers < 1):
		return fault.Inputf("--outliers is %g: give a fraction of the rows, from 0 to below 1", s.Outliers)
	}
	return nil
}

// Check refuses a setting that cannot be simulated on that many threads at once.
func (s Setting) Check(threads int) error {
	if err := s.Validate(); err != nil {
		return err
	}
	entries := s.Ratio * float64(s.Dim) * float64(s.Dim)
	switch {
	case s.Dim < 2:
		return fault.Inputf("--dim is %d: a simulation needs at least 2 unknowns", s.Dim)
	case s.Units() > mostUnits:
		return fault.Inputf("--units is %d: a simulation matches each unit with the truth's, and takes up to %d", s.Units(), mostUnits)
	case !(s.Ratio*float64(s.Dim) >= 0.5):
		return fault.Inputf("the ratio M/N is %g, which leaves no equation at N = %d: give a larger one", s.Ratio, s.Dim)
	case entries > mostEntries:
		return fault.Inputf("M/N = %g at N = %d makes a design of %.3g entries, above the limit of %.0e: lower --dim or --ratio", s.Ratio, s.Dim, entries, mostEntries)
	}
	const bytesPerEntry = 48 // a complex design, and the solver's copies
	return limits.Memory(bytesPerEntry*entries*float64(threads), "simulating %d x %d designs on %d threads", s.Rows(), s.Dim, threads)
}

func (s Setting) link() (link.Link, error) {
	if name := s.Model.Name; name == "inverse" || name == "sqrt" {
		return nil, fault.Inputf("the %s model needs positive predictors, which Gaussian rows do not give: use 'anchored diagnose' on your own design", name)
	}
	return s.Model.Link()
}

// Units returns K.
func (s Setting) Units() int { return max(s.Model.Units, len(s.Model.Weights), 1) }

// Rows returns M.
func (s Setting) Rows() int { return int(math.Round(s.Ratio * float64(s.Dim))) }

// WithRows returns the setting with M equations.
func (s Setting) WithRows(rows int) Setting {
	s.Ratio = float64(rows) / float64(s.Dim)
	return s
}

// Weight returns the l1 weight. The default is half of about the largest that
// still prefers the truth to 0.
func (s Setting) Weight() float64 {
	if s.L1 > 0 || s.Sparsity == 0 {
		return s.L1
	}
	return s.Delta / (2 * math.Sqrt(float64(s.Sparsity)))
}

// Gaussian returns the setting as the theory's model.
func (s Setting) Gaussian() (theory.Gaussian, error) {
	g, err := s.link()
	return theory.Gaussian{Link: g, Dim: s.Dim, Complex: s.Complex}, err
}

// Threshold returns the sharp threshold as a ratio M/N, or NaN where none applies.
func (s Setting) Threshold() float64 {
	g, err := s.Gaussian()
	if err != nil || s.Weight() > 0 || s.Anchor != "" || s.Fit {
		return math.NaN()
	}
	equations, err := g.Threshold(s.Delta)
	if err != nil {
		return math.NaN()
	}
	return equations / float64(s.Dim)
}

// Draw returns the problem of a seed.
func (s Setting) Draw(seed uint64) (*synth.Problem, error) {
	g, err := s.link()
	if err != nil {
		return nil, err
	}
	if s.Noise.Level == 0 {
		s.Noise.Kind = ""
	}
	return synth.New(synth.Spec{
		Rows: s.Rows(), Cols: s.Dim, Complex: s.Complex, Link: g, Seed: seed,
		Sparsity: s.Sparsity, Noise: s.Noise, Outliers: s.Outliers,
	}), nil
}

// regularizer returns nil if there is none.
func (s Setting) regularizer() reg.Regularizer {
	if s.Weight() == 0 {
		return nil
	}
	return reg.L1(s.Weight())
}

// Seed returns the seed of one trial in a series. Series with neighbouring seeds share no trial.
func Seed(series uint64, trial int) uint64 { return series<<32 ^ series>>32 ^ uint64(trial) }
