// Package synth draws seeded test problems y_m = g((A x)_m) + noise, and
// measures how far an estimate is from their truth.
//
// Complex values are interleaved reals, and matrices are stored by rows. The
// design, the truth, the noise, the outliers and the anchor each have a random
// stream of their own, so changing one of them leaves the others as they were.
package synth

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// Spec describes a problem. Only Rows, Cols and Link are required.
type Spec struct {
	// Rows counts equations, and Cols unknowns per unit. A link whose traits
	// name a Group gets that many rows of the design for each equation.
	Rows, Cols int
	// Complex makes the design and the truth complex.
	Complex bool
	// Link gives the model and, by its traits, the number of units.
	Link link.Link
	// Seed selects the draw.
	Seed uint64

	// Correlation, in [0, 1), is that of neighbouring columns of the design.
	Correlation float64
	// Mean is added to every entry of the design.
	Mean float64
	// Spread is the ratio of the largest column scale to the smallest. The
	// truth is scaled inversely, so that every column still matters.
	Spread float64

	// Sparsity is the number of rows of the truth that are not zero.
	Sparsity int
	// Rank makes the truth a matrix of that rank, with ShapeRows rows.
	Rank, ShapeRows int
	// Real and NonNeg constrain the truth.
	Real, NonNeg bool
	// Norm is the length of each unit of the truth. Zero means 1.
	Norm float64

	// Noise is added to the clean observations.
	Noise Noise
	// Outliers is the fraction of observations that are zeroed or inflated.
	Outliers float64
}

// Problem is one draw from a Spec.
type Problem struct {
	Spec
	// A holds the design's entries, of unit variance before Spread.
	A []float64
	// Truth is x, Cols x units.
	Truth []float64
	// Clean holds the observations before noise and outliers.
	Clean []float64
	// Y holds the observations.
	Y []float64
	// Spoiled lists the outliers' rows, in order.
	Spoiled []int
}

// The random streams of one seed.
const (
	designStream = iota + 1
	truthStream
	noiseStream
	outlierStream
	anchorStream
)

func stream(seed, purpose uint64) *rand.Rand {
	// The multiplier is odd and large, to set neighbouring seeds far apart.
	const scatter = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed*scatter+purpose, purpose*scatter+seed))
}

// New draws a problem.
func New(spec Spec) *Problem {
	p := &Problem{Spec: spec, A: spec.drawDesign(), Truth: spec.drawTruth()}
	p.enterDomain()
	p.spreadColumns()
	p.Clean = p.Evaluate(p.Truth)
	p.Y = spec.Noise.Apply(p.Clean, spec.Seed)
	p.Spoiled = Spoil(p.Y, spec.Outliers, spec.Seed)
	return p
}

// Operator returns the design, which shares the entries of A.
func (p *Problem) Operator() linop.Operator {
	return &matrix.Dense[float64]{Shape: matrix.Shape{Rows: p.DesignRows(), Cols: p.Cols, Complex: p.Complex}, Data: p.A}
}

// Units returns the number of columns of the truth.
func (s Spec) Units() int { return max(1, s.Link.Traits().Units) }

// DesignRows returns the number of rows of the design.
func (s Spec) DesignRows() int { return s.Rows * s.group() }

func (s Spec) group() int { return max(1, s.Link.Traits().Group) }

// reals returns the number of reals in one entry.
func (s Spec) reals() int {
	if s.Complex {
		return 2
	}
	return 1
}

// Evaluate returns f_m(x) for every m. It uses plain loops, so that it can
// serve as an independent check on the product's kernels.
func (p *Problem) Evaluate(x []float64) []float64 {
	group, perRow, stride := p.group(), p.Units()*p.reals(), p.Cols*p.reals()
	y, z := make([]float64, p.Rows), make([]float64, group*perRow)
	for m := range y {
		for r := range group {
			row := p.A[(m*group+r)*stride:][:stride]
			p.multiply(z[r*perRow:][:perRow], row, x)
		}
		y[m] = link.Predict(p.Link, z)
	}
	return y
}

// multiply sets z to one row of the design times x.
func (p *Problem) multiply(z, row, x []float64) {
	clear(z)
	switch {
	case p.Complex:
		for j := 0; j < len(row); j += 2 {
			z[0] += row[j]*x[j] - row[j+1]*x[j+1]
			z[1] += row[j]*x[j+1] + row[j+1]*x[j]
		}
	case len(z) == 1:
		z[0] = floats.Dot(row, x)
	default:
		for j, a := range row {
			floats.AddScaled(z, a, x[j*len(z):][:len(z)])
		}
	}
}
