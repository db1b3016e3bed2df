// Package mixture takes each observation to be either sound or a gross error, and
// fits x, the noise and the errors together, for a model of any family. Its score
// is the data's marginal likelihood, by which estimates that leave out different
// rows can be compared, and in which every freedom has its price.
package mixture

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// StageName is the name of this work in reports.
const StageName = "second search"

// Data are the observations of one model, as all its mixtures see them.
type Data struct {
	model *objective.Model
	// sorted is a sample of the measured observations of all ranks, and rows their number.
	sorted []float64
	rows   float64
	// noises are the losses among which a mixture chooses.
	noises []loss.Loss
	// finest is the least deviation of the noise.
	finest float64
	// grain is, for a local row whose observation others share, the gap to the next value. It is otherwise 0.
	grain []float64
	// allSound rules gross errors out.
	allSound bool
}

// sampleRows is about the most observations that are gathered to describe them all.
const sampleRows = 4096

// NewData describes a model's observations. If bounded, its means are never
// negative, and the noise may grow with them. Unless robust, all rows are
// sound, and have the model's loss. It returns nil if all observations are 0.
func NewData(m *objective.Model, bounded, robust bool) *Data {
	d := &Data{model: m, rows: m.Count(), noises: []loss.Loss{{Kind: loss.Gaussian}}}
	for _, i := range m.A.EveryNth(m.A.TotalRows()/sampleRows | 1) {
		if d.counts(i) {
			d.sorted = append(d.sorted, m.Y[i])
		}
	}
	d.sorted = m.A.Gather(d.sorted)
	slices.Sort(d.sorted)
	sizes := slices.DeleteFunc(slices.Clone(d.sorted), func(y float64) bool { return y == 0 })
	for i, y := range sizes {
		sizes[i] = math.Abs(y)
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return nil
	}
	typical := sizes[len(sizes)/2]
	if d.finest = typical * m.Monitor.Tol / 100; bounded {
		for _, share := range []float64{1. / 256, 1. / 4} {
			d.noises = append(d.noises, loss.Loss{Kind: loss.Poisson, Shift: max(share*typical, -2*d.sorted[0])})
		}
	}
	d.grain = make([]float64, len(m.Y))
	for i, y := range m.Y {
		_, d.grain[i] = d.ties(y)
	}
	if d.allSound = !robust; d.allSound {
		d.noises = []loss.Loss{m.Loss}
	}
	return d
}

func (d *Data) counts(i int) bool {
	return d.model.Kind(i) == problem.Measured && d.model.Weight(i) > 0
}

// ties counts the sampled observations that equal y. If there are several, it returns the gap to the next value too.
func (d *Data) ties(y float64) (count int, grain float64) {
	lo, _ := slices.BinarySearch(d.sorted, y-d.finest)
	hi, _ := slices.BinarySearch(d.sorted, y+d.finest)
	if hi-lo < 2 || hi-lo == len(d.sorted) {
		return hi - lo, 0
	}
	if grain = math.Inf(1); lo > 0 {
		grain = y - d.sorted[lo-1]
	}
	if hi < len(d.sorted) {
		grain = min(grain, d.sorted[hi]-y)
	}
	return hi - lo, grain
}

// Quantile is that of the observations.
func (d *Data) Quantile(q float64) float64 { return d.sorted[int(q*float64(len(d.sorted)-1))] }

// Filler returns the value that most observations share, and their share of the rows.
func (d *Data) Filler() (value, share float64) {
	most := 1
	for i := 0; i+most < len(d.sorted); {
		if d.sorted[i] == d.sorted[i+most] {
			value = d.sorted[i]
			most++
		} else {
			i++
		}
	}
	return value, float64(most-1) / float64(len(d.sorted))
}

// Mixture is an estimate with its account of the observations.
type Mixture struct {
	*state.Candidate
	// Gross is, for each local row, the probability that it is a gross error.
	Gross []float64
	// Score is the negative log of the marginal likelihood, in nats.
	Score float64
	// Deviation is the noise's at a typical sound row.
	Deviation float64

	data *Data
	law  *Histogram
	noise
	// mean is each local row's, and reach its variance before any data, to first order.
	mean, reach []float64
}

// Settle moves a copy of a candidate to the likeliest mixture nearby. It starts
// from the given probability of each row's being gross, to which it first fits X
// if refit is set.
func (d *Data) Settle(c *state.Candidate, gross func(i int) float64, refit bool) *Mixture {
	const exchangeEvery = 8
	return d.iterate(c, gross, func(m *Mixture, round int) {
		if round > 0 || refit {
			m.descend(round%exchangeEvery == 1)
		}
		m.measure()
	})
}

// Describe is Settle for an X that stays as it is.
func (d *Data) Describe(c *state.Candidate, gross func(i int) float64) *Mixture {
	return d.iterate(c, gross, func(m *Mixture, round int) {
		if round == 0 {
			m.measure()
		}
	})
}

func (d *Data) iterate(c *state.Candidate, gross func(i int) float64, move func(m *Mixture, round int)) *Mixture {
	const mostRounds, steady, calmRounds, patience = 30, 0.1, 2, 5
	rows := len(d.model.Y)
	m := &Mixture{
		Candidate: c.Clone(), data: d, law: NewHistogram(d.sorted, d.model.Y), Score: math.Inf(1),
		Gross: make([]float64, rows), mean: make([]float64, rows), reach: make([]float64, rows),
	}
	m.Model, m.Loss = d.model.With(d.noises[0]), d.noises[0]
	for i := range m.Gross {
		if d.counts(i) && !d.allSound {
			m.Gross[i] = gross(i)
		}
	}
	for round, calm := 0, 0; round < mostRounds && calm < calmRounds && d.model.Monitor.Alive(); round++ {
		move(m, round)
		before := m.Score
		if m.update(round < calmRounds || round%4 == 0); math.Abs(before-m.Score) > steady*max(1, d.rows/500) {
			calm = 0
		} else {
			calm++
		}
		if round >= patience && !m.Keeps(1-mostGross) {
			break // it is on its way to meeting a few rows exactly
		}
	}
	if math.IsNaN(m.Score) {
		m.Score = math.Inf(1)
	}
	return m
}

// Sound returns the model under the mixture's noise, with each row weighted by the probability that it is sound.
func (m *Mixture) Sound() *objective.Model {
	const negligible = 1e-6
	model := m.Model.With(m.Loss)
	model.Weights = make([]float64, len(m.Gross))
	for i, gross := range m.Gross {
		if 1-gross > negligible {
			model.Weights[i] = m.Model.Weight(i) * (1 - gross)
		}
	}
	return model
}

// descend takes a few steps on the loss of the rows that are likely to be sound. With
// exchange it may change a support.
func (m *Mixture) descend(exchange bool) {
	const steps, roughly = 6, 0.1
	model := m.Sound()
	options := descent.Options{Stage: StageName, MaxIter: steps, Tol: roughly, Metric: m.Metric}
	switch {
	case m.Set == nil:
		descent.Minimize(model, m.X, options)
	case exchange:
		m.Set.Minimize(model, m.X, options)
	default:
		m.Set.Refit(model, m.X, options)
	}
}

// measure sets the rows' means and reaches at X. Before the data, x might have been
// any point of its own size.
func (m *Mixture) measure() {
	model := m.Model
	mean, w, squares := model.Mean(), model.A.Width(), model.A.RowSquares()
	length := func(i int) float64 {
		if squares == nil {
			return 1
		}
		return squares[i]
	}
	sums := make([]float64, 2+w)
	model.Visit(nil, sums, m.X, func(lo, hi int, z, sums []float64) {
		for i := lo; i < hi; i++ {
			block, slope := z[(i-lo)*w:][:w], sums[2:]
			m.mean[i] = mean(slope, block)
			m.reach[i] = kernel.Dot(slope, slope) * length(i)
			sums[0] += kernel.Dot(block, block)
			sums[1] += length(i) * float64(w)
		}
	})
	if model.Oracle == nil {
		kernel.Scale(m.reach, sums[0]/sums[1])
		return
	}
	at, size := model.Oracle.At(m.X), kernel.Dot(m.X, m.X)/float64(len(m.X))
	for i := range m.reach {
		m.reach[i] = size * kernel.Dot(at.Slope(i), at.Slope(i))
	}
}

// Dropped marks the local rows that are likelier to be gross than sound, and counts those of all ranks.
func (m *Mixture) Dropped() (dropped []bool, count float64) {
	dropped = make([]bool, len(m.Gross))
	count = m.Model.Sum(func(i int, _ float64) float64 {
		if dropped[i] = m.Gross[i] > 0.5; dropped[i] {
			return 1
		}
		return 0
	})
	return dropped, count
}

// Keeps reports whether more than a share of the rows are sound, and more than x could meet at will.
func (m *Mixture) Keeps(share float64) bool {
	// Gross errors fall on any rows, so those that stay have a fair part of the signal.
	const leastSpare, leastSignal = 2, 0.2
	gone, count := m.Dropped()
	signal := func(i int, _ float64) float64 { return m.Model.Size(m.mean[i]) }
	kept := m.Model.Sum(func(i int, y float64) float64 {
		if gone[i] {
			return 0
		}
		return signal(i, y)
	})
	silent := m.Model.Sum(func(i int, y float64) float64 {
		if y == 0 && m.mean[i] == 0 {
			return 1
		}
		return 0
	})
	return count == 0 || m.data.rows-count > max(share*m.data.rows, silent+float64(m.Freedom()+leastSpare)) && kept >= leastSignal*m.Model.Sum(signal)
}
