package pursuit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/singular"
)

// LowRank holds the matrices of at most some rank. One goroutine may use it at a time.
type LowRank struct {
	*singular.SVD
	Rank int
}

// Order implements Set.
func (p LowRank) Order() int { return p.Rank }

// Resize implements Set.
func (p LowRank) Resize(order int) Set { return LowRank{p.SVD, min(p.Count(), max(1, order))} }

// Choices is the logarithm of the set's degree as an algebraic variety: the number
// of its members, real or not, that meet Dimension generic linear equations.
func (p LowRank) Choices() float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	sum, long := 0.0, max(p.Rows, p.Cols)
	for i := range p.Count() - p.Rank {
		sum += logFactorial(long+i) + logFactorial(i) - logFactorial(p.Rank+i) - logFactorial(long-p.Rank+i)
	}
	return sum
}

// Trim implements Set.
func (p LowRank) Trim(x, _ []float64, share float64) Set {
	least := share * kernel.Norm(x)
	for most := max(p.Rank, 1) + 1; ; most *= 4 {
		if p.FactorLeading(x, most); most >= p.Count() || !(p.Value(most-1) > least) || p.Value(p.Count()-1) > 0 {
			break
		}
	}
	for p.Rank = 0; p.Rank < p.Count() && p.Value(p.Rank) > least; {
		p.Rank++
	}
	p.Truncate(x, p.Rank)
	return p
}

// Dimension implements Set.
func (p LowRank) Dimension() int { return p.Rank * (p.Rows + p.Cols - p.Rank) * p.Reals() }

// Project keeps the largest singular values.
func (p LowRank) Project(x, _ []float64) {
	p.FactorLeading(x, p.Rank)
	p.Truncate(x, p.Rank)
}

// Space implements Set.
func (p LowRank) Space(m *subspace.Maker, x []float64) *subspace.Space {
	return m.Tangent(p.Shape, p.Rank, x)
}

// advance is a Gauss-Newton step in the tangent space, and the way back to the rank.
func (p LowRank) advance(s *search, x []float64) {
	s.evaluate(s.A, s.gradient, x)
	if length := kernel.Norm(s.gradient); length > 0 {
		// A point of lower rank gains the directions that pull hardest.
		floats.AddScaled(x, -1e-9*kernel.Norm(x)/length*min(1, s.width/s.typical), s.gradient)
		s.ZeroFixed(x)
		p.Project(x, nil)
	}
	if space := p.Space(&s.maker, x); space != nil {
		s.step(space)
		space.Expand(x, space.Coordinates)
		p.Project(x, nil)
		s.ZeroFixed(x)
		s.evaluate(s.A, nil, x)
	}
}

// start solves (3.5). For a monotone link that is the gradient cut to the rank,
// which later attempts disturb. Otherwise it is a power method that keeps the
// rank, from a random matrix.
func (p LowRank) start(s *search, attempt int) []float64 {
	x := s.random()
	if anchor.IsMonotone(&s.Equations) {
		s.reset()
		s.evaluate(s.A, s.gradient, make([]float64, len(x)))
		kernel.Normalize(x)
		kernel.Scale(x, min(float64(attempt), 2))
		kernel.Normalize(s.gradient)
		floats.Sub(x, s.gradient)
		p.Project(x, nil)
		return s.scaled(x)
	}
	const powerSteps = 12
	h := s.weightedHessian()
	multiply, next := h.product(s.A, indicator(h.units)), make([]float64, len(x))
	for step := 0; step < powerSteps && s.Monitor.Alive(); step++ {
		p.Project(x, nil)
		kernel.Normalize(x)
		multiply(next, x)
		// The shift keeps the negative end of the spectrum from taking over.
		kernel.Normalize(next)
		kernel.Scale(x, 0.3)
		floats.Add(x, next)
	}
	p.Project(x, nil)
	return s.scaled(x)
}

// indicator is 1 where values are not 0.
func indicator(values []float64) []float64 {
	ones := make([]float64, len(values))
	for i, v := range values {
		if v != 0 {
			ones[i] = 1
		}
	}
	return ones
}
