package blackbox

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// direction returns the best of a few starts, without descending from any.
func (d *prober) direction() (best []float64) {
	const randomStarts = 5
	starts, least := d.axisStarts(), math.Inf(1)
	for attempt := range randomStarts {
		starts = append(starts, d.start(attempt))
	}
	for _, x := range starts {
		if d.makeFinite(x); d.misfit(x) < least {
			best, least = x, d.misfit(x)
		}
	}
	return best
}

// start returns the first point of an attempt: 0 if the functions slope there,
// and then random points, most of them improved by climb.
func (d *prober) start(attempt int) []float64 {
	if attempt == 0 && kernel.MaxAbs(d.Origin.Slopes) > 0 {
		return make([]float64, d.Dim)
	}
	x := d.fit.Normals(d.Dim, attempt)
	if kernel.Scale(x, d.Length/kernel.Norm(x)); attempt%3 != 2 {
		d.climb(x)
	}
	return x
}

// sample moves x within the constraints, and evaluates there. It reports false if the functions overflow.
func (d *prober) sample(x []float64) (at *oracle.Sample, finite bool) {
	for _, term := range problem.Constraints(d.Terms, d.Dim) {
		if term.Map == nil {
			term.Nearest(x, slices.Clone(x))
		}
	}
	at = d.At(x)
	return at, !math.IsInf(at.Values[0], 1)
}

// makeFinite halves x until the functions are finite there.
func (d *prober) makeFinite(x []float64) {
	const mostHalvings = 60
	for range mostHalvings {
		if _, finite := d.sample(x); finite || d.fit.Model.Monitor.Err() != nil {
			return
		}
		kernel.Scale(x, 0.5)
	}
	d.fit.Model.Monitor.Fail(d.Evaluate(d.NewSample(), x))
}
