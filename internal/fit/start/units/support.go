package units

import (
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
)

// orderForSupport exchanges units of equal weight, which the search finds in any order,
// for as long as that leaves less of x outside a support that differs between units.
func orderForSupport(e *problem.Equations, x, weights []float64) {
	units := e.A.Units()
	if len(x) != len(e.Fixed) || !differsBetweenUnits(e.Fixed, units) {
		return
	}
	// outside returns what a unit of x would have outside the support of a place.
	outside := func(unit, place int) (squares float64) {
		for row := 0; row < len(x); row += units {
			if e.Fixed[row+place] {
				squares += x[row+unit] * x[row+unit]
			}
		}
		return squares
	}
	for improved := true; improved; {
		improved = false
		for a := range units {
			for b := range a {
				if (weights == nil || weights[a] == weights[b]) && outside(a, b)+outside(b, a) < outside(a, a)+outside(b, b) {
					for row := range slices.Chunk(x, units) {
						row[a], row[b] = row[b], row[a]
					}
					improved = true
				}
			}
		}
	}
}

func differsBetweenUnits(fixed []bool, units int) bool {
	for row := range slices.Chunk(fixed, units) {
		if slices.Contains(row, !row[0]) {
			return true
		}
	}
	return false
}
