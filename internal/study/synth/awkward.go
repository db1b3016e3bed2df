package synth

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/num/kernel"
)

// These methods give a drawn problem of one unit the flaws of real designs. Each
// makes the observations anew, with the Spec's noise but no outliers.

// ScaleRows gives the rows lengths that rise evenly, in logs, by the factor spread.
func (p *Problem) ScaleRows(spread float64) {
	for m, row := range slices.Collect(slices.Chunk(p.A, len(p.Truth))) {
		kernel.Scale(row, math.Pow(spread, float64(m)/float64(p.Rows)-0.5))
	}
	p.observe()
}

// ChangeUnits multiplies the design and the truth by their own factors.
func (p *Problem) ChangeUnits(design, truth float64) {
	kernel.Scale(p.A, design)
	kernel.Scale(p.Truth, truth)
	p.observe()
}

// RepeatRows appends copies of the first count rows, going round again if need be.
func (p *Problem) RepeatRows(count int) {
	for i := range count * len(p.Truth) {
		p.A = append(p.A, p.A[i])
	}
	p.Rows += count
	p.observe()
}

// RepeatColumns overwrites the last count columns with copies of the first. The
// truth is then the shortest of many answers.
func (p *Problem) RepeatColumns(count int) {
	reals := count * len(p.Truth) / p.Cols
	for row := range slices.Chunk(p.A, len(p.Truth)) {
		copy(row[len(row)-reals:], row)
	}
	for i := range reals {
		p.Truth[len(p.Truth)-reals+i] = p.Truth[i]
	}
	p.observe()
}

func (p *Problem) observe() {
	p.Clean = p.Evaluate(p.Truth)
	p.Y, p.Spoiled = p.Noise.Apply(p.Clean, p.Seed), nil
}
