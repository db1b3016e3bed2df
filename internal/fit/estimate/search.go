package estimate

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	mostStarts = 40
	// Below a misfit of convincing, two attempts that agree end the search.
	convincing = 0.1
)

// search moves to the point that fits best, of those that robust descents reach
// from several starts, first among them if that is not nil. It reports whether
// the point can be trusted. It heeds the terms of Omega only as constraints.
func (d *descent) search(first []float64) (trusted bool, err error) {
	rng, best := rand.New(rand.NewPCG(d.monitor.Seed, 41)), d.NewSample()
	least, agreeing := math.Inf(1), 0
	for attempt := 0; attempt < mostStarts && !trusted && (attempt == 0 || d.monitor.Alive()); attempt++ {
		x := first
		if first == nil || attempt > 0 {
			if x, err = d.start(rng, attempt); err != nil {
				return false, err
			}
		}
		misfit, fits, err := d.robust(x)
		if err != nil || fits {
			return fits, err
		}
		if math.Abs(misfit-least) <= 0.02*misfit && d.sameValues(best) {
			agreeing++
		} else if misfit < least {
			agreeing = 1
		}
		if misfit < least {
			least = misfit
			best.CopyFrom(d.at)
		}
		trusted = agreeing >= 4 || (agreeing >= 2 && least < convincing)
	}
	d.at = best
	return trusted, nil
}

// sameValues reports whether the present values are far nearer to those of
// another sample than to the observations. No symmetry changes them.
func (d *descent) sameValues(other *oracle.Sample) bool {
	return floats.Distance(d.at.Values, other.Values, 1) <= 0.3*floats.Distance(d.at.Values, d.Y, 1)
}

// scarce reports whether a descent would meet the equations at a wrong point.
func (d *descent) scarce() bool { return 2*len(d.Y) < 3*d.Dim }

// structured reports whether only a regulariser can single out the answer.
func (d *descent) structured() bool { return d.scarce() && d.HasCost() }

// direction moves to the best of a few starts, without descending from any.
func (d *descent) direction() error {
	const randomStarts = 5
	rng, best, least := rand.New(rand.NewPCG(d.monitor.Seed, 43)), make([]float64, d.Dim), math.Inf(1)
	starts, err := d.axisStarts()
	for attempt := 0; attempt < randomStarts && err == nil; attempt++ {
		var x []float64
		x, err = d.start(rng, attempt)
		starts = append(starts, x)
	}
	if err != nil {
		return err
	}
	for _, x := range starts {
		if err := d.begin(x); err != nil {
			return err
		}
		if misfit := d.misfit(); misfit < least {
			best, least = x, misfit
		}
	}
	return d.begin(best)
}

// start returns the first point of an attempt: 0 if the functions slope there,
// and then random points, most of them improved by climb.
func (d *descent) start(rng *rand.Rand, attempt int) ([]float64, error) {
	x := make([]float64, d.Dim)
	if attempt == 0 && kernel.MaxAbs(d.Origin.Slopes) > 0 {
		return x, nil
	}
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	kernel.Scale(x, d.Length/kernel.Norm(x))
	if attempt%3 == 2 {
		return x, nil
	}
	return x, d.climb(x)
}
