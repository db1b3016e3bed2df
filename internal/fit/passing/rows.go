// Package passing estimates x by approximate message passing, which follows the
// posterior's mean and variance where a descent follows one point. It recovers x
// from fewer equations and more gross errors than a descent, and its variance
// says how far off a fit may be. It is not convex, and proves nothing.
//
// Each equation's block z = A x has a prediction p, with the variance v, that the
// other equations make. The channel weighs that against the observation; the
// prior turns what all rows have learnt into the next predictions.
package passing

import (
	"math"
	"slices"
	"sort"

	"github.com/anchored/anchored/internal/fit/mixture"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// StageName is the name of this work in reports.
const StageName = "message passing"

// rows are the equations, scaled so that the rows of the design are equally long.
type rows struct {
	*problem.Equations
	channel
	monitor  *monitor.Monitor
	readings []reading
	// shrink multiplies a row of the design. It is 0 for a row that is left out.
	shrink []float64
	// count is the number of rows that are not left out, over all ranks.
	count float64
	// sample holds some of their observations, sorted, and sizes the squares of
	// the scaled t that those imply, in the same order.
	sample, sizes []float64
	// chance is, for each local row, the probability that it is a gross error, and
	// errors their law. It is nil while all rows are taken to be sound.
	chance []float64
	errors *mixture.Histogram
}

// sampleRows is about the most rows that are gathered to describe the observations.
const sampleRows = 4096

// newRows leaves out the missing rows and, with dropFloor, those at the curve's floor.
func newRows(m *monitor.Monitor, e *problem.Equations, c Curve, dropFloor bool) *rows {
	r := &rows{Equations: e, channel: channel{Curve: c, isComplex: e.A.IsComplex()}, monitor: m}
	r.readings, r.shrink = make([]reading, len(e.Y)), make([]float64, len(e.Y))
	squares, totals := e.A.RowSquares(), make([]float64, 1)
	for i, y := range e.Y {
		at := reading{y: y, t: c.edge(y), precision: e.Weight(i), saturated: e.Kind(i) == problem.Saturated}
		if y > c.Low && y < c.High {
			_, at.slope = c.At(at.t)
		}
		if dropFloor && y == c.Low {
			at.precision = 0
		}
		switch r.readings[i] = at; {
		case squares == nil:
			// Such an operator is solved whole, so a row that is left out stays, and says nothing.
			r.shrink[i] = 1
			totals[0]++
		case at.precision > 0 && squares[i] > 0:
			r.shrink[i] = 1 / math.Sqrt(squares[i])
			totals[0]++
		}
	}
	e.A.Sum(totals)
	r.count = totals[0]
	r.describe()
	return r
}

func (r *rows) isUsed(i int) bool { return r.shrink[i] > 0 && r.readings[i].precision > 0 }

// offset is that of a block of one real. No other has one.
func (r *rows) offset(i int) float64 {
	if r.Offset == nil {
		return 0
	}
	return r.Offset[i]
}

// suspect starts each row at the probability that chance gives it, or takes all
// rows to be sound if that is nil.
func (r *rows) suspect(chance func(i int) float64) {
	if r.chance = nil; chance == nil {
		return
	}
	r.chance = make([]float64, len(r.Y))
	sums := make([]float64, r.errors.Bins())
	for i := range r.chance {
		if r.isUsed(i) {
			sums[r.errors.Bin(i)] += chance(i)
		} else if r.Weight(i) > 0 && r.Y[i] == r.Low {
			r.chance[i] = 1
		}
	}
	r.A.Sum(sums)
	r.errors.Learn(sums, r.count)
}

func (r *rows) describe() {
	var packed []float64
	for _, i := range r.A.EveryNth(r.A.TotalRows()/sampleRows | 1) {
		if at := r.readings[i]; r.isUsed(i) {
			packed = append(packed, at.y, math.Pow((at.t-r.offset(i))*r.shrink[i], 2))
		}
	}
	pairs := slices.Collect(slices.Chunk(r.A.Gather(packed), 2))
	sort.SliceStable(pairs, func(a, b int) bool { return pairs[a][0] < pairs[b][0] })
	for _, pair := range pairs {
		r.sample, r.sizes = append(r.sample, pair[0]), append(r.sizes, pair[1])
	}
	r.errors = mixture.NewHistogram(r.sample, r.Y)
}

// quantile is that of the observations.
func (r *rows) quantile(q float64) float64 { return r.sample[int(q*float64(len(r.sample)-1))] }

// scale is the size of a typical observation, which gross errors do not set.
func (r *rows) scale() float64 {
	above := sort.Search(len(r.sample), func(i int) bool { return r.sample[i] > r.Low })
	sizes := make([]float64, 0, len(r.sample))
	for _, y := range r.sample[above:] {
		if y != 0 {
			sizes = append(sizes, math.Abs(y))
		}
	}
	return median(sizes)
}

// meanPower is the mean of |z|^2 that the observations imply, if all are sound.
func (r *rows) meanPower() float64 {
	var sum, count float64
	for _, size := range r.sizes {
		if !math.IsInf(size, 0) {
			sum, count = sum+size, count+1
		}
	}
	return sum / count
}

// medianPower is the mean of |z|^2 for normal blocks, from the median over the
// given share of the observations, the smallest.
func (r *rows) medianPower(share float64) float64 {
	const realMedian, complexMedian = 0.455, math.Ln2 // of |z|^2, over its mean
	sizes := slices.Clone(r.sizes[:int(share*float64(len(r.sizes)))])
	typical := median(slices.DeleteFunc(sizes, func(size float64) bool { return size == 0 || math.IsInf(size, 0) }))
	if r.isComplex {
		return typical / complexMedian
	}
	return typical / realMedian
}

// median sorts the values. It is NaN if there are none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// The places in the sums of a sweep over the rows. The bins' sums follow.
const (
	sumShift = iota
	sumSquare
	sumFloorSeen
	sumFloorDue
	sumGainSeen
	sumGainDue
	sumCount
)

// hear overwrites the prediction of row i, whose variance is v, with the mean of
// z - p given the observation, and adds to the sums. Both are of the scaled row.
func (r *rows) hear(i int, p []float64, v float64, sums []float64) {
	if !r.isUsed(i) {
		clear(p)
		if r.shrink[i] > 0 {
			sums[sumSquare] += v
		}
		return
	}
	at, shrink, along := &r.readings[i], r.shrink[i], p[0]
	if r.isComplex {
		along = math.Sqrt(p[0]*p[0] + p[1]*p[1])
	} else if r.Radial {
		along = math.Abs(along)
	}
	heard := r.observe(at, along/shrink+r.offset(i), v/(shrink*shrink))
	sound, height := 1.0, r.height(heard.mean)
	if r.chance != nil && !at.saturated {
		likely, gross := r.errors.Split(i, heard.density, math.Sqrt((r.Floor+r.Gain*r.height(at.y))/at.precision))
		sound, r.chance[i] = likely/(likely+gross), gross/(likely+gross)
		sums[sumCount+r.errors.Bin(i)] += r.chance[i]
	}
	shift := sound * heard.shift * shrink
	sums[sumShift] += shift * shift
	sums[sumSquare] += sound*heard.square*shrink*shrink + (1-sound)*v
	due := sound / (r.Floor + r.Gain*height)
	sums[sumFloorSeen] += due * heard.surprise
	sums[sumFloorDue] += due
	sums[sumGainSeen] += due * height * heard.surprise
	sums[sumGainDue] += due * height
	if !r.Radial {
		p[0] = shift
		return
	}
	for c := range p {
		p[c] *= shift / max(along, math.SmallestNonzeroFloat64*0x1p200)
	}
}

// finestNoise is the least deviation of the noise, over a typical observation.
// Below it the channel's integrals lose their digits.
const finestNoise = 1e-8

// learnNoise takes a step of expectation-maximisation on the noise's variance.
func (r *rows) learnNoise(sums []float64, scale float64) {
	if sums[sumFloorDue] > 0 {
		r.Floor = max(r.Floor*sums[sumFloorSeen]/sums[sumFloorDue], finestNoise*finestNoise*scale*scale)
	}
	if sums[sumGainDue] > 0 {
		r.Gain *= sums[sumGainSeen] / sums[sumGainDue]
	}
}

// steadyNoise is noise of the given size beside a typical observation, part of
// which grows with the mean.
func steadyNoise(share, scale float64) Noise {
	return Noise{Floor: share * share * scale * scale, Gain: share * share * scale}
}
