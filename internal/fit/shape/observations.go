package shape

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

// Observations describes the measured y of all ranks.
type Observations struct {
	Least, Most float64
	Whole       bool // all are integers
}

// Describe surveys the observations.
func Describe(e *problem.Equations) Observations {
	// Adding rounder and taking it away again leaves the nearest integer, sooner than a conversion does.
	const largestCount, rounder = 1e9, 3 << 51
	least, most, fractional := math.Inf(1), math.Inf(-1), 0.0
	kinds := e.Kinds
	for i, y := range e.Y {
		if kinds != nil && kinds[i] != problem.Measured {
			continue
		}
		if y < least {
			least = y
		}
		if y > most {
			most = y
		}
		if y+rounder-rounder != y {
			fractional = 1
		}
	}
	if max(-least, most) > largestCount {
		fractional = 1
	}
	extremes := []float64{-least, most, fractional}
	e.A.Max(extremes)
	return Observations{Least: -extremes[0], Most: extremes[1], Whole: extremes[2] == 0}
}

// Centre returns the model's [objective.Model.Centre]: about the median of y if
// adding a constant to z adds it to the mean, and otherwise 0.
func Centre(m *objective.Model) float64 {
	const enough = 255
	if m.Oracle != nil || !commutesWithShifts(m.Link, m.A.Width()) {
		return 0
	}
	var some []float64
	for _, i := range m.A.EveryNth(m.A.TotalRows()/enough | 1) {
		if m.Kind(i) == problem.Measured {
			some = append(some, m.Y[i])
		}
	}
	if some = m.A.Gather(some); len(some) == 0 {
		return 0
	}
	slices.Sort(some)
	return some[len(some)/2]
}

func commutesWithShifts(g link.Link, width int) bool {
	z := make([]float64, width)
	atZero := link.Predict(g, z)
	return !slices.ContainsFunc([]float64{-1e6, -3, 1e6}, func(shift float64) bool {
		return !agree(link.Predict(g, slices.Repeat([]float64{shift}, width)), atZero+shift)
	})
}
