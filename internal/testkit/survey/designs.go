package survey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/study/synth"
)

// reshapeDesign turns the problem's Gaussian design into one of another kind, whose
// entries still have a mean square of about 1.
func (d *drawing) reshapeDesign(p *synth.Problem) {
	parts := len(p.A) / (p.Rows * p.Cols)
	kind := pick(d, "Gaussian", "Gaussian", "unimodular", "sparse", "Toeplitz", "uneven")
	d.note("%s %d x %d", kind, p.Rows, p.Cols)
	switch kind {
	case "unimodular":
		for entry := range slices.Chunk(p.A, parts) {
			floats.Scale(1/floats.Norm(entry, 2), entry)
		}
	case "sparse":
		density := pick(d, 0.15, 0.3)
		for entry := range slices.Chunk(p.A, parts) {
			if floats.Scale(1/math.Sqrt(density), entry); d.Float64() > density {
				clear(entry)
			}
		}
	case "Toeplitz":
		signal := slices.Clone(p.A)
		for m := range p.Rows {
			copy(p.A[m*p.Cols*parts:][:p.Cols*parts], signal[(p.Rows-m)*parts:])
		}
	case "uneven":
		d.scaleUnevenly(p, parts)
	}
}

// scaleUnevenly spreads the lengths of the rows, and those of the columns, over a factor of 10.
func (d *drawing) scaleUnevenly(p *synth.Problem, parts int) {
	factor := func() float64 { return math.Pow(10, d.Float64()-0.7) }
	columns := make([]float64, p.Cols)
	for j := range columns {
		columns[j] = factor()
	}
	for row := range slices.Chunk(p.A, p.Cols*parts) {
		length := factor()
		for i := range row {
			row[i] *= length * columns[i/parts]
		}
	}
}
