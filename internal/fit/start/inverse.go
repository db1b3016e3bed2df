package start

import (
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/link"
)

// inversion starts a monotone model from the z that its observations imply.
type inversion struct {
	*state.Fit
	c *state.Candidate
}

// Inverse is the plan for a monotone mean function. Its own anchor is so cheap and
// sure that it needs no witness, and stands by in case the user's guess leads astray.
func Inverse(f *state.Fit) (search.Plan, error) {
	return search.Plan{Starters: []search.Starter{search.Once(func() (*state.Candidate, error) {
		s := inversion{f, state.NewCandidate(f.Model, nil)}
		s.c.Anchored = true // the start runs the rounds itself, wherever they could help
		if !f.HasGuess() {
			return s.c, s.fromInverse()
		}
		m, err := search.Convex(f, f.Model)
		if err != nil {
			return nil, err
		}
		guess, err := Guess(f, m)
		if err != nil {
			return nil, err
		}
		if guess.Model = s.c.Model; f.Start == nil || f.ConvexOnly {
			if _, err = search.Reanchor(f, guess); err != nil || f.ConvexOnly {
				return guess, err
			}
		}
		err = s.fromInverse()
		s.keepCloser(guess.X)
		return s.c, err
	})}}, nil
}

// fromInverse takes as its anchor a linear regression on the implied z.
func (s inversion) fromInverse() error {
	c, m := s.c, s.c.Model
	y := shape.Describe(&m.Equations)
	known := noise.Known(s.Fit, m, y)
	if m.IsLinear() && known != loss.Auto && known != loss.Poisson && known != loss.Binomial && !s.ConvexOnly {
		return nil // the likelihood is convex, and needs no start
	}
	if y.Least < y.Most && y.Least >= 0 && s.fromFewRows(known) {
		return nil
	}
	if _, err := m.Convex(); err != nil {
		return err // the observations do not suit the mean function
	}
	line := m.With(noise.Squares)
	line.Link, line.Penalty = link.Linear(), 0
	weights, moved := invert(m, line, y, known)
	if c.Converged = s.regress(*line, weights, moved); c.Converged {
		return nil
	}
	if !s.ConvexOnly && !m.HasCost() && (m.IsConvexUnder(known) || !s.mayHaveOutliers()) {
		return nil
	}
	if !m.IsLinear() && !shape.SpanOf(m).Flat && !m.HasCost() {
		// A median passes through a monotone function, so the rounds can work on the
		// implied z, where no row's steepness gives it more say than the others.
		implied := state.NewCandidate(line, slices.Clone(c.X))
		out, err := search.Reanchor(s.Fit, implied)
		c.Converged = out.Converged
		s.keepCloser(implied.X)
		if _, transformed := m.Link.(link.Transformer); out.Fits || transformed || err != nil {
			return err
		}
	}
	_, err := search.Reanchor(s.Fit, c)
	return err
}

// regress sets X by least squares on the implied z, and reports whether that meets
// the equations. If it does not, the weights are tried.
func (s inversion) regress(line objective.Model, weights []float64, moved bool) bool {
	options := descent.Options{Stage: state.AnchorStage, Tol: 0.1, Enough: s.c.Enough()}
	regress := func(x []float64) {
		s.Stage(state.AnchorStage, true, x, func() objective.Outcome { return descent.Minimize(&line, x, options) })
	}
	if moved {
		line.Weights, options.MaxIter = weights, 1
		if !objective.CheapToFactor(line.A) && !descent.CanSketch(&line) {
			options.MaxIter = 20
		}
	}
	if regress(s.c.X); moved {
		return false
	}
	if totals := line.Gradient(nil, nil, s.c.X); totals.Loss <= s.Tol()*s.Tol()*totals.Energy {
		return true
	}
	if weights != nil {
		weighted := slices.Clone(s.c.X)
		line.Weights = weights
		regress(weighted)
		s.keepCloser(weighted)
	}
	return false
}

// keepCloser moves X to x if the typical residual is smaller there.
func (s inversion) keepCloser(x []float64) {
	if !(noise.Sample(s.c).Spread(noise.Squares) < noise.Sample(state.NewCandidate(s.c.Model, x)).Spread(noise.Squares)) {
		s.c.X = x
	}
}

// mayHaveOutliers reports whether the rounds, which resist outliers, are worth
// running from X. For a small problem they always are, unless least squares has seen its true residuals.
func (s inversion) mayHaveOutliers() bool {
	a := s.Model.A
	return objective.CheapToFactor(a) && a.TotalRows() <= noise.SampleRows && !s.Model.IsLinear() || !noise.Explains(s.Fit, s.c, noise.Sample(s.c))
}
