package estimate

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
)

func (p *pipeline) checkNoise() error {
	least, most := slices.Min(p.Y), slices.Max(p.Y)
	switch {
	case p.Noise == loss.Binomial && (least < 0 || most > 1):
		return fault.Inputf("binomial noise needs observations between 0 and 1, and these run from %g to %g: choose another noise model", least, most)
	case (p.Noise == loss.Poisson || p.Noise == loss.Amplitude) && least < 0:
		return fault.Inputf("%s noise needs observations of 0 or more, and one is %g: correct it, or choose another noise model", p.Noise, least)
	}
	return nil
}

// residuals returns the present point's, as the losses judge them.
func (p *pipeline) residuals() *loss.Sample {
	response := make([]float64, len(p.Y))
	for m := range response {
		response[m] = kernel.Dot(p.at.Slope(m), p.at.Slope(m))
	}
	return &loss.Sample{
		Mean: p.at.Values, Y: p.Y, Response: response, Weight: slices.Repeat([]float64{1}, len(p.Y)),
		Rows: float64(len(p.Y)), Freedom: float64(min(p.Dim, len(p.Y)/2)),
	}
}

// laplace returns the loss that the rounds lower, with the cap that marks its outliers.
func (p *pipeline) laplace() loss.Loss {
	return p.residuals().Capped(loss.Loss{Kind: loss.Laplace}, p.monitor.Tol)
}

// finish chooses the loss, unless the user has, and moves to a minimum of it.
func (p *pipeline) finish() (chosen loss.Loss, err error) {
	if p.Noise != loss.Auto {
		chosen.Kind = p.Noise
		return chosen, p.minimize(chosen)
	}
	if chosen, err = p.settle(loss.Gaussian); err != nil || p.spread(p.at) <= p.monitor.Tol*p.typical {
		return chosen, err
	}
	// Another loss must be likelier by handicap nats, on the same residuals.
	const handicap = 4
	s, best := p.residuals(), loss.Gaussian
	lowest := s.Score(chosen) - handicap
	for _, kind := range []loss.Kind{loss.Laplace, loss.Poisson} {
		if kind == loss.Poisson && min(slices.Min(p.Y), slices.Min(p.at.Values)) < 0 {
			continue
		}
		if score := s.Score(s.Capped(loss.Loss{Kind: kind}, p.monitor.Tol)); score < lowest {
			best, lowest = kind, score
		}
	}
	if best == loss.Gaussian {
		return chosen, nil
	}
	return p.settle(best)
}

// settle descends on a loss that leaves out the outliers, until those stay the same.
func (p *pipeline) settle(kind loss.Kind) (capped loss.Loss, err error) {
	const mostRounds = 8
	for round, outliers := 0, -1; round < mostRounds && err == nil; round++ {
		s := p.residuals()
		if capped = s.Capped(loss.Loss{Kind: kind}, p.monitor.Tol); s.Outliers(capped) == outliers {
			break
		}
		outliers, err = s.Outliers(capped), p.minimize(capped)
	}
	return capped, err
}

// minimize descends until a step gains less than a thousandth of a standard error would.
func (p *pipeline) minimize(l loss.Loss) error {
	const mostSteps = 500
	least := 1e-6 / float64(len(p.Y))
	p.damping, p.converged = 1e-6, false
	for steps := 0; steps < mostSteps && !p.converged && p.monitor.Tick(fit.LikelihoodStage, p.spread(p.at)/p.typical); steps++ {
		if l.Kind == loss.Laplace {
			l.Rounding = 1e-3*p.spread(p.at) + 1e-15*p.typical
			least = 1e-4 / float64(len(p.Y))
		}
		gain, err := p.step(l.At)
		if p.converged = gain <= least; err != nil {
			return err
		}
	}
	return nil
}

// judge gives the verdict of package fit on the tangents at the answer: a linear
// model with the same residuals, and the Jacobian as its design.
func (p *pipeline) judge(l loss.Loss) (*fit.Result, *design.Design) {
	n, count := p.Dim, float64(len(p.Y))
	rows, y, squares := slices.Clone(p.at.Slopes), make([]float64, len(p.Y)), 0.0
	for m, f := range p.at.Values {
		scale, r := 1.0, p.Y[m]-f
		if variance := l.Variance(max(f, 1e-6*p.YScale())); variance > 0 {
			scale = 1 / math.Sqrt(variance)
		}
		kernel.Scale(rows[m*n:][:n], scale)
		y[m], squares = kernel.Dot(p.at.X, rows[m*n:])+scale*r, squares+r*r
	}
	a := design.New(&matrix.Dense[float64]{Shape: matrix.Shape{Rows: len(y), Cols: n}, Data: rows}, design.Config{Threads: p.Threads})
	j := fit.NewJob(&problem.Equations{A: a, Link: link.Linear(), Y: y, Terms: p.Terms, NonNeg: p.NonNeg}, p.monitor, fit.Options{})
	j.X, j.Converged, j.Doubt, j.Model.Loss.Cap = slices.Clone(p.at.X), p.converged, p.doubt, l.Cap
	if l.Kind == loss.Laplace {
		j.Model.Loss.Kind = loss.Laplace
	}
	// Nothing is known of the functions' branches, so each equation is taken to have two.
	j.Choices = min(count, 4*float64(n)) * math.Ln2

	r := j.Judge()
	r.X, r.Link, r.Stages, r.Noise, r.RMS = p.at.X, nil, p.stages, l.Kind, math.Sqrt(squares/count)
	if l.Kind == loss.Poisson || l.Kind == loss.Binomial {
		r.Level *= r.Level
	}
	for i, m := range r.Outliers {
		r.Outliers[i] = p.Index[m]
	}
	if r.Collinear != nil {
		r.Reason = "the answer can move without changing any equation, to first order: remove the functions' continuous symmetry, such as a global phase, or their redundant unknowns"
	}
	return r, a
}
