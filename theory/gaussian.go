package theory

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/link"
)

// Gaussian is the model of Examples 2.1, 2.2 and 3.1: f(x) = Link(a^T x), where
// the entries of a are independent standard normal numbers.
//
// Its expectations are taken by quadrature, so any link of one predictor serves.
// For the linear, square and ReLU links they equal the paper's closed forms.
type Gaussian struct {
	Link link.Link
	// Dim is N, the number of unknowns.
	Dim int
	// Norm is the length of the truth. Zero means 1.
	Norm float64
	// Complex makes the rows and the truth complex, with E |a_i|^2 = 1.
	Complex bool
}

// Unstructured returns the constants of Corollary 2.2 over the ascent set (2.1)
// or, if tight is set, over the tighter set that follows it: Tau as in Example
// 2.1, Varsigma^2 = |Sigma| and Complexity^2 = tr Sigma.
//
// The paper treats real unknowns. For complex ones the direction i x* changes no
// observation and would make Tau zero. But a maximiser and the truth are both in
// the anchor's phase, so the part of their difference along i x* is at most
// sqrt(1 - delta^2)/delta times the part orthogonal to x* and i x*. The set is
// cut down to those directions.
func (g Gaussian) Unstructured(delta float64, tight bool) (Constants, error) {
	if err := g.check(delta); err != nil {
		return Constants{}, err
	}
	least := -sine(delta) / delta
	if tight {
		least = -sine(delta)
	}
	along, across, _ := g.spectrum()
	others := float64(g.Dim - 1)
	if g.Complex {
		others *= 2
	}
	return Constants{
		Tau:        g.tau(least, delta),
		Varsigma:   math.Sqrt(max(along, across)),
		Complexity: math.Sqrt(along + others*across),
	}, nil
}

// Sparse returns the constants of Corollary 2.3, by the bounds of Example 2.2,
// for a real truth with s nonzero entries and the regulariser weight * |x|_1.
// They hold for every such truth.
func (g Gaussian) Sparse(delta float64, s int, weight float64) (Constants, error) {
	if err := g.check(delta); err != nil {
		return Constants{}, err
	}
	switch {
	case g.Complex:
		return Constants{}, fault.Inputf("Corollary 2.3 is for real unknowns")
	case s < 1 || s > g.Dim-3:
		return Constants{}, fault.Inputf("Corollary 2.3 needs a sparsity from 1 to N - 3 = %d, and got %d", g.Dim-3, s)
	case !(weight > 0) || math.IsInf(weight, 0):
		return Constants{}, fault.Inputf("the l1 weight is %v, and must be positive and finite", weight)
	}
	nonzeros := float64(s)
	along, across, _ := g.spectrum()
	// |delta x/|x| - weight sgn x| is largest when one entry holds all of x's length.
	mismatch := math.Hypot(delta-weight, weight*math.Sqrt(nonzeros-1))
	cStar := math.Sqrt(2*math.E) * (sine(delta) + mismatch) / weight
	onSupport := along + (nonzeros-1)*across
	offSupport := across * largestSquare(g.Dim-s)
	return Constants{
		Tau:        g.tau(-(sine(delta)+weight*(2*math.Sqrt(nonzeros)-1))/delta, delta),
		Varsigma:   math.Sqrt(max(along, across)),
		Complexity: math.Sqrt(onSupport) + cStar*math.Sqrt(math.Log(float64(g.Dim))*offSupport),
	}, nil
}

// largestSquare bounds the mean of the largest of n squared normal numbers by
// (n E g^2q)^(1/q), at the best whole q.
func largestSquare(n int) float64 {
	best, logMoment := math.Inf(1), 0.0
	for q := 1.0; q <= 64; q++ {
		logMoment += math.Log(2*q - 1)
		best = min(best, math.Exp((math.Log(float64(n))+logMoment)/q))
	}
	return best
}

// spectrum returns the eigenvalues of Sigma along the truth and across it, and
// whether they are in floating-point range.
func (g Gaussian) spectrum() (along, across float64, ok bool) {
	along = g.expect(func(z float64) float64 { return square(z * g.slope(z)) })
	across = g.expect(func(z float64) float64 { return square(g.slope(z)) })
	if g.Complex {
		across /= 2
	}
	return along, across, across > 0 && along+across < math.MaxFloat64
}

// tau is (2.5) over the unit directions whose cosine with the truth is at least
// r. For a convex link tau(h) grows with that cosine, so the least one decides.
// For the square it is (2.11).
func (g Gaussian) tau(r, delta float64) float64 {
	if r < -1+1e-12 { // 1/sqrt(2) must reach the edge however it is rounded
		r = -1
	}
	spread := sine(r)
	if g.Complex {
		// At most sqrt(1 - delta^2) of the rest lies along i x*, where it has no effect.
		spread *= delta / math.Sqrt2
	}
	return g.expect(func(z float64) float64 {
		s := g.slope(z)
		return positivePart(s*r*z, math.Abs(s)*spread)
	})
}

// positivePart returns the mean of max(v, 0) for a normal v.
func positivePart(mean, deviation float64) float64 {
	if deviation == 0 {
		return max(mean, 0)
	}
	t := mean / deviation
	return max(mean*distuv.UnitNormal.CDF(t)+deviation*distuv.UnitNormal.Prob(t), 0)
}

func (g Gaussian) check(delta float64) error {
	if g.Link == nil {
		return fault.Inputf("the Gaussian model has no link")
	}
	traits := g.Link.Traits()
	switch {
	case traits.Units > 1 || traits.Group > 1:
		return fault.Inputf("the formulas are for a link of one predictor, and %s takes several", traits.Name)
	case g.Complex && !traits.Radial:
		return fault.Inputf("the link %s takes no complex design; square and abs do", traits.Name)
	case g.Dim < 1:
		return fault.Inputf("the number of unknowns is %d, and must be at least 1", g.Dim)
	case !(g.Norm >= 0):
		return fault.Inputf("the length of the truth is %v, and must be positive", g.Norm)
	}
	if _, _, ok := g.spectrum(); !ok {
		return fault.Inputf("at a truth of length %v the moments of %s leave the floating-point range; rescale the problem", g.norm(), traits.Name)
	}
	return checkDelta(delta)
}

func (g Gaussian) norm() float64 {
	if g.Norm == 0 {
		return 1
	}
	return g.Norm
}

// slope returns the link's derivative at the predictor Norm * z.
func (g Gaussian) slope(z float64) float64 {
	var slope [1]float64
	g.Link.Subgradient(slope[:], []float64{g.norm() * z})
	return slope[0]
}

func square(v float64) float64 { return v * v }
