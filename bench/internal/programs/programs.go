// Package programs draws the convex programs that the solve suite times.
package programs

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/internal/testkit/trial"
	"github.com/anchored/anchored/linop"
)

// Case describes a program. The zero values give a dense real design, no noise,
// no regulariser and the automatic anchor.
type Case struct {
	Model      string
	Activation string
	Units      int
	Rows, Cols int
	Complex    bool
	Noisy      bool
	// NonNeg makes the truth so, and asks the same of the answer.
	NonNeg bool
	// Prior is "l1", for a sparse truth, or "nuclear", for a square matrix of rank 1.
	Prior string
	// Design is "sparse", or "FFT" for coded diffraction of a square picture.
	Design string
	// Anchor is "gradient" or "hessian".
	Anchor string
}

const (
	// noiseLevel is the standard deviation of the noise over the mean of |y|.
	noiseLevel = 0.05
	density    = 0.02
	sparsity   = 10
)

// All lists the suite's cases.
func All() (cases []Case) {
	for _, c := range []Case{
		{Model: "square", Rows: 1600, Cols: 200, Complex: true},
		{Model: "abs", Rows: 1600, Cols: 200, Complex: true},
		{Model: "relu", Rows: 3000, Cols: 300},
		{Model: "square", Rows: 1600, Cols: 200},
		{Model: "abs", Rows: 1600, Cols: 200},
		{Model: "linear", Rows: 1600, Cols: 200},
		{Model: "softplus", Rows: 1600, Cols: 200},
		{Model: "exp", Rows: 1600, Cols: 200},
		{Model: "logistic", Rows: 1600, Cols: 200},
		{Model: "inverse", Rows: 1600, Cols: 200},
		{Model: "sqrt", Rows: 1600, Cols: 200},
		{Model: "network", Units: 4, Rows: 2400, Cols: 50},
		{Model: "max", Units: 4, Rows: 2400, Cols: 50},
		{Model: "logsumexp", Units: 4, Rows: 2400, Cols: 50},
		{Model: "square", Rows: 1600, Cols: 800, Prior: "l1"},
		{Model: "relu", Rows: 1600, Cols: 400, Prior: "nuclear"},
		{Model: "relu", Rows: 10000, Cols: 1000, Design: "sparse"},
		{Model: "square", Rows: 2048, Cols: 256, Complex: true, Design: "FFT"},
		{Model: "linear", Rows: 4000, Cols: 500},
		{Model: "square", Rows: 4000, Cols: 500},
		{Model: "square", Rows: 3200, Cols: 400, Complex: true},
	} {
		noisy := c
		noisy.Noisy = true
		cases = append(cases, c, noisy)
	}
	return append(cases,
		Case{Model: "square", Rows: 1600, Cols: 200, Complex: true, Anchor: "hessian"},
		Case{Model: "relu", Rows: 3000, Cols: 300, Anchor: "gradient"},
		Case{Model: "relu", Rows: 3000, Cols: 300, Anchor: "gradient", Noisy: true},
	)
}

// Name describes the case in a table.
func (c Case) Name() string {
	name := fmt.Sprintf("%s %d x %d", c.Model, c.Rows, c.Cols)
	if c.Complex {
		name = "complex " + name
	}
	if c.Activation != "" {
		name = c.Activation + " " + name
	}
	if c.Units > 0 {
		name += fmt.Sprintf(", %d units", c.Units)
	}
	for _, note := range [][2]string{{c.Design, " design"}, {c.Prior, ""}, {c.Anchor, " anchor"}} {
		if note[0] != "" {
			name += ", " + note[0] + note[1]
		}
	}
	if c.Noisy {
		return name + ", noisy"
	}
	return name + ", noiseless"
}

// Drawn is one draw of a case. Its Program has no anchor until Settle gives it one.
type Drawn struct {
	trial.Program
	Truth *synth.Problem
	// Masks holds those of an FFT design, of which Program has a dense copy.
	Masks  [][]complex128
	recipe string
}

// Draw makes the case's program, with the budget that just admits the truth.
func (c Case) Draw(seed uint64) *Drawn {
	side := int(math.Sqrt(float64(c.Cols)))
	d := &Drawn{recipe: c.Anchor, Program: trial.Program{
		Name: c.Name(), Model: catalog.Spec{Name: c.Model, Units: c.Units, Activation: c.Activation}, Rows: c.Rows, Cols: c.Cols, Complex: c.Complex, NonNeg: c.NonNeg,
	}}
	spec := synth.Spec{Rows: c.Rows, Cols: c.Cols, Complex: c.Complex, NonNeg: c.NonNeg, Link: d.Link(), Seed: seed}
	switch c.Prior {
	case "l1":
		spec.Sparsity, d.L1 = sparsity, 0.3/math.Sqrt(sparsity)
	case "nuclear":
		spec.Rank, spec.ShapeRows, d.Shape, d.Nuclear = 1, side, [2]int{side, side}, 0.3
	}
	d.Truth = synth.New(spec)
	d.Design = d.Truth.A
	rng := rand.New(rand.NewPCG(seed, 1))
	switch c.Design {
	case "sparse":
		d.thinOut(rng)
	case "FFT":
		d.diffract(rng, side)
	}
	d.Y = d.Truth.Evaluate(d.Truth.Truth)
	if c.Noisy {
		d.addNoise(rng)
	}
	return d
}

func (d *Drawn) thinOut(rng *rand.Rand) {
	d.Design, d.RowStart = nil, []int{0}
	for i, entry := range d.Truth.A {
		if d.Truth.A[i] = 0; rng.Float64() < density {
			d.Truth.A[i] = entry
			d.Design, d.Columns = append(d.Design, entry), append(d.Columns, i%d.Cols)
		}
		if (i+1)%d.Cols == 0 {
			d.RowStart = append(d.RowStart, len(d.Design))
		}
	}
}

// diffract fills the design from the definition of the DFT, for peers that take no operator.
func (d *Drawn) diffract(rng *rand.Rand, side int) {
	d.Shape = [2]int{side, side}
	entries := kernel.Complexes(d.Design)
	for range d.Rows / d.Cols {
		mask := make([]complex128, d.Cols)
		for j := range mask {
			mask[j] = []complex128{1, 1i, -1, -1i}[rng.IntN(4)]
		}
		for k := range d.Cols {
			for j, m := range mask {
				turns := float64(k/side*(j/side)+k%side*(j%side)) / float64(side)
				entries[k*d.Cols+j] = m * cmplx.Rect(1/float64(side), -2*math.Pi*turns)
			}
		}
		d.Masks, entries = append(d.Masks, mask), entries[d.Cols*d.Cols:]
	}
}

// addNoise keeps the observations of a generalised linear model inside its range.
func (d *Drawn) addNoise(rng *rand.Rand) {
	sigma := noiseLevel * floats.Norm(d.Y, 1) / float64(d.Rows)
	for m, clean := range d.Y {
		noise := rng.NormFloat64()
		excess := -sigma * noise
		switch d.Model.Name {
		case "logistic":
			d.Y[m] = math.Pow(clean, math.Exp(noiseLevel*noise))
			excess = math.Log(d.Y[m] / clean)
		case "sqrt":
			d.Y[m] += excess
		default:
			d.Y[m] -= excess
		}
		d.Budget += max(excess, 0) / float64(d.Rows)
	}
}

// Solve runs the library on the program, with the case's own operator and anchor recipe.
func (d *Drawn) Solve(o anchored.Options) (*anchored.Solution, error) {
	p, err := d.Problem()
	if err == nil && d.Masks != nil {
		p.Design, err = linop.CodedDiffraction(d.Shape[0], d.Shape[1], d.Masks)
	}
	if err != nil {
		return nil, err
	}
	recipe := map[string]anchored.Anchor{"gradient": anchored.GradientAnchor(nil, nil), "hessian": anchored.HessianAnchor(nil, nil)}[d.recipe]
	return anchored.Solve(context.Background(), p, anchored.SolveOptions{Options: o, Anchor: recipe, Budget: d.Budget})
}

// Settle gives the program the anchor of its recipe, and returns its optimum,
// proved far more tightly than the race asks.
func (d *Drawn) Settle() (optimum float64, err error) {
	s, err := d.Solve(anchored.Options{Tol: 1e-8})
	if err != nil {
		return 0, err
	}
	if s.Status != anchored.Optimal {
		return 0, fmt.Errorf("%s: the reference run ended %s", d.Name, s.Status)
	}
	d.Anchor = s.Anchor.Flat()
	return s.Objective, nil
}
