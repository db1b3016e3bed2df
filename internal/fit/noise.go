package fit

import (
	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/link"
)

// checkNoise refuses a noise model that cannot have given the observations.
func (j *Job) checkNoise() error {
	if j.Noise != loss.Binomial && j.Noise != loss.Poisson && j.Noise != loss.Amplitude {
		return nil
	}
	y, traits := describe(&j.Model.Equations), j.Model.Link.Traits()
	switch {
	case j.Noise == loss.Binomial && (y.least < 0 || y.most > 1):
		stray := y.most
		if y.least < 0 {
			stray = y.least
		}
		return fault.Observationf(stray, "binomial noise needs observations between 0 and 1, and these run from %g to %g: code the outcomes as 0 and 1, or give proportions", y.least, y.most)
	case j.Noise == loss.Poisson && y.least < 0 && !traits.Radial:
		return fault.Observationf(y.least, "Poisson noise needs counts, and one observation is %g: correct it, or choose another noise model", y.least)
	case j.Noise == loss.Amplitude && !j.intensities():
		return fault.Inputf("noise on the amplitudes needs the square model, not %s: choose gaussian or auto", traits.Name)
	}
	return nil
}

func (j *Job) intensities() bool {
	traits := j.Model.Link.Traits()
	return traits.Radial && traits.Degree == 2
}

// candidates lists the losses to choose among. The first is the one that the
// search has already lowered, or the default.
func (j *Job) candidates(y observations) []loss.Loss {
	// Negative intensities show that there is read noise, and about how much.
	poisson := loss.Loss{Kind: loss.Poisson, Shift: max(-2*y.least, 0)}
	gaussian, laplace := loss.Loss{Kind: loss.Gaussian}, loss.Loss{Kind: loss.Laplace}
	switch known := j.knownNoise(y); {
	case known == loss.Poisson:
		return []loss.Loss{poisson}
	case known != loss.Auto:
		return []loss.Loss{{Kind: known}}
	case j.intensities():
		return []loss.Loss{{Kind: loss.Amplitude}, gaussian, poisson, laplace}
	case j.Model.Link == link.Logistic() && y.least >= 0 && y.most <= 1:
		return []loss.Loss{gaussian, {Kind: loss.Binomial}, laplace}
	case y.least >= 0 && j.Model.Link != link.Linear() && meanRange(j.Model).low >= 0:
		return []loss.Loss{gaussian, poisson, laplace}
	}
	return []loss.Loss{gaussian, laplace}
}

// knownNoise returns the user's choice, or the model that counts and yes-or-no
// outcomes call for, or Auto if the residuals must decide.
func (j *Job) knownNoise(y observations) loss.Kind {
	switch g := j.Model.Link; {
	case j.Noise != loss.Auto || !y.whole || y.least < 0:
		return j.Noise
	case g == link.Logistic() && y.most <= 1:
		return loss.Binomial
	case g == link.Exp():
		return loss.Poisson
	}
	return loss.Auto
}

// score is lower for the loss under which the sample is likelier.
func (j *Job) score(s *loss.Sample, l loss.Loss, y observations) float64 {
	return s.Score(s.Capped(l, j.tol())) + handicap(l, y)
}

// withReadNoise returns the Poisson loss whose shift suits the sample best.
func (j *Job) withReadNoise(s *loss.Sample, y observations) loss.Loss {
	best := loss.Loss{Kind: loss.Poisson}
	lowest, typical := j.score(s, best, y), floats.Sum(s.Mean)/float64(len(s.Mean))
	for _, share := range []float64{1. / 256, 1. / 64, 1. / 16, 1. / 4, 1, 4} {
		l := loss.Loss{Kind: loss.Poisson, Shift: share * typical}
		if value := j.score(s, l, y); value < lowest {
			best, lowest = l, value
		}
	}
	return best
}

// handicap is the evidence, in nats, that a loss needs to be preferred to Gaussian noise.
func handicap(l loss.Loss, y observations) float64 {
	switch {
	case l.Kind == loss.Gaussian:
		return 0
	case l.Kind == loss.Poisson && y.whole && l.Shift == 0:
		return -3
	case l.Kind == loss.Laplace || l.Shift > 0:
		return 4
	}
	return 2
}

// convexLoss reports whether the likelihood of m is a convex function of x.
func convexLoss(g link.Link, kind loss.Kind) bool {
	switch g {
	case link.Linear():
		return kind != loss.Amplitude
	case link.Exp(), link.Softplus():
		return kind == loss.Poisson
	case link.Logistic():
		return kind == loss.Binomial
	}
	return false
}
