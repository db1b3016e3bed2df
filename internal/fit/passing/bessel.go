package passing

import (
	"math"
	"sync"
)

// besselKnots are spaced evenly in k/(k+2), over which both tabulated functions
// are so smooth that a line between neighbours is good to 1e-6.
const besselKnots = 1024

// besselTable holds sqrt(1+k) exp(-k) I0(k) and (1+k)(1 - I1(k)/I0(k)).
var besselTable = sync.OnceValue(func() *[besselKnots + 2][2]float64 {
	table := new([besselKnots + 2][2]float64)
	for i := range besselKnots {
		k := 2 * float64(i) / float64(besselKnots-i)
		i0, gap := besselByQuadrature(k)
		table[i] = [2]float64{math.Sqrt(1+k) * i0, (1 + k) * gap / i0}
	}
	table[besselKnots] = [2]float64{1 / math.Sqrt(2*math.Pi), 0.5}
	table[besselKnots+1] = table[besselKnots]
	return table
})

// besselByQuadrature returns exp(-k) I0(k) and exp(-k) (I0(k) - I1(k)), as means
// over an angle. The midpoint rule is exact to rounding for such integrands.
func besselByQuadrature(k float64) (i0, gap float64) {
	const nodes, deviations = 24, 9
	reach := min(math.Pi, deviations/math.Sqrt(k))
	for node := range nodes {
		drop := 1 - math.Cos(reach*(float64(node)+0.5)/nodes)
		density := math.Exp(-k*drop) * reach / (math.Pi * nodes)
		i0, gap = i0+density, gap+density*drop
	}
	return i0, gap
}

// bessel returns exp(-k) I0(k) and 1 - I1(k)/I0(k), for k of 0 or more.
func bessel(k float64) (i0, stray float64) {
	at := besselKnots * (1 - 2/(k+2))
	if !(at >= 0) {
		return math.NaN(), math.NaN()
	}
	knot, table := int(at), besselTable()
	left, right, share := &table[knot], &table[knot+1], at-float64(knot)
	return (left[0] + share*(right[0]-left[0])) / math.Sqrt(1+k), (left[1] + share*(right[1]-left[1])) / (1 + k)
}
