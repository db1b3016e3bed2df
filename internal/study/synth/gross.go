package synth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Gross is a kind of gross error.
type Gross string

// The kinds of gross error.
const (
	// Swapped observations belong to other rows.
	Swapped Gross = "swapped"
	// Zeroed ones are 0.
	Zeroed Gross = "zeroed"
	// Inflated ones have grown by 5 to 50 times the mean of |y|.
	Inflated Gross = "inflated"
)

// Spoil gives a fraction of y gross errors of this kind.
func (g Gross) Spoil(y []float64, fraction float64, seed uint64) {
	rng, sound := stream(seed, outlierStream), slices.Clone(y)
	rows := rng.Perm(len(y))[:int(math.Round(fraction*float64(len(y))))]
	typical := floats.Norm(y, 1) / float64(len(y))
	for i, m := range rows {
		switch g {
		case Swapped:
			y[m] = sound[rows[(i+1)%len(rows)]]
		case Zeroed:
			y[m] = 0
		case Inflated:
			y[m] += typical * (5 + 45*rng.Float64())
		}
	}
}
