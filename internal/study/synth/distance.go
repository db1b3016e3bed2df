package synth

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/link"
)

// Error returns the relative distance of x from the truth, up to whatever the
// link cannot see: a global phase or sign, or the order and signs of units.
func (p *Problem) Error(x []float64) float64 {
	switch {
	case p.Complex:
		return PhaseError(x, p.Truth)
	case p.Units() > 1:
		return p.unitError(x)
	case p.isEven():
		return SignError(x, p.Truth)
	}
	return RelativeError(x, p.Truth)
}

// unitError lets a homogeneous network's units absorb their weights, and those of
// a network of squares rotate, since it sees only X W X^T.
func (p *Problem) unitError(x []float64) float64 {
	truth, units, degree := p.Truth, p.Units(), p.Link.Traits().Degree
	network, ok := p.Link.(interface {
		Activation() link.Link
		Weights() []float64
	})
	if !ok || degree == 0 {
		return UnitError(x, truth, units, p.isEven())
	}
	x, truth = slices.Clone(x), slices.Clone(truth)
	for k, w := range network.Weights() {
		for i := k; i < len(x); i += units {
			x[i], truth[i] = x[i]*math.Pow(w, 1/degree), truth[i]*math.Pow(w, 1/degree)
		}
	}
	if network.Activation() == link.Square() {
		return rotationError(x, truth, units)
	}
	return UnitError(x, truth, units, p.isEven())
}

// rotationError is the smallest RelativeError of X Q over orthogonal Q.
func rotationError(x, truth []float64, units int) float64 {
	var product, u, v, turned mat.Dense
	var svd mat.SVD
	estimate := mat.NewDense(len(x)/units, units, x)
	product.Mul(estimate.T(), mat.NewDense(len(x)/units, units, truth))
	if !(mat.Norm(&product, 1) < math.Inf(1)) || !svd.Factorize(&product, mat.SVDThin) {
		return math.NaN()
	}
	svd.UTo(&u)
	svd.VTo(&v)
	turned.Product(estimate, &u, v.T())
	return RelativeError(turned.RawMatrix().Data, truth)
}

// isEven reports whether the link gives one value at a generic block and at its negative.
func (s Spec) isEven() bool {
	z := gaussians(stream(0, 0), s.group()*s.Units())
	value := s.Link.Value(z)
	floats.Scale(-1, z)
	return s.Link.Value(z) == value
}

// RelativeError returns |x - truth| / |truth|.
func RelativeError(x, truth []float64) float64 {
	return floats.Distance(x, truth, 2) / floats.Norm(truth, 2)
}

// SignError is the smaller RelativeError of x and -x.
func SignError(x, truth []float64) float64 {
	sign := math.Copysign(1, floats.Dot(x, truth))
	return RelativeError(floats.ScaleTo(make([]float64, len(x)), sign, x), truth)
}

// PhaseError is the smallest RelativeError of a complex x over global phases.
func PhaseError(x, truth []float64) float64 {
	var inner complex128
	for i := range len(x) / 2 {
		inner += cmplx.Conj(entry(x, i)) * entry(truth, i)
	}
	return RelativeError(rotate(x, cmplx.Rect(1, cmplx.Phase(inner))), truth)
}

// UnitError is the smallest RelativeError over the orders of the columns of x
// and, if signs is set, over their signs. Its cost grows as 2^units.
func UnitError(x, truth []float64, units int, signs bool) float64 {
	cost := make([]float64, units*units)
	for pair := range cost {
		var same, flipped float64
		for row := 0; row < len(x); row += units {
			a, b := x[row+pair/units], truth[row+pair%units]
			same += (a - b) * (a - b)
			flipped += (a + b) * (a + b)
		}
		cost[pair] = same
		if signs {
			cost[pair] = min(same, flipped)
		}
	}
	return math.Sqrt(cheapestMatching(cost, units)) / floats.Norm(truth, 2)
}

// cheapestMatching solves the assignment problem over subsets: best[s] is the
// cost of matching the first |s| rows with the columns in s.
func cheapestMatching(cost []float64, n int) float64 {
	best := make([]float64, 1<<n)
	for set := 1; set < len(best); set++ {
		row := bits.OnesCount(uint(set)) - 1
		best[set] = math.Inf(1)
		for col := range n {
			if set&(1<<col) != 0 {
				best[set] = min(best[set], best[set&^(1<<col)]+cost[row*n+col])
			}
		}
	}
	return best[len(best)-1]
}
