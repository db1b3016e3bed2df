package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Quantile is the fit of a quantile. Its loss has a corner, so the curvature in the
// sandwich is the density of the residuals at 0.
type Quantile struct {
	Jacobian
	// Pins are as for NewBasis.
	Pins [][]float64
	// Level is the share of the rows that lies below the fit.
	Level float64
	// Residuals holds y less the fitted value, and Weights those of the loss, for each
	// local row. A row of weight 0 was not fitted.
	Residuals, Weights []float64
}

// Robust returns Powell's sandwich, with a kernel estimate of each row's density.
// Clusters, which may be nil, are as for Sample.Clustered.
func (q Quantile) Robust(clusters []int, count int) Errors {
	s, ok := q.sample(func(r, _ float64) float64 { return r })
	switch {
	case !ok:
		return Undefined(q.A.Len(), Tied)
	case clusters != nil:
		return s.Clustered(clusters, count)
	}
	return q.independent(s)
}

// Model returns the errors that hold if all rows' noise has one density.
func (q Quantile) Model() Errors {
	s, ok := q.sample(func(_, mean float64) float64 { return mean })
	if !ok {
		return Undefined(q.A.Len(), Tied)
	}
	return q.independent(s)
}

// independent uses the variance of a score, which does not depend on the noise.
func (q Quantile) independent(s Sample) Errors {
	squares := make([]float64, len(q.Weights))
	for i, w := range q.Weights {
		squares[i] = w * w * q.Level * (1 - q.Level)
	}
	e := s.errors(s.variances(s.gram(squares)), 1)
	e.Freedom = min(e.Freedom, q.nearRows(s)/2)
	s.voidOwnRows(&e, ownRows(s.leverages()))
	return e
}

// nearRows is the number of rows that the density rests on. It is known only to one over
// the root of that, as a deviation is from half as many.
func (q Quantile) nearRows(s Sample) float64 {
	sums := make([]float64, 2)
	for i, w := range q.Weights {
		if w > 0 {
			sums[0], sums[1] = sums[0]+s.weights[i]/w, sums[1]+s.weights[i]*s.weights[i]/(w*w)
		}
	}
	q.A.Sum(sums)
	return sums[0] * sums[0] / sums[1]
}

// sample weighs each row by a density, which pick chooses from its own and the mean of all.
func (q Quantile) sample(pick func(own, mean float64) float64) (s Sample, ok bool) {
	// faintest keeps a group whose rows are all far from the fit in the basis.
	const faintest = 1e-6
	var fitted []float64
	for i, r := range q.Residuals {
		if q.Weights[i] > 0 {
			fitted = append(fitted, r)
		}
	}
	fitted = q.A.Gather(fitted)
	width := q.bandwidth(fitted)
	if !(width > 0) {
		return s, false
	}
	kernel, mean := distuv.Normal{Sigma: width}, 0.0
	for _, r := range fitted {
		mean += kernel.Prob(r) / float64(len(fitted))
	}
	densities, scores := make([]float64, len(q.Weights)), make([]float64, len(q.Weights))
	for i, r := range q.Residuals {
		densities[i] = q.Weights[i] * pick(max(kernel.Prob(r), faintest*mean), mean)
		if scores[i] = -q.Weights[i] * q.Level; r < 0 {
			scores[i] += q.Weights[i]
		}
	}
	return Sample{NewBasis(q.Jacobian, densities, q.Pins...), scores, float64(len(fitted))}, true
}

// bandwidth is the deviation of a normal kernel as wide as the residuals that lie
// within Hall and Sheather's share of the quantile. It is 0 if those all tie.
func (q Quantile) bandwidth(residuals []float64) float64 {
	const tie = 1e-8
	slices.Sort(residuals)
	normal, n := distuv.UnitNormal, float64(len(residuals))
	z, z95 := normal.Quantile(q.Level), normal.Quantile(0.975)
	share := math.Cbrt(z95 * z95 * 1.5 * normal.Prob(z) * normal.Prob(z) / (2*z*z + 1) / n)
	// The rows that the fit passes through say nothing of the density.
	share += float64(q.A.Len()) / (2 * n)
	at := func(p float64) float64 { return stat.Quantile(min(max(p, 0), 1), stat.LinInterp, residuals, nil) }
	span := at(q.Level+share) - at(q.Level-share)
	if span <= tie*(at(1)-at(0)) {
		return 0
	}
	return span / math.Sqrt(12)
}
