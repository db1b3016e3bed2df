package passing

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Sparse makes tries at an unknown of one unit with few entries that are not zero,
// by generalised approximate message passing (Rangan). That needs no Gram matrix,
// and suits columns that are about uncorrelated.
//
// Its unknown is scaled so that the entries of the scaled design have a mean square of 1.
type Sparse struct {
	*rows
	entries float64
	// stretch takes each real of the scaled unknown to the user's. It is 0 where that is fixed.
	stretch []float64
	// free counts the entries that are not fixed.
	free  float64
	leads []int
}

// NewSparse returns nil if the observations say nothing of the blocks' size.
func NewSparse(m *monitor.Monitor, e *problem.Equations, c Curve, entries int) *Sparse {
	s := &Sparse{rows: newRows(m, e, c, false), entries: float64(entries), stretch: make([]float64, e.A.Len())}
	total := 0.0
	for _, square := range e.A.ColumnSquares() {
		total += square / float64(e.A.Width())
	}
	// The mean of shrink^2 |a|^2 is 1 if the rows' lengths are known.
	perRow := 1.0
	if !e.A.HasRows() {
		perRow = total / s.count
	}
	for i, square := range e.A.ColumnSquares() {
		if square > 0 && !e.IsFixed(i) {
			s.stretch[i] = math.Sqrt(total / (square * perRow))
			s.free += float64(1 - i%e.A.Width())
		}
	}
	if !(s.meanPower() > 0) || s.free <= s.entries {
		return nil
	}
	return s
}

// mostLeads is the number of entries that take their turn as the lead.
const mostLeads = 45

// Phase retrieval finds its way only if the predictions are taken to be a little
// surer than they are. The tries of another link differ only in that.
const radialCooling = 0.82

var coolings = [...]float64{1, 0.8, 0.6, 0.9, 0.7, 0.5}

// Tries is the number of tries that differ.
func (s *Sparse) Tries() int {
	if s.Radial {
		return min(mostLeads, int(s.free))
	}
	return len(coolings)
}

// lead returns the entry of that rank, by how much its column's squares lean toward
// the rows with large observations.
func (s *Sparse) lead(rank int) int {
	if s.leads == nil {
		scores, w := s.leanings(), s.A.Width()
		for j := range scores {
			if s.stretch[j*w] > 0 {
				s.leads = append(s.leads, j)
			}
		}
		slices.SortStableFunc(s.leads, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	}
	return s.leads[rank]
}

// leanings needs the design's entries, and is 0 without them.
func (s *Sparse) leanings() []float64 {
	w, power := s.A.Width(), s.meanPower()
	scores, row := make([]float64, s.A.Len()/w), make([]float64, s.A.Len())
	weight := func(i int, _ float64) float64 {
		if t := s.readings[i].t * s.shrink[i]; s.isUsed(i) {
			return (t*t - power) / (t*t + power)
		}
		return 0
	}
	mean := s.Sum(weight) / s.count
	for i := 0; i < len(s.Y) && s.A.HasRows(); i++ {
		s.A.Row(row, i, 0)
		lean := (weight(i, 0) - mean) * s.shrink[i] * s.shrink[i]
		for k, entry := range row {
			scores[k/w] += lean * entry * entry * s.stretch[k] * s.stretch[k]
		}
	}
	s.A.Sum(scores)
	return scores
}

// sparseRun is one try.
type sparseRun struct {
	*Sparse
	// x is the posterior mean, v the sum of its variances, and power the prior's |x|^2.
	x                 []float64
	v, power, cooling float64
	// pull is what each row asks of its block, and precision what all rows say of an
	// entry. They and lagged, which follows x, are damped.
	pull, lagged    []float64
	precision       float64
	heard           []float64
	point, gradient []float64
	odds            []float64
}

// Try starts with some weight on a lead entry, which breaks a radial link's symmetry,
// and from nothing for any other link. If robust, it expects gross errors.
func (s *Sparse) Try(try int, robust bool) Found {
	const steps, damping, leadShare = 100, 0.45, 0.16
	n, w, scale := s.A.Len(), s.A.Width(), s.scale()
	run := &sparseRun{
		Sparse: s, x: make([]float64, n), lagged: make([]float64, n), point: make([]float64, n), gradient: make([]float64, n),
		odds: make([]float64, n/w), pull: make([]float64, len(s.Y)*w), heard: make([]float64, sumCount+s.errors.Bins()), power: s.meanPower(),
	}
	s.Noise = steadyNoise(closing, scale)
	if s.suspect(nil); robust {
		s.suspect(s.grossAbove(1))
		s.Noise = steadyNoise(assumedNoise, scale)
		run.power = s.medianPower(1)
	}
	if run.v, run.cooling = run.power, coolings[try%len(coolings)]; s.Radial {
		run.cooling = radialCooling
		run.x[s.lead(try)*w], run.v = math.Sqrt(leadShare*run.power), (1-leadShare)*run.power
	}
	step := 0
	for ; step < steps && run.v > closing*closing*run.power && s.monitor.Tick(StageName, run.v/run.power); step++ {
		if step == 0 {
			run.listen(1)
		} else {
			run.listen(damping)
		}
		run.shrinkEntries()
		if robust {
			s.errors.Learn(run.heard[sumCount:], s.count)
		}
	}
	if !(run.v >= 0) {
		return Found{X: make([]float64, n), Doubt: 1, Steps: step}
	}
	for i := range run.x {
		run.x[i] *= s.stretch[i]
	}
	return Found{X: run.x, Doubt: run.v / run.power, Gross: s.chance, Steps: step}
}

// listen gathers what the rows say of each entry, in one pass.
func (s *sparseRun) listen(damping float64) {
	// At first the rows of a radial link seem to say less than nothing.
	const leastPrecision = 0.5
	w, v := s.A.Width(), s.cooling*s.v
	for i, value := range s.x {
		s.point[i] = s.stretch[i] * value
		s.lagged[i] += damping * (value - s.lagged[i])
	}
	s.A.Pass(s.gradient, s.heard, s.point, func(lo, hi int, z, sums []float64) {
		for i := lo; i < hi; i++ {
			block, pull := z[(i-lo)*w:][:w], s.pull[i*w:][:w]
			for c := range block {
				block[c] = s.shrink[i]*block[c] - s.v*pull[c]
			}
			s.hear(i, block, v, sums)
			for c := range block {
				pull[c] += damping * (block[c]/v - pull[c])
				block[c] = s.shrink[i] * pull[c]
			}
		}
	})
	left := s.heard[sumSquare] - s.heard[sumShift]
	s.precision += damping * ((s.count-left/v)/v - s.precision)
	for i := range s.gradient {
		s.gradient[i] = s.stretch[i]*s.gradient[i] + max(s.precision, leastPrecision/s.power)*s.lagged[i]
	}
	s.precision = max(s.precision, leastPrecision/s.power)
}

// shrinkEntries sets x and v to the posterior's, for entries that are zero or normal.
func (s *sparseRun) shrinkEntries() {
	// While a radial link's estimate is young, it is kept from fading to the fixed point at 0.
	const mostExponent, leastKnown, rebalancings = 30, 0.3, 2
	w := s.A.Width()
	spread := 1 / (s.precision + s.entries/s.power)
	base := math.Log(s.entries/(s.free-s.entries)) + float64(w)/2*math.Log(spread*s.entries/s.power)
	for j := range s.odds {
		entry, square := s.gradient[j*w:][:w], 0.0
		for _, value := range entry {
			square += value * value
		}
		if s.odds[j] = 0; s.stretch[j*w] > 0 {
			s.odds[j] = math.Exp(min(max(base+float64(w)/2*spread*square, -mostExponent), mostExponent))
		}
	}
	boost := 1.0 // brings the expected number of entries to the known one
	for range rebalancings {
		expected := 0.0
		for _, odds := range s.odds {
			expected += boost * odds / (1 + boost*odds)
		}
		boost *= s.entries / expected
	}
	s.v = 0
	for j, odds := range s.odds {
		present := boost * odds / (1 + boost*odds)
		s.v += present * spread
		for i := j * w; i < (j+1)*w; i++ {
			mean := spread * s.gradient[i]
			s.x[i] = present * mean
			s.v += present * (1 - present) * mean * mean
		}
	}
	known := kernel.Dot(s.x, s.x)
	if !s.Radial || s.chance != nil && known > s.v {
		s.power = known + s.v
		return
	}
	share := max(known/(known+s.v), leastKnown)
	kernel.Scale(s.x, math.Sqrt(share*s.power/known))
	s.v = (1 - share) * s.power
}
