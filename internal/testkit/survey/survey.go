// Package survey draws hard problems of every family with known answers, fits them
// through the public library, and counts how often the verdict misleads.
package survey

import (
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
)

// Case is one problem.
type Case struct {
	Family, Name string
	Problem      anchored.Problem
	Options      anchored.FitOptions
	// Error is the relative distance of an estimate from the truth, up to the model's symmetry.
	Error func(x []float64) float64
}

type family struct {
	name string
	draw func(*drawing)
}

var families = []family{
	{"real phase retrieval", func(d *drawing) { d.phaseRetrieval(false) }},
	{"complex phase retrieval", func(d *drawing) { d.phaseRetrieval(true) }},
	{"monotone links", (*drawing).monotone},
	{"sparse", (*drawing).sparse},
	{"low rank", (*drawing).lowRank},
	{"several units", (*drawing).severalUnits},
	{"oracles", (*drawing).oracle},
	{"masks", (*drawing).masks},
	{"through focus", (*drawing).throughFocus},
}

// Families names them, in the order in which successive seeds take them.
func Families() (names []string) {
	for _, f := range families {
		names = append(names, f.name)
	}
	return names
}

// drawing is a case in the making.
type drawing struct {
	Case
	*rand.Rand
	seed uint64
}

// Draw returns the case of a seed.
func Draw(seed uint64) *Case {
	f := families[seed%uint64(len(families))]
	d := &drawing{Case: Case{Family: f.name, Name: fmt.Sprint("seed ", seed)}, Rand: rand.New(rand.NewPCG(seed*0x9e3779b97f4a7c15, 14)), seed: seed}
	f.draw(d)
	return &d.Case
}

func (d *drawing) note(format string, args ...any) { d.Name += ", " + fmt.Sprintf(format, args...) }

func pick[T any](d *drawing, choices ...T) T { return choices[d.IntN(len(choices))] }

// observe states the observations, given the clean ones.
func (d *drawing) observe(clean []float64, areIntensities bool) {
	y := d.addNoise(clean, areIntensities)
	d.addGrossErrors(y)
	d.Problem.Observed = mat.NewVecDense(len(y), y)
}

// Outcome is a case's estimate, and its true error.
type Outcome struct {
	*Case
	*anchored.Estimate
	TrueError float64
}

// Fit fits the case on one core, with nothing set but what describes the problem.
func (c *Case) Fit() (Outcome, error) {
	options := c.Options
	options.Threads = 1
	estimate, err := anchored.Fit(context.Background(), c.Problem, options)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s: %w", c.Name, err)
	}
	return Outcome{Case: c, Estimate: estimate, TrueError: c.Error(estimate.X.Flat())}, nil
}
