package synth

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// NoiseKind names a distribution, as the command line does.
type NoiseKind string

// The kinds of noise, each with the meaning of its level.
const (
	// Gaussian has the level as its standard deviation.
	Gaussian NoiseKind = "gaussian"
	// Laplace has the level as its mean absolute value.
	Laplace NoiseKind = "laplace"
	// Uniform lies between minus and plus the level.
	Uniform NoiseKind = "uniform"
	// Poisson counts events, each worth the level (1 if that is zero).
	Poisson NoiseKind = "poisson"
	// Binomial gives 1 with the clean value as its probability, or else 0.
	Binomial NoiseKind = "binomial"
)

// Noise describes noise. The zero value is none.
type Noise struct {
	Kind  NoiseKind
	Level float64
}

// Apply returns a noisy copy of clean.
func (n Noise) Apply(clean []float64, seed uint64) []float64 {
	rng := stream(seed, noiseStream)
	y := make([]float64, len(clean))
	for m, mean := range clean {
		y[m] = n.draw(rng, mean)
	}
	return y
}

func (n Noise) draw(rng *rand.Rand, mean float64) float64 {
	switch n.Kind {
	case Gaussian:
		return mean + n.Level*rng.NormFloat64()
	case Laplace:
		return mean + n.Level*(rng.ExpFloat64()-rng.ExpFloat64())
	case Uniform:
		return mean + n.Level*(2*rng.Float64()-1)
	case Poisson:
		gain := n.Level
		if gain == 0 {
			gain = 1
		}
		if mean <= 0 {
			return 0
		}
		return gain * distuv.Poisson{Lambda: mean / gain, Src: rng}.Rand()
	case Binomial:
		return distuv.Bernoulli{P: mean, Src: rng}.Rand()
	}
	return mean
}

// Spoil turns a fraction of y into outliers, and returns their rows in order.
// Half of them become zero, and the rest grow by 5 to 50 times the mean of |y|.
func Spoil(y []float64, fraction float64, seed uint64) []int {
	count := int(math.Round(fraction * float64(len(y))))
	if count == 0 {
		return nil
	}
	rng := stream(seed, outlierStream)
	typical := floats.Norm(y, 1) / float64(len(y))
	rows := rng.Perm(len(y))[:count]
	for i, m := range rows {
		if i%2 == 0 {
			y[m] += typical * (5 + 45*rng.Float64())
		} else {
			y[m] = 0
		}
	}
	slices.Sort(rows)
	return rows
}
