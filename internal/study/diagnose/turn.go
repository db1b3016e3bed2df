package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Turn returns x in the phase, the sign or the order of units that lies closest
// to toward, among those that change no observation.
func (e *Equations) Turn(x, toward []float64) []float64 {
	x = slices.Clone(x)
	if e.turnsFreely() {
		across := timesI(x)
		sin, cos := math.Sincos(math.Atan2(kernel.Dot(across, toward), kernel.Dot(x, toward)))
		kernel.Scale(x, cos)
		kernel.Axpy(x, sin, across)
		return x
	}
	units := e.a.Units()
	var products mat.Dense // of unit j of x and unit k of toward
	products.Mul(mat.NewDense(len(x)/units, units, x).T(), mat.NewDense(len(x)/units, units, toward))
	flips := !e.NonNeg && e.unchangedBy(func(z []float64) {
		for c := 0; c < len(z); c += units {
			z[c] = -z[c]
		}
	})
	order := e.bestOrder(func(j, k int) float64 {
		if flips {
			return math.Abs(products.At(j, k))
		}
		return products.At(j, k)
	})
	turned := make([]float64, len(x))
	for i := range x {
		k := i % units
		if turned[i] = x[i-k+order[k]]; flips && products.At(order[k], k) < 0 {
			turned[i] = -turned[i]
		}
	}
	return turned
}

// bestOrder returns the unit to put in each place. It swaps pairs that the link
// cannot tell apart for as long as that raises the total score.
func (e *Equations) bestOrder(score func(unit, place int) float64) []int {
	order := make([]int, e.a.Units())
	for k := range order {
		order[k] = k
	}
	for improved := true; improved; {
		improved = false
		for j := range order {
			for k := range j {
				gains := score(order[j], k)+score(order[k], j) > score(order[j], j)+score(order[k], k)
				if gains && e.unchangedBy(func(z []float64) { z[j], z[k] = z[k], z[j] }) {
					order[j], order[k], improved = order[k], order[j], true
				}
			}
		}
	}
	return order
}

// unchangedBy reports whether a change to a block leaves the link's value as it is, at some random blocks.
func (e *Equations) unchangedBy(change func(z []float64)) bool {
	random, z := rand.New(rand.NewPCG(1, 1)), make([]float64, e.a.Width())
	for probe := range 16 {
		for c := range z {
			z[c] = random.NormFloat64()
		}
		z[0] += float64(10 * (probe % 2)) // so that a max sees the first unit
		before := e.Link.Value(z)
		if change(z); math.Abs(e.Link.Value(z)-before) > 1e-12*math.Abs(before) {
			return false
		}
	}
	return true
}
