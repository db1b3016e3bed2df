package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/experiment"
	"github.com/anchored/anchored/internal/study/synth"
)

// errorGrowth measures the error against mean |noise| + epsilon, varying each alone.
func errorGrowth() (f finding) {
	const dim, ratio, delta, trials = 40, 12, 0.9, 9
	f.row("Model", "Exponent in the noise", "Exponent in epsilon", "Largest factor in any trial", "Corollary 2.2's factor")
	for _, e := range []example{linear, realPhase, relu} {
		base := e.setting(dim, delta)
		base.Ratio = ratio
		promised, largest := must(base.Promise(confidence, false)).ErrorFactor, 0.0
		noise, slack := chart.Series{Name: "noise alone", Style: chart.Dots}, chart.Series{Name: "ε alone", Style: chart.Rings}
		bound := chart.Series{Name: "Corollary 2.2", Style: chart.Dashed, Color: chart.Black}
		measure := func(series *chart.Series, s experiment.Setting) {
			outcomes := must(s.Trials(ctx, trials, threads, seed))
			for _, o := range outcomes {
				largest = max(largest, o.Error/(o.Noise+s.Slack))
			}
			add(series, experiment.MedianOf(outcomes, func(o experiment.Outcome) float64 { return o.Noise })+s.Slack, experiment.MedianError(outcomes))
		}
		for _, level := range []float64{1e-5, 1e-4, 1e-3, 1e-2, 1e-1} {
			noisy, loose := base, base
			noisy.Noise, loose.Slack = synth.Noise{Kind: synth.Gaussian, Level: level}, level
			measure(&noise, noisy)
			measure(&slack, loose)
			add(&bound, level, promised*level)
		}
		f.row(e.name, exponent(noise), exponent(slack), largest, fmt.Sprintf("%.0f", promised))
		f.panels = append(f.panels, chart.Lines{
			Title: e.name, X: chart.Axis{Label: "mean |noise| + ε", Log: true}, Y: chart.Axis{Label: "error", Log: true},
			Series: []chart.Series{noise, slack, bound},
		})
	}
	return f
}

// exponent returns the slope of the series on logarithmic axes.
func exponent(s chart.Series) string {
	var logs chart.Series
	for i := range s.X {
		add(&logs, math.Log(s.X[i]), math.Log(s.Y[i]))
	}
	_, slope := stat.LinearRegression(logs.X, logs.Y, nil, false)
	return fmt.Sprintf("%.2f", slope)
}
