package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// bandErrors is the band's half-width, in standard errors of the pilot's fitted values.
	bandErrors = 4
	// pilotGap is the duality gap at which the pilot is well within its standard errors.
	pilotGap = 1e-3
	// leastStride marks the tables that are too short for a band to save work.
	leastStride = 3
)

// medianBand is Portnoy and Koenker's way to fit a median to a long table. A pilot fit
// on evenly spaced rows tells on which side of the answer most rows lie. Those of
// each side merge into one row, and only a band near the pilot stays as it is. Merging
// can only lower the loss, so a minimum at which no merged row has changed sides is exact.
type medianBand struct {
	*objective.Model
	// sides holds the sign of each merged row's residual, and 0 for a row of the band.
	sides      []int8
	stage      string
	iterations int
}

// bandStride returns the pilot's stride, at which it has about as many rows as the band.
// An odd one falls in step with fewer of the patterns that tables have.
func bandStride(m *objective.Model) int {
	balanced := math.Cbrt(float64(m.A.TotalRows()) / float64(bandErrors*bandErrors*m.A.Len()))
	return (int(balanced) - 1) | 1
}

func suitsBand(m *objective.Model) bool {
	return bandStride(m) >= leastStride && m.A.HasRows() && objective.CheapToFactor(m.A)
}

// medianByBand moves x to the least absolute deviations of a linear model. It gives up, at
// a point that may be worse, before it has spent as much as the whole program would.
func medianByBand(m *objective.Model, x []float64, stage string) (iterations int, solved bool) {
	if m.Offset != nil {
		// Merged rows add up their observations, so the offset moves to that side.
		m = m.With(m.Loss)
		m.Y, m.Offset = floats.SubTo(make([]float64, len(m.Y)), m.Y, m.Offset), nil
	}
	b := &medianBand{Model: m, sides: make([]int8, len(m.Y)), stage: stage}
	pilot := m.Subset(m.A.EveryNth(bandStride(m)))
	b.descend(pilot, x, pilotGap)
	b.split(x, bandWidth(pilot, x))
	for spent := pilot.A.TotalRows(); m.Monitor.Alive(); {
		band := b.band()
		size := []float64{float64(len(band))}
		m.A.Sum(size)
		if spent += int(size[0]); spent > m.A.TotalRows() || !b.descend(b.merged(band), x, medianGap) {
			break
		}
		if b.admitCrossed(x) {
			return b.iterations, true
		}
	}
	return b.iterations, false
}

func (b *medianBand) descend(few *objective.Model, x []float64, gap float64) bool {
	step, iterations, solved := newMedianProgram(few, gap).solve(x, b.stage)
	kernel.Axpy(x, 1, step)
	b.iterations += iterations
	b.A.AddPasses(few.A.Passes() * few.A.TotalRows() / b.A.TotalRows())
	return solved
}

// bandWidth returns the residual below which the pilot leaves a row's side in doubt. Whatever
// the noise, a standard error to either side holds sqrt(N / the pilot's rows) of all rows.
func bandWidth(pilot *objective.Model, x []float64) float64 {
	sizes := make([]float64, len(pilot.Y))
	pilot.Means(sizes, x)
	for i, y := range pilot.Y {
		sizes[i] = math.Abs(y - sizes[i])
	}
	sizes = pilot.A.Gather(sizes)
	slices.Sort(sizes)
	return sizes[int(bandErrors*math.Sqrt(float64(len(x)*len(sizes))))]
}

func (b *medianBand) split(x []float64, width float64) {
	b.A.Pass(nil, nil, x, func(lo, hi int, z, _ []float64) {
		for i, y := range b.Y[lo:hi] {
			if r := y - z[i]; math.Abs(r) > width {
				b.sides[lo+i] = int8(math.Copysign(1, r))
			}
		}
	})
}

func (b *medianBand) band() (rows []int) {
	for i, side := range b.sides {
		if side == 0 {
			rows = append(rows, i)
		}
	}
	return rows
}

// merged returns the model of the band and the two merged rows, which the ranks share equally.
func (b *medianBand) merged(band []int) *objective.Model {
	above, yAbove := b.sum(1)
	below, yBelow := b.sum(-1)
	few, share := b.With(b.Loss), 1/float64(b.A.Ranks().Size())
	few.A, few.Kinds = b.A.Subset(band, above, below), nil
	few.Y, few.Weights = append(kernel.Pick(b.Y, band), yAbove, yBelow), make([]float64, 0, len(band)+2)
	for _, i := range band {
		few.Weights = append(few.Weights, b.Weight(i))
	}
	few.Weights = append(few.Weights, share, share)
	return few
}

// sum adds up the weighted rows of one side, and their observations.
func (b *medianBand) sum(side int8) (row []float64, y float64) {
	row, total := make([]float64, b.A.Len()), make([]float64, 1)
	b.A.Pass(row, total, nil, func(lo, hi int, z, sums []float64) {
		for i, s := range b.sides[lo:hi] {
			z[i] = b.Weight(lo+i) * float64(max(s*side, 0))
		}
		sums[0] += kernel.Dot(z[:hi-lo], b.Y[lo:hi])
	})
	return row, total[0]
}

// admitCrossed moves the rows that have changed sides into the band, and reports
// whether they add nothing to the duality gap.
func (b *medianBand) admitCrossed(x []float64) bool {
	var totals [2]float64
	b.A.Pass(nil, totals[:], x, func(lo, hi int, z, sums []float64) {
		var crossed, loss float64
		for i, y := range b.Y[lo:hi] {
			r := b.Weight(lo+i) * (y - z[i])
			if loss += math.Abs(r); r*float64(b.sides[lo+i]) < 0 {
				b.sides[lo+i], crossed = 0, crossed+math.Abs(r)
			}
		}
		sums[0] += crossed
		sums[1] += loss
	})
	return totals[0] <= medianGap*totals[1]
}
