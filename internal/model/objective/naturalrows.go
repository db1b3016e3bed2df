package objective

import (
	"math"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Under its natural noise a link has a loss so simple in z that a whole run of rows
// goes through each step of the formula at once.

// naturalTerms holds what a run of rows adds to the totals, and its derivatives in z.
type naturalTerms struct {
	value, slope, curvature, energy [loss.Run]float64
	// unusual is not 0 for a row that the formula does not suit.
	unusual [loss.Run]float64
}

// within returns z held to that distance from 0, and marks the rows that were beyond it.
func (t *naturalTerms) within(dst, z []float64, reach float64) []float64 {
	if kernel.MaxAbs(z) <= reach {
		return z
	}
	held := kernel.Min.With(dst, kernel.Max.With(dst, z, -reach), reach)
	kernel.Subtract.Each(t.unusual[:], z, held)
	return held
}

// countRows is Poisson regression, where z is the logarithm of the mean already.
func (e *Evaluator) countRows(lo, hi int, z, sums []float64) {
	// Within reach no mean is near the pole of the loss. A deviance below that
	// share of the counts is what is left when too many digits have cancelled.
	const reach, cancelled, leastCount = 20, 1e-4, 1e-300
	var t naturalTerms
	var room [2][loss.Run]float64
	y, held := kernel.Max.With(room[0][:], e.Y[lo:hi], 0), t.within(room[1][:], z, reach)
	means, value, energy := t.curvature[:len(y)], t.value[:len(y)], t.energy[:len(y)]
	kernel.Exp(means, held)
	// The loss is mean - y + y (log y - z).
	kernel.Log(value, kernel.Max.With(value, y, leastCount))
	kernel.Multiply.Each(value, y, kernel.Subtract.Each(value, value, held))
	kernel.Add.Each(value, value, kernel.Subtract.Each(t.slope[:], means, y))
	if !(kernel.Sum(value) > cancelled*kernel.Sum(y)) {
		kernel.Add.With(t.unusual[:], y, 1)
	}
	kernel.Divide.Each(energy, kernel.Multiply.Each(energy, y, y), means)
	kernel.Min.Each(energy, energy, kernel.Multiply.With(y, means, 4))
	e.addTerms(&t, lo, z, sums)
}

// outcomeRows is logistic regression. The formula takes outcomes of 0 and 1.
func (e *Evaluator) outcomeRows(lo, hi int, z, sums []float64) {
	const nearCertain = 12
	var t naturalTerms
	var room [3][loss.Run]float64
	y, held := e.Y[lo:hi], t.within(room[0][:], z, nearCertain)
	means, totals, value, energy := room[1][:len(y)], room[2][:len(y)], t.value[:len(y)], t.energy[:len(y)]
	fractions := kernel.Subtract.Each(totals, kernel.Multiply.Each(totals, y, y), y)
	kernel.Add.Each(t.unusual[:], kernel.Multiply.Each(value, fractions, fractions), kernel.Multiply.Each(energy, t.unusual[:len(y)], t.unusual[:]))
	// The loss is log(1 + odds) - y z.
	kernel.Exp(means, held)
	kernel.Log(value, kernel.Add.With(totals, means, 1))
	kernel.Subtract.Each(value, value, kernel.Multiply.Each(energy, y, held))
	curvature := kernel.Divide.Each(t.curvature[:], kernel.Divide.Each(means, means, totals), totals)
	kernel.Subtract.Each(t.slope[:], means, y)
	kernel.Multiply.With(energy, kernel.Multiply.Each(energy, means, means), 4)
	kernel.Divide.Each(energy, kernel.Min.Each(energy, energy, y), curvature)
	e.addTerms(&t, lo, z, sums)
}

// addTerms weighs the rows, works out the unusual ones with care, and ends as a row function does.
func (e *Evaluator) addTerms(t *naturalTerms, lo int, z, sums []float64) {
	n := len(z)
	if e.Weights != nil {
		for _, term := range [...][]float64{t.value[:], t.slope[:], t.curvature[:], t.energy[:]} {
			kernel.Multiply.Each(term, term[:n], e.Weights[lo:])
		}
	}
	for i, some := 0, kernel.MaxAbs(t.unusual[:n]) != 0; some && i < n; i++ {
		if t.unusual[i] != 0 {
			mean, y := e.mean(sums[sumCount:], z[i:i+1]), e.Y[lo+i]
			value, slope, weight := e.rowLoss(lo+i, mean, y)
			t.value[i], t.slope[i], t.curvature[i], t.energy[i] = value, 0, 0, 0
			if steepness, size := sums[sumCount], min(math.Abs(y), 2*mean); weight > 0 {
				t.slope[i], t.curvature[i], t.energy[i] = slope*steepness, weight*steepness*steepness, weight*size*size
			}
		}
	}
	copy(z, t.slope[:])
	if e.curvature != nil {
		copy(e.curvature[lo:], t.curvature[:n])
	}
	sums[sumLoss] += kernel.Sum(t.value[:n])
	sums[sumEnergy] += kernel.Sum(t.energy[:n]) / 2
	sums[sumPull] += kernel.Dot(z, z)
}
