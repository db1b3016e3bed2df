package shape

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// Observations describes the measured y of all ranks.
type Observations struct {
	Least, Most float64
	Whole       bool // all are integers
}

// Describe surveys the observations.
func Describe(e *problem.Equations) Observations {
	// Adding rounder and taking it away again leaves the nearest integer.
	const largestCount, rounder, run = 1e9, 3 << 51, 256
	var lows, highs, measured, rounded [run]float64
	kernel.Add.With(lows[:], lows[:], math.Inf(1))
	kernel.Add.With(highs[:], highs[:], math.Inf(-1))
	fraction := 0.0
	for lo := 0; lo < len(e.Y); lo += run {
		y := e.Y[lo:min(lo+run, len(e.Y))]
		if all := y; e.Kinds != nil {
			y = measured[:0]
			for i, v := range all {
				if e.Kinds[lo+i] == problem.Measured {
					y = append(y, v)
				}
			}
		}
		kernel.Min.Each(lows[:], y, lows[:])
		if kernel.Max.Each(highs[:], y, highs[:]); fraction == 0 {
			whole := kernel.Subtract.With(rounded[:], kernel.Add.With(rounded[:], y, rounder), rounder)
			fraction = kernel.MaxAbs(kernel.Subtract.Each(whole, whole, y))
		}
	}
	extremes := []float64{-slices.Min(lows[:]), slices.Max(highs[:]), fraction}
	e.A.Max(extremes)
	return Observations{Least: -extremes[0], Most: extremes[1], Whole: extremes[2] == 0 && max(extremes[0], extremes[1]) <= largestCount}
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
