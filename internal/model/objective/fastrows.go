package objective

import (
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
		e.fast = InRuns(2, e.intensityRows)
	}
	switch {
	case e.Kinds != nil:
	case g == link.Linear() && kind == loss.Gaussian && plain:
		e.rows, e.fast = e.leastSquaresRows, e.leastSquaresRows
	case g == link.Exp() && kind == loss.Poisson && plain:
		e.rows, e.fast = InRuns(1, e.countRows), InRuns(1, e.countRows)
	case g == link.Logistic() && kind == loss.Binomial && plain:
		e.rows, e.fast = InRuns(1, e.outcomeRows), InRuns(1, e.outcomeRows)
	case e.Weights != nil:
	case e.A.Width() == 2 && e.Loss.Rounding == 0 && (g == link.Abs() && kind == loss.Gaussian || g == link.Square() && kind == loss.Amplitude):
		e.fast = InRuns(2, e.complexAmplitudeRows)
	}
}

// InRuns gives f, whose blocks have w reals, no more rows than it can keep scratch for on its stack.
func InRuns(w int, f design.RowFunc) design.RowFunc {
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

func (e *Evaluator) complexAmplitudeRows(lo, hi int, z, sums []float64) {
	var room [3][loss.Run]float64
	lengths, amplitudes := room[0][:hi-lo], room[1][:hi-lo]
	kernel.BlockDots(lengths, z, z, 2)
	kernel.Root(lengths, lengths)
	if copy(amplitudes, e.Y[lo:]); e.Loss.Kind == loss.Amplitude {
		kernel.Root(amplitudes, amplitudes)
	}
	gaps := kernel.Subtract.Each(room[2][:], lengths, amplitudes)
	for i := 0; e.Loss.Cap > 0 && i < len(gaps); i++ {
		if gaps[i]*gaps[i] >= 2*e.Loss.Cap {
			gaps[i], amplitudes[i] = 0, 0
			sums[sumCapped] += e.Loss.Cap
		}
	}
	misfit := kernel.Dot(gaps, gaps)
	sums[sumLoss] += misfit / 2
	sums[sumEnergy] += kernel.Dot(amplitudes, amplitudes) / 2
	sums[sumPull] += misfit
	// A block of length 0 is divided by 1, and stays 0.
	kernel.Add.Each(lengths, lengths, kernel.Equal.With(amplitudes, lengths, 0))
	kernel.ScaleBlocks(z, z, kernel.Divide.Each(gaps, gaps, lengths), 2)
}

// intensityRows is the square link of a complex design, under any loss.
func (e *Evaluator) intensityRows(lo, hi int, z, sums []float64) {
	var t loss.Terms
	var room [loss.Run]float64
	means, observed := room[:hi-lo], e.Y[lo:hi]
	kernel.BlockDots(means, z, z, 2)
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
