package start

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// invert sets the linear model's observations to the z that those of m imply,
// and returns the weights that undo the inverse's stretching of the noise.
// Observations that the mean cannot reach are first moved inside its range.
func invert(m, linear *objective.Model, y shape.Observations, kind loss.Kind) (weights []float64, moved bool) {
	reach := shape.SpanOf(m)
	if m.IsLinear() {
		return nil, false
	}
	inverse, mean, l := shape.Inverse(m), m.Mean(), loss.Loss{Kind: kind}
	low, high := inside(reach, m, y)
	linear.Y, weights = make([]float64, len(m.Y)), make([]float64, len(m.Y))
	slope, least := []float64{0}, []float64{math.Inf(-1)}
	var firstWith [256]int // 1 more than the first row with each small count
	for i, observed := range m.Y {
		if count := uint8(int64(observed)); y.Whole && float64(count) == observed {
			if first := firstWith[count] - 1; first >= 0 {
				linear.Y[i], weights[i] = linear.Y[first], weights[first]
				continue
			}
			firstWith[count] = i + 1
		}
		observed = min(max(observed, low), high)
		linear.Y[i] = inverse(observed)
		mean(slope, linear.Y[i:i+1])
		if weights[i] = slope[0] * slope[0] / l.Variance(observed); !(weights[i] < math.Inf(1)) {
			weights[i] = 0
		}
		least[0] = max(least[0], -linear.Y[i])
	}
	if m.Weights != nil {
		floats.Mul(weights, m.Weights)
	}
	if reach.Flat && y.Least == reach.Low {
		linear.Weights = aboveFloor(m, reach.Low)
		return nil, false
	}
	if g, ok := m.Link.(link.Transformer); ok {
		if value, _ := g.Mean(-1); math.IsNaN(value) {
			m.A.Max(least)
			m.Wall = -least[0] / 1e3
		}
	}
	return weights, low > y.Least || high < y.Most
}

// aboveFloor gives no weight to the rows on the link's flat part, which only bound z.
func aboveFloor(m *objective.Model, floor float64) []float64 {
	weights := make([]float64, len(m.Y))
	for i, y := range m.Y {
		if y > floor {
			weights[i] = m.Weight(i)
		}
	}
	return weights
}

// inside returns the interval to which observations are confined before they are
// inverted: short of each end that some reach, by as much as that is common.
func inside(s shape.Span, m *objective.Model, y shape.Observations) (low, high float64) {
	if s.Flat || y.Least > s.Low && y.Most < s.High {
		return max(y.Least, s.Low), max(y.Most, s.Low)
	}
	count := m.Count()
	centre := m.Sum(func(_ int, y float64) float64 { return min(max(y, s.Low), s.High) }) / count
	if centre <= s.Low || centre >= s.High {
		centre = s.Low + min(1, (s.High-s.Low)/2)
	}
	pull := m.Sum(func(_ int, y float64) float64 {
		if y <= s.Low || y >= s.High {
			return 0.5
		}
		return 0
	}) / count
	low, high = y.Least, y.Most
	if y.Least <= s.Low {
		low = s.Low + min(pull*(centre-s.Low), max(0.5, s.Low-y.Least))
	}
	if y.Most >= s.High {
		high = s.High - pull*(s.High-centre)
	}
	return low, max(low, high)
}
