package main

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/present/chart"
	"github.com/anchored/anchored/internal/study/experiment"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/theory"
)

// anchors measures each recipe's correlation against M, beside what section 3 promises of the same draw.
func anchors() (f finding) {
	const dim, trials = 40, 9
	ratios, listed := []float64{2, 4, 8, 16, 32, 64, 128, 256, 512}, []float64{4, 16, 64, 256}
	header := []any{"Model", "Anchor"}
	for _, ratio := range listed {
		header = append(header, fmt.Sprintf("M = %g N", ratio))
	}
	f.row(header...)
	for _, c := range []struct {
		example
		recipe  string
		promise func(*synth.Problem, theory.Spike) float64
	}{{linear, "gradient", gradientPromise}, {relu, "gradient", gradientPromise}, {realPhase, "hessian", hessianPromise}} {
		s := c.setting(dim, 1)
		s.MaxIter = 1 // only the anchor matters
		spike := must(must(s.Gaussian()).Spike())
		series := []chart.Series{{Name: c.recipe, Style: chart.Marked}, {Name: "its guarantee", Style: chart.Dashed, Color: 1}}
		// For a monotone link auto aims at the cone, and its correlation says nothing.
		if c.recipe == "hessian" {
			series = append(series, chart.Series{Name: "auto", Style: chart.Marked, Color: 2})
		}
		for _, s.Ratio = range ratios {
			promised := make([]float64, trials)
			for i := range promised {
				promised[i] = c.promise(must(s.Draw(experiment.Seed(seed, i))), spike)
			}
			s.Anchor = c.recipe
			outcomes := must(s.Trials(ctx, trials, threads, seed))
			for i, o := range outcomes {
				if o.Delta < promised[i]-1e-9 {
					check(fmt.Errorf("the %s anchor has the correlation %v, below its guarantee of %v", c.recipe, o.Delta, promised[i]))
				}
			}
			add(&series[0], s.Ratio, medianDelta(outcomes))
			add(&series[1], s.Ratio, experiment.Median(promised))
			if s.Anchor = "auto"; len(series) > 2 {
				add(&series[2], s.Ratio, medianDelta(must(s.Trials(ctx, trials, threads, seed))))
			}
		}
		for _, line := range series {
			cells := []any{c.name, line.Name}
			for _, ratio := range listed {
				cells = append(cells, fmt.Sprintf("%.3f", line.Y[slices.Index(ratios, ratio)]))
			}
			f.row(cells...)
		}
		f.panels = append(f.panels, chart.Lines{
			Title: c.name, X: chart.Axis{Label: "equations per unknown, M/N", Log: true}, Y: chart.Axis{Label: "correlation, δ", Min: -0.03, Max: 1.03}, Series: series,
		})
	}
	return f
}

func medianDelta(outcomes []experiment.Outcome) float64 {
	return experiment.MedianOf(outcomes, func(o experiment.Outcome) float64 { return o.Delta })
}

// meanRow returns the mean of y a.
func meanRow(p *synth.Problem) []float64 {
	mean := make([]float64, p.Cols)
	for m, y := range p.Y {
		floats.AddScaled(mean, y/float64(p.Rows), p.A[m*p.Cols:][:p.Cols])
	}
	return mean
}

// gradientPromise is for a link with the value 0 and the slope 1 at 0.
func gradientPromise(p *synth.Problem, spike theory.Spike) float64 {
	gradient := meanRow(p)
	floats.Scale(1/spike.Gradient, gradient)
	return theory.GradientDelta(floats.Distance(gradient, p.Truth, 2))
}

// hessianPromise is for the square, whose empirical Hessian is minus the mean of 2 y a a^T.
func hessianPromise(p *synth.Problem, spike theory.Spike) float64 {
	miss := mat.NewSymDense(p.Cols, nil)
	for m, y := range p.Y {
		miss.SymRankOne(miss, 2*y/float64(p.Rows), mat.NewVecDense(p.Cols, p.A[m*p.Cols:][:p.Cols]))
	}
	miss.SymRankOne(miss, -spike.Gap, mat.NewVecDense(p.Cols, p.Truth))
	var eigen mat.EigenSym
	if !eigen.Factorize(miss, false) {
		check(errors.New("the Hessian's eigenvalues did not converge"))
	}
	values := eigen.Values(nil)
	return theory.HessianDelta(max(slices.Max(values)-spike.Floor, spike.Floor-slices.Min(values)), spike.Gap)
}
