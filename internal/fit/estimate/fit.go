package estimate

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/bundle"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

// pipeline is fit.Job for an oracle. Its estimate is the descent's present point.
type pipeline struct {
	*descent
	fit.Options
	stages    []fit.Stage
	converged bool
	doubt     string
}

// Fit is the pipeline of package fit for an oracle. It also returns the design
// of the equations' tangents at the answer, on which the verdict rests.
func Fit(m *monitor.Monitor, e *oracle.Equations, o fit.Options) (*fit.Result, *design.Design, error) {
	p := &pipeline{descent: newDescent(m, e), Options: o}
	if err := p.checkNoise(); err != nil {
		return nil, nil, err
	}
	convex := o.ConvexOnly || p.HasCost()
	err := p.stage(fit.AnchorStage, false, func() error { return p.first(convex) })
	if err == nil && (convex || o.Anchor != nil) {
		err = p.stage(reanchor.StageName, true, p.reanchor)
	}
	if err == nil && !convex && o.Anchor != nil {
		err = p.stage(reanchor.SearchName, false, func() error { return p.search(slices.Clone(p.at.X)) })
	}
	chosen := p.laplace()
	if err == nil && !convex {
		err = p.stage(fit.LikelihoodStage, false, func() (err error) {
			chosen, err = p.finish()
			return err
		})
	}
	if err != nil {
		return nil, nil, err
	}
	result, tangent := p.judge(chosen)
	return result, tangent, nil
}

func (p *pipeline) stage(name string, convex bool, work func() error) error {
	before, iterations, passes := p.cost(absolute, p.at), p.monitor.Iterations(), p.Passes
	err := work()
	stage := fit.Stage{Name: name, Convex: convex, Iterations: p.monitor.Iterations() - iterations, Passes: p.Passes - passes}
	if after := p.cost(absolute, p.at); after < before {
		stage.Gain = 1 - after/before
	}
	p.stages = append(p.stages, stage)
	return err
}

func absolute(f, y float64) (value, slope, weight float64) { return math.Abs(f - y), 0, 0 }

// first moves to the user's anchor, to a rough direction if only convex rounds
// are to follow, and otherwise to the best point of a search.
func (p *pipeline) first(convex bool) error {
	switch {
	case p.Anchor != nil:
		x, err := p.Anchor()
		if err != nil {
			return err
		}
		kernel.Scale(x, p.Length)
		return p.begin(x)
	case p.ConvexOnly || (convex && p.scarce()):
		return p.direction()
	}
	return p.search(nil)
}

func (p *pipeline) search(first []float64) error {
	trusted, err := p.descent.search(first)
	if p.doubt = ""; !trusted {
		p.doubt = "no two starts end at the same close fit: add equations, check the model, or give an anchor"
	}
	return err
}

// reanchor solves one program after another, each anchored at the mean gradient
// of the last answer. That lowers sum |f_m - y_m| + penalty Omega.
func (p *pipeline) reanchor() error {
	const mostRounds, trifle = 60, 1e-3
	count := float64(len(p.Y))
	// As in refine.Model.PenaltyAt, this makes Omega's weights relative to a unit anchor.
	penalty := math.Sqrt(kernel.Dot(p.at.Slopes, p.at.Slopes) / float64(p.Dim) * count)
	if penalty == 0 {
		penalty = count * p.YScale() / p.Length
	}
	objective := func() float64 { return p.cost(absolute, p.at) + penalty*p.Omega(p.at.X) }
	for round := 0; round < mostRounds && !p.converged && p.monitor.Alive(); round++ {
		program := &oracle.Program{Equations: p.Equations, Anchor: p.MeanSlope(p.at), Multiplier: 2 / penalty}
		kernel.Scale(program.Anchor, count/penalty)
		before, misfit := objective(), p.spread(p.at)/p.typical
		tol := max(p.monitor.Tol/10, 1e-3*min(misfit, 1))
		r, err := bundle.Solve(p.monitor, program, bundle.Settings{Stage: reanchor.StageName, Tol: tol, Start: p.at.X})
		if err == nil {
			err = p.begin(r.X)
		}
		if err != nil {
			return err
		}
		left := p.spread(p.at) / p.typical
		p.converged = left <= p.monitor.Tol/10 || (before-objective() <= trifle*p.cost(absolute, p.at) && left > misfit/2)
	}
	if p.ConvexOnly || p.scarce() {
		if p.doubt = ""; p.misfit() > convincing {
			p.doubt = "the rounds stalled with residuals as large as a failed search leaves: add equations, or give a better anchor"
		}
	}
	return nil
}
