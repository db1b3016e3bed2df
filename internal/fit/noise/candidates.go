package noise

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
)

// Check refuses a noise model that cannot have given the observations.
func Check(f *state.Fit) error {
	if f.Noise != loss.Binomial && f.Noise != loss.Poisson && f.Noise != loss.Amplitude {
		return nil
	}
	y, traits := shape.Describe(&f.Model.Equations), f.Model.Link.Traits()
	switch {
	case f.Noise == loss.Binomial && (y.Least < 0 || y.Most > 1):
		stray := y.Most
		if y.Least < 0 {
			stray = y.Least
		}
		return fault.Observationf(stray, "binomial noise needs observations between 0 and 1, and these run from %g to %g: code the outcomes as 0 and 1, or give proportions", y.Least, y.Most)
	case f.Noise == loss.Poisson && y.Least < 0 && !traits.Radial:
		return fault.Observationf(y.Least, "Poisson noise needs counts, and one observation is %g: correct it, or choose another noise model", y.Least)
	case f.Noise == loss.Amplitude && f.Model.Oracle != nil && y.Least < 0:
		return fault.Observationf(y.Least, "noise on the amplitudes needs observations of 0 or more, and one is %g: correct it, or choose another noise model", y.Least)
	case f.Noise == loss.Amplitude && f.Model.Oracle == nil && !f.Model.IsIntensity():
		return fault.Inputf("noise on the amplitudes needs the square model, not %s: choose gaussian or auto", traits.Name)
	}
	return nil
}

// candidates lists the losses to choose among. The first is the one that the
// search has already lowered, or the default.
func candidates(f *state.Fit, m *objective.Model, y shape.Observations) []loss.Loss {
	// Negative intensities show that there is read noise, and about how much.
	poisson := loss.Loss{Kind: loss.Poisson, Shift: max(-2*y.Least, 0)}
	laplace := loss.Loss{Kind: loss.Laplace}
	switch known := Known(f, m, y); {
	case known == loss.Poisson:
		return []loss.Loss{poisson}
	case f.Quantile > 0:
		return []loss.Loss{loss.OfQuantile(f.Quantile)}
	case known != loss.Auto:
		return []loss.Loss{{Kind: known}}
	case m.IsIntensity():
		return []loss.Loss{{Kind: loss.Amplitude}, Squares, poisson, laplace}
	case y.Least < 0 || m.IsLinear():
	case y.Most <= 1 && IsProbability(m):
		return []loss.Loss{Squares, {Kind: loss.Binomial}, laplace}
	case m.Oracle != nil || shape.SpanOf(m).Low >= 0:
		return []loss.Loss{Squares, poisson, laplace}
	}
	return []loss.Loss{Squares, laplace}
}

// OfMean returns the noise whose likelihood estimates the mean, whatever the true noise
// is. Stray is NaN, or an observation that is nowhere near a probability, if it must be one.
func OfMean(given *objective.Model) (kind loss.Kind, stray float64) {
	// Measured shares can pass 0 or 1 by their noise.
	const overshoot = 0.5
	m, y := given.With(given.Loss), shape.Describe(&given.Equations)
	if twin := shape.Twin(m.Link, m.A.Width()); twin != nil {
		m.Link = twin
	}
	switch probability := IsProbability(m); {
	case probability && y.Least < -overshoot:
		return loss.Auto, y.Least
	case probability && y.Most > 1+overshoot:
		return loss.Auto, y.Most
	case probability && y.Least >= 0 && y.Most <= 1:
		return loss.Binomial, math.NaN()
	case m.NaturalNoise() == loss.Poisson && y.Least >= 0:
		return loss.Poisson, math.NaN()
	}
	return loss.Gaussian, math.NaN()
}

// IsProbability reports whether the means lie between 0 and 1.
func IsProbability(m *objective.Model) bool {
	span := shape.SpanOf(m)
	return span.Low >= 0 && span.High <= 1
}

// Known returns the user's choice, or the noise that counts and yes-or-no
// outcomes call for, or Auto if the residuals must decide.
func Known(f *state.Fit, m *objective.Model, y shape.Observations) loss.Kind {
	switch {
	case f.Noise != loss.Auto || !y.Whole || y.Least < 0:
		return f.Noise
	case y.Most <= 1 && IsProbability(m):
		return loss.Binomial
	case m.NaturalNoise() == loss.Poisson:
		return loss.Poisson
	}
	return loss.Auto
}

// score is lower for the loss under which the sample is likelier.
func (f chooser) score(s *loss.Sample, l loss.Loss, y shape.Observations) float64 {
	return s.Score(s.Capped(l, f.Tol())) + handicap(l, y)
}

// withReadNoise returns the Poisson loss whose shift suits the sample best.
func (f chooser) withReadNoise(s *loss.Sample, y shape.Observations) loss.Loss {
	best := loss.Loss{Kind: loss.Poisson}
	lowest, typical := f.score(s, best, y), floats.Sum(s.Mean)/float64(len(s.Mean))
	for _, share := range []float64{1. / 256, 1. / 64, 1. / 16, 1. / 4, 1, 4} {
		l := loss.Loss{Kind: loss.Poisson, Shift: share * typical}
		if value := f.score(s, l, y); value < lowest {
			best, lowest = l, value
		}
	}
	return best
}

// handicap is the evidence, in nats, that a loss needs to be preferred to Gaussian noise.
func handicap(l loss.Loss, y shape.Observations) float64 {
	switch {
	case l.Kind == loss.Gaussian:
		return 0
	case l.Kind == loss.Poisson && y.Whole && l.Shift == 0:
		return -3
	case l.Kind == loss.Laplace || l.Shift > 0:
		return 4
	}
	return 2
}
