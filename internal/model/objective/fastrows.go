package objective

import (
	"cmp"
	"math"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/link"
)

// The row functions here do what anyRows does, for the models that images and
// long tables spend their time in.

// chooseRows sets the row functions for calls with and without curvature.
func (e *Evaluator) chooseRows() {
	e.rows, e.fast = e.anyRows, e.anyRows
	g, kind, plain := e.Link, e.Loss.Kind, e.Loss == loss.Loss{Kind: e.Loss.Kind}
	switch {
	case e.Kinds != nil:
	case g == link.Linear() && kind == loss.Gaussian && plain:
		e.rows, e.fast = e.leastSquaresRows, e.leastSquaresRows
	case e.Weights != nil:
	case g == link.Exp() && kind == loss.Poisson && plain:
		e.rows, e.fast = e.countRows, e.countRows
	case g == link.Logistic() && kind == loss.Binomial && plain:
		e.rows, e.fast = e.outcomeRows, e.outcomeRows
	case e.A.Width() == 2 && e.Loss.Rounding == 0 && (g == link.Abs() && kind == loss.Gaussian || g == link.Square() && kind == loss.Amplitude):
		e.fast = e.complexAmplitudeRows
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
	for i, y := range e.Y[lo:hi] {
		count, mean := uint(int(y)), 0.0
		var value, slope, weight float64
		quick := count < uint(len(logCounts)) && float64(count) == y && z[i] > -20 && z[i] < largestExponent
		if quick {
			mean = boundedExp(z[i])
			value, slope, weight = mean-y-y*(z[i]-logCounts[count]), mean-y, mean
		}
		if !quick || math.Abs(slope) < cancels*y {
			mean = math.Exp(z[i])
			value, slope, weight = e.Loss.At(mean, y)
			slope, weight = slope*mean, weight*mean*mean
		}
		z[i] = slope
		total, pull = total+value, pull+slope*slope
		if mean > 0 {
			energy += min(y*y/mean, 4*mean)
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
	likelihood := 1.0
	for i, y := range e.Y[lo:hi] {
		var mean, curvature float64
		if y*y == y && math.Abs(z[i]) < nearCertain {
			odds := boundedExp(z[i])
			miss := 1 / (1 + odds)
			mean = odds * miss
			z[i], curvature = mean-y, mean*miss
			energy += min(y, 4*mean*mean) / curvature
			if likelihood *= y*mean + (1-y)*miss; likelihood < smallestProduct {
				total, likelihood = total-math.Log(likelihood), 1
			}
		} else {
			mean = e.mean(sums[sumCount:], z[i:i+1])
			value, slope, weight := e.Loss.At(mean, y)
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

// expSteps is the number of steps into which boundedExp divides a power of 2.
const expSteps = 256

var stepPowers = func() (bits [expSteps]uint64) {
	for i := range bits {
		bits[i] = math.Float64bits(math.Exp2(float64(i) / expSteps))
	}
	return bits
}()

// boundedExp is math.Exp for |z| < 700, to a few units in the last place and
// several times as fast: a tabulated power of 2 times a short series.
func boundedExp(z float64) float64 {
	// Adding rounder leaves the nearest integer in the low bits. stepHigh has few
	// enough bits for its multiples to be exact.
	const rounder, stepHigh = 3 << 51, 0x1.62e42fep-1 / expSteps
	const stepLow = math.Ln2/expSteps - stepHigh
	shifted := z*(expSteps/math.Ln2) + rounder
	steps, bits := shifted-rounder, math.Float64bits(shifted)
	r := z - steps*stepHigh - steps*stepLow
	power := math.Float64frombits(stepPowers[bits%expSteps] + bits/expSteps<<52)
	return power + power*(r+r*r*(1./2+r*(1./6+r*(1./24))))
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
