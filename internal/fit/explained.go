package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
)

// explained is the share of the best constant's loss that the fit removes. Any offset
// is still added to that constant.
func (a *answer) explained(m *objective.Model) float64 {
	var left, whole float64
	if a.Local != nil {
		left = a.Local.Loss
	} else {
		left = m.Gradient(nil, nil, a.X).Loss
	}
	if m.Offset == nil && m.Loss.Kind != loss.Laplace {
		whole = lossAboutMean(m)
	} else {
		whole = lossOfConstant(m, a.X[0])
	}
	if !(whole > 0) {
		return math.NaN()
	}
	return 1 - left/whole
}

func lossAboutMean(m *objective.Model) float64 {
	var sum, count, total float64
	for i, y := range m.Y {
		if m.Kind(i) == problem.Measured {
			sum, count = sum+m.Weight(i)*y, count+m.Weight(i)
		}
	}
	sums := []float64{sum, count}
	m.A.Sum(sums)
	// Small counts share their logarithms.
	var small [32]float64
	for y := range small {
		small[y], _, _ = m.Loss.At(sums[0]/sums[1], float64(y))
	}
	for i, y := range m.Y {
		switch k := uint(int(y)); {
		case m.Kind(i) != problem.Measured:
		case k < uint(len(small)) && float64(k) == y:
			total += m.Weight(i) * small[k]
		default:
			value, _, _ := m.Loss.At(sums[0]/sums[1], y)
			total += m.Weight(i) * value
		}
	}
	sums[0] = total
	m.A.Sum(sums[:1])
	return sums[0]
}

func lossOfConstant(m *objective.Model, start float64) float64 {
	ones := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: len(m.Y), Cols: 1}, Data: slices.Repeat([]float64{1}, len(m.Y))}
	constant := m.With(m.Loss)
	constant.A = m.A.Sibling(design.Distribute(ones, m.A.Ranks()), design.Config{Threads: m.A.Threads()})
	constant.Terms, constant.Fixed, constant.NonNeg, constant.Oracle = nil, nil, false, nil
	if constant.Offset == nil {
		constant.Link = link.Linear()
	}
	return descent.Minimize(constant, []float64{start}, descent.Options{Stage: state.LikelihoodStage}).Loss
}
