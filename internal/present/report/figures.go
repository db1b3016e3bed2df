package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/present/chart"
)

// mostPoints keeps a figure small, however many equations there are.
const mostPoints = 1500

// Fit returns the figures that set fitted values beside observed ones, for the
// quantity of that name. Pairs that are not finite are left out.
func Fit(name string, fitted, observed []float64) []Figure {
	var f, y, residuals []float64
	for m := range observed {
		if r := observed[m] - fitted[m]; !math.IsNaN(r) && !math.IsInf(r, 0) {
			f, y, residuals = append(f, fitted[m]), append(y, observed[m]), append(residuals, r)
		}
	}
	if len(f) == 0 {
		return nil
	}
	note := ""
	if len(f) > mostPoints {
		note = fmt.Sprintf(" Shown: about %d of the %d rows, with the worst among them.", mostPoints, len(f))
	}
	shown := thin(residuals)
	ends := []float64{slices.Min(f), slices.Max(f)}
	fittedAxis := chart.Axis{Label: "fitted " + name}
	return []Figure{
		{chart.Lines{Title: "Fit against data", X: fittedAxis, Y: chart.Axis{Label: "observed " + name}, Series: []chart.Series{
			{X: kernel.Pick(f, shown), Y: kernel.Pick(y, shown), Style: chart.Dots},
			{X: ends, Y: ends, Style: chart.Dashed, Color: chart.Black},
		}}, "An equation that holds lies on the dashed line." + note},
		{chart.Lines{Title: "Residuals", X: fittedAxis, Y: chart.Axis{Label: "observed − fitted"}, Series: []chart.Series{
			{X: kernel.Pick(f, shown), Y: kernel.Pick(residuals, shown), Style: chart.Dots},
			{X: ends, Y: []float64{0, 0}, Style: chart.Dashed, Color: chart.Black},
		}}, "A curve suggests another model; a fan, noise that grows with the signal." + note},
		quantiles(residuals),
	}
}

// quantiles sorts the residuals, and sets them against a normal law with the same quartiles.
func quantiles(residuals []float64) Figure {
	slices.Sort(residuals)
	n := len(residuals)
	shown := min(n, mostPoints/5)
	reach := distuv.UnitNormal.Quantile(1 - 0.5/float64(n))
	normal, sample := make([]float64, shown), make([]float64, shown)
	for i := range shown {
		rank := i
		if shown < n { // even steps along the axis keep the tails
			rank = int(float64(n) * distuv.UnitNormal.CDF(reach*(2*float64(i)/float64(shown-1)-1)))
		}
		normal[i], sample[i] = distuv.UnitNormal.Quantile((float64(rank)+0.5)/float64(n)), residuals[rank]
	}
	lower, upper := stat.Quantile(0.25, stat.Empirical, residuals, nil), stat.Quantile(0.75, stat.Empirical, residuals, nil)
	centre, rise := (lower+upper)/2, reach*(upper-lower)/(2*distuv.UnitNormal.Quantile(0.75))
	return Figure{chart.Lines{Title: "Shape of the residuals", X: chart.Axis{Label: "normal quantile"}, Y: chart.Axis{Label: "observed − fitted"}, Series: []chart.Series{
		{X: normal, Y: sample, Style: chart.Dots},
		{X: []float64{-reach, reach}, Y: []float64{centre - rise, centre + rise}, Style: chart.Dashed, Color: chart.Black},
	}}, "Gaussian noise follows the dashed line. Ends that bend away are heavy tails or outliers."}
}

// thin returns the places of a sample of the values that also holds the largest,
// so that thinning hides no outlier.
func thin(values []float64) []int {
	const largest = 100
	var places []int
	step := float64(len(values)) / mostPoints
	for k := range min(len(values), mostPoints) {
		places = append(places, int(float64(k)*max(step, 1)))
	}
	if len(values) <= mostPoints {
		return places
	}
	for k := range largest {
		lo, hi := parallel.Split(len(values), largest, k)
		best := lo
		for i := lo; i < hi; i++ {
			if math.Abs(values[i]) > math.Abs(values[best]) {
				best = i
			}
		}
		places = append(places, best)
	}
	return places
}
