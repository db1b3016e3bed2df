package slips

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/internal/num/kernel"
)

// offTheFit marks the rows whose residuals may lie beyond a gap. Slips pull the fit
// toward them, so the residuals are first corrected by a trimmed linear fit.
func (s *search) offTheFit() []bool {
	// hint is the gap that repays a fit without the rows above it.
	const hint = leastGap / 3
	if s.look(); !s.hasSpareRows() || !s.mayHideSlips() {
		return nil
	}
	residuals := make([]float64, len(s.Y))
	for i, y := range s.Y {
		if s.fitted(i) {
			residuals[i] = math.Copysign(s.Size(s.means[i], y), y-s.means[i])
		}
	}
	s.trim(residuals)
	distances := s.distances(func(i int) float64 { return math.Sqrt(s.Weights[i]) * math.Abs(residuals[i]) }, s.fitted)
	g := widestGap(s.present(distances), s.limit(mostShare))
	if g.ratio < hint {
		return nil
	}
	return s.above(g, distances)
}

// hasSpareRows reports whether the residuals of a trimmed fit can say anything.
func (s *search) hasSpareRows() bool {
	const mostColumns = 4096
	return s.rows-s.limit(mostShare) > s.A.Len() && s.A.Len() <= mostColumns && s.A.HasRows()
}

// mayHideSlips is false for a long table whose residuals have no more than a normal tail.
func (s *search) mayHideSlips() bool {
	const shortTable, normalTail = 2000, 6 / 0.6745 // six deviations, in median sizes
	if s.rows <= shortTable {
		return true
	}
	var sizes []float64
	for _, i := range s.A.EveryNth(strideFor(s.rows, probeSize)) {
		if s.fitted(i) {
			sizes = append(sizes, s.size(i))
		}
	}
	return s.largest(s.size) > normalTail*roughQuantile(s.A.Gather(sizes), 0.5)
}

// trim takes from the residuals their least trimmed squares fit, on evenly spaced rows.
func (s *search) trim(residuals []float64) {
	const steps, rowsEach, leastRows = 4, 8, 1000
	picked := s.A.EveryNth(strideFor(s.A.TotalRows(), max(rowsEach*s.A.Len(), leastRows)))
	few, r := s.A.Subset(picked), kernel.Pick(residuals, picked)
	x, fitted, weights := make([]float64, s.A.Len()), make([]float64, len(r)), make([]float64, len(r))
	for range steps {
		for k, i := range picked {
			fitted[k] = math.Sqrt(s.Weights[i]) * math.Abs(r[k]-fitted[k])
		}
		cut := roughQuantile(few.Gather(fitted), 1-mostShare)
		for k, i := range picked {
			if weights[k] = 0; s.fitted(i) && fitted[k] <= cut {
				weights[k] = s.Weights[i]
			}
		}
		x = infer.NewBasis(infer.Jacobian{A: few}, weights).Solve(r)
		few.Apply(fitted, x)
	}
	s.A.Pass(nil, nil, x, func(lo, hi int, z, _ []float64) { kernel.Axpy(residuals[lo:hi], -1, z[:hi-lo]) })
}

// distances lists the sizes of the residuals that can open a gap. A target that equals
// the median counts as a tie, or a fit that is flat on a common value, such as 0,
// would make slips of all others. No size is below what the targets resolve.
func (s *search) distances(size func(i int) float64, counts func(i int) bool) []float64 {
	const rounding = 1e-12
	floor := max(lastPlace(s.targets), rounding*s.largest(func(i int) float64 { return s.Size(s.Y[i], 0) }))
	distances := make([]float64, len(s.Y))
	for i, y := range s.Y {
		if counts(i) && y != s.centre && !s.farFeature[i] {
			distances[i] = max(size(i), floor*math.Sqrt(s.Weights[i]))
		}
	}
	return distances
}

// judgeResiduals decides on suspects that the current fit has left out.
func (s *search) judgeResiduals(suspects []bool) []bool {
	s.look()
	variances := s.predictionVariances(suspects)
	distances := s.distances(
		func(i int) float64 { return s.size(i) / math.Sqrt(1+s.Weights[i]*variances[i]) },
		func(i int) bool { return s.fitted(i) || suspects[i] && !math.IsInf(variances[i], 1) })
	g := widestGap(s.present(distances), s.limit(mostShare))
	if !g.isWide() || g.ratio < s.luckyGap(g.count) {
		return nil
	}
	return s.above(g, distances)
}

// luckyGap is the gap that opens once in a thousand tables when some choice of that
// many rows leaves others that fit well by chance, as a few spare rows can.
func (s *search) luckyGap(count int) float64 {
	const odds, margin = 1000, 3
	choices := combin.LogGeneralizedBinomial(float64(s.rows), float64(count))
	return margin * math.Exp((choices+math.Log(odds))/float64(max(s.rows-count-s.A.Len(), 0)))
}

// predictionVariances returns the variance of each suspect's fitted value, over that of
// a row of unit weight. It is +Inf where the fitted rows cannot speak for the suspect:
// they do not determine its value, or its fellow suspects outweigh them, as the rows
// of a group with wide noise do.
func (s *search) predictionVariances(suspects []bool) []float64 {
	const outweighing = 1.5
	variances := make([]float64, len(s.Y))
	if !s.hasSpareRows() {
		return variances
	}
	weights := make([]float64, len(s.Y))
	for i, w := range s.Weights {
		if s.fitted(i) {
			weights[i] = w
		}
	}
	basis := infer.NewBasis(infer.Jacobian{A: s.A}, weights)
	r, row, whitened := basis.Rank(), make([]float64, s.A.Len()), map[int][]float64{}
	fellows := make([]float64, r*r)
	for i, suspect := range suspects {
		if !suspect {
			continue
		}
		s.A.Row(row, i, 0)
		q := basis.Whiten(row)
		if q == nil {
			variances[i] = math.Inf(1)
			continue
		}
		if variances[i] = kernel.Dot(q, q); !s.farFeature[i] {
			whitened[i] = q
			for k, v := range q {
				kernel.Axpy(fellows[k*r:], s.Weights[i]*v, q)
			}
		}
	}
	s.A.Sum(fellows)
	for i, q := range whitened {
		along := -s.Weights[i] * variances[i] * variances[i]
		for k, v := range q {
			along += v * kernel.Dot(q, fellows[k*r:])
		}
		if along > outweighing*variances[i] {
			variances[i] = math.Inf(1)
		}
	}
	return variances
}
