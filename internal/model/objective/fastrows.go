package objective

import (
	"cmp"
	"math"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// The row functions here do what anyRows does, for the models that images and
// long tables spend their time in.

// chooseRows sets the row functions for calls with and without curvature.
func (e *Evaluator) chooseRows() {
	e.rows, e.fast = e.anyRows, e.anyRows
	g, kind, plain := e.Link, e.Loss.Kind, e.Loss == loss.Loss{Kind: e.Loss.Kind}
	if e.A.Width() == 2 && g == link.Square() && e.Centre == 0 {
		e.fast = e.inRuns(e.intensityRows)
	}
	switch {
	case e.Kinds != nil:
	case g == link.Linear() && kind == loss.Gaussian && plain:
		e.rows, e.fast = e.leastSquaresRows, e.leastSquaresRows
	case g == link.Exp() && kind == loss.Poisson && plain:
		e.rows, e.fast = e.inRuns(e.countRows), e.inRuns(e.countRows)
	case g == link.Logistic() && kind == loss.Binomial && plain:
		e.rows, e.fast = e.inRuns(e.outcomeRows), e.inRuns(e.outcomeRows)
	case e.Weights != nil:
	case e.A.Width() == 2 && e.Loss.Rounding == 0 && (g == link.Abs() && kind == loss.Gaussian || g == link.Square() && kind == loss.Amplitude):
		e.fast = e.complexAmplitudeRows
	}
}

// inRuns gives f no more rows than it can keep scratch for on its stack.
func (e *Evaluator) inRuns(f design.RowFunc) design.RowFunc {
	w := e.A.Width()
	return func(lo, hi int, z, sums []float64) {
		for ; hi-lo > loss.Run; lo, z = lo+loss.Run, z[loss.Run*w:] {
			f(lo, lo+loss.Run, z[:loss.Run*w], sums)
		}
		f(lo, hi, z, sums)
	}
}

func (e *Evaluator) leastSquaresRows(lo, hi int, z, sums []float64) {
	var misfit, energy, pull float64
	for i, y := range e.Y[lo:hi] {
		weight, r, size := 1.0, z[i]-y, e.Size(y)
		if e.Weights != nil {
			weight = e.Weights[lo+i]
		}
		if fitted := 2 * e.Size(z[i]); fitted < size {
			size = fitted
		}
		z[i] = weight * r
		misfit, energy, pull = misfit+z[i]*r, energy+weight*size*size, pull+z[i]*z[i]
		if e.curvature != nil {
			e.curvature[lo+i] = weight
		}
	}
	sums[sumLoss] += misfit / 2
	sums[sumEnergy] += energy / 2
	sums[sumPull] += pull
}

// logCounts holds the logarithms of small counts, and 0 for a count of 0.
var logCounts = func() (logs [1024]float64) {
	for count := 1; count < len(logs); count++ {
		logs[count] = math.Log(float64(count))
	}
	return logs
}()

// countRows is Poisson regression, where z is the logarithm of the mean already.
func (e *Evaluator) countRows(lo, hi int, z, sums []float64) {
	const largestExponent, cancels = 600, 1e-3
	var total, energy, pull float64
	var means [loss.Run]float64
	kernel.Exp(means[:], z)
	for i, y := range e.Y[lo:hi] {
		count, mean := uint(int(y)), means[i]
		var value, slope, weight float64
		quick := count < uint(len(logCounts)) && float64(count) == y && z[i] > -20 && z[i] < largestExponent
		if quick {
			value, slope, weight = mean-y-y*(z[i]-logCounts[count]), mean-y, mean
		}
		if !quick || math.Abs(slope) < cancels*y {
			mean = math.Exp(z[i])
			value, slope, weight = e.Loss.At(mean, y)
			slope, weight = slope*mean, weight*mean*mean
		}
		scale := 1.0
		if e.Weights != nil {
			if scale = e.Weights[lo+i]; scale == 0 {
				value, slope, weight, mean = 0, 0, 0, 0
			}
			value, slope, weight = scale*value, scale*slope, scale*weight
		}
		z[i] = slope
		total, pull = total+value, pull+slope*slope
		if mean > 0 {
			energy += scale * min(y*y/mean, 4*mean)
		}
		if e.curvature != nil {
			e.curvature[lo+i] = weight
		}
	}
	sums[sumLoss] += total
	sums[sumEnergy] += energy / 2
	sums[sumPull] += pull
}

// outcomeRows is logistic regression. It multiplies the likelihoods of outcomes
// of 0 and 1, so that many rows share one logarithm.
func (e *Evaluator) outcomeRows(lo, hi int, z, sums []float64) {
	const nearCertain, smallestProduct = 12, 1e-200
	var total, energy, pull float64
	var allOdds [loss.Run]float64
	kernel.Exp(allOdds[:], z)
	likelihood := 1.0
	for i, y := range e.Y[lo:hi] {
		var mean, curvature float64
		scale := 1.0
		if e.Weights != nil {
			scale = e.Weights[lo+i]
		}
		switch {
		case scale == 0:
			z[i] = 0
		case scale == 1 && y*y == y && math.Abs(z[i]) < nearCertain:
			odds := allOdds[i]
			miss := 1 / (1 + odds)
			mean = odds * miss
			z[i], curvature = mean-y, mean*miss
			energy += min(y, 4*mean*mean) / curvature
			if likelihood *= y*mean + (1-y)*miss; likelihood < smallestProduct {
				total, likelihood = total-math.Log(likelihood), 1
			}
		default:
			mean = e.mean(sums[sumCount:], z[i:i+1])
			value, slope, weight := e.rowLoss(lo+i, mean, y)
			steepness := sums[sumCount]
			z[i], curvature = slope*steepness, weight*steepness*steepness
			total, energy = total+value, energy+weight*min(y*y, 4*mean*mean)
		}
		pull += z[i] * z[i]
		if e.curvature != nil {
			e.curvature[lo+i] = curvature
		}
	}
	sums[sumLoss] += total - math.Log(likelihood)
	sums[sumEnergy] += energy / 2
	sums[sumPull] += pull
}

func (e *Evaluator) complexAmplitudeRows(lo, hi int, z, sums []float64) {
	var misfit, capped, energy float64
	squared, limit := e.Loss.Kind == loss.Amplitude, cmp.Or(2*e.Loss.Cap, math.Inf(1))
	z = z[:2*(hi-lo)]
	for i, b := range e.Y[lo:hi] {
		if squared {
			b = math.Sqrt(max(b, 0))
		}
		re, im := z[2*i], z[2*i+1]
		length := math.Sqrt(re*re + im*im)
		r, shrink := length-b, 0.0
		if r*r >= limit {
			capped += limit
		} else {
			misfit += r * r
			energy += b * b
			if length > 0 {
				shrink = r / length
			}
		}
		z[2*i], z[2*i+1] = shrink*re, shrink*im
	}
	sums[sumLoss] += misfit / 2
	sums[sumCapped] += capped / 2
	sums[sumEnergy] += energy / 2
	sums[sumPull] += misfit
}

// intensityRows is the square link of a complex design, under any loss.
func (e *Evaluator) intensityRows(lo, hi int, z, sums []float64) {
	var t loss.Terms
	var room [loss.Run]float64
	means, observed := room[:hi-lo], e.Y[lo:hi]
	squaredLengths(means, z)
	e.Loss.AtEach(&t, means, observed)
	var total, capped, energy, pull float64
	for i, mean := range means {
		value, slope, weight := t.Value[i], t.Slope[i], t.Weight[i]
		if e.Weights != nil || e.Kind(lo+i) != problem.Measured {
			value, slope, weight = e.rowLoss(lo+i, mean, observed[i])
		}
		if weight == 0 {
			capped += value
			z[2*i], z[2*i+1] = 0, 0
			continue
		}
		size := math.Abs(observed[i])
		if size > 2*mean {
			size = 2 * mean
		}
		total, energy, pull = total+value, energy+weight*size*size, pull+slope*slope*mean
		z[2*i], z[2*i+1] = 2*slope*z[2*i], 2*slope*z[2*i+1]
	}
	sums[sumLoss] += total
	sums[sumCapped] += capped
	sums[sumEnergy] += energy / 2
	sums[sumPull] += 4 * pull
}
