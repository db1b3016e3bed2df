package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/anchor"
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/oracle"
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

// scarce reports whether a descent would meet the equations at a wrong point
// that only a regulariser can rule out.
func (d *descent) scarce() bool { return 2*len(d.Y) < 3*d.Dim }

// direction moves to the best of a few starts, without descending from any.
func (d *descent) direction() error {
	const starts = 5
	rng, best, least := rand.New(rand.NewPCG(d.monitor.Seed, 43)), make([]float64, d.Dim), math.Inf(1)
	for attempt := range starts {
		x, err := d.start(rng, attempt)
		if err == nil {
			err = d.begin(x)
		}
		if err != nil {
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

// climb raises sum_m w_m f_m(x) over the points as long as x, with weights that
// grow with y_m and sum to 0. For quadratics its summit is the reweighted Hessian
// anchor, and for linear functions the gradient anchor.
func (d *descent) climb(x []float64) error {
	const steps = 25
	count := float64(len(d.Y))
	weights := floats.SubTo(make([]float64, len(d.Y)), d.Y, d.Origin.Values)
	floats.AddConst(-min(0, slices.Min(weights)), weights)
	anchor.Reweight(weights, floats.Sum(weights)/count, 2*count/float64(d.Dim))
	floats.AddConst(-floats.Sum(weights)/count, weights)

	next, uphill := slices.Clone(x), make([]float64, d.Dim)
	height, turn := math.Inf(-1), 0.5
	for k := 0; k < steps && d.monitor.Alive(); k++ {
		finite, err := d.sample(d.trial, next)
		if err != nil {
			return err
		}
		if reached := kernel.Dot(weights, d.trial.Values); finite && reached > height {
			height, turn = reached, min(1.5*turn, 1)
			copy(x, next)
			clear(uphill)
			kernel.Accumulate(uphill, d.trial.Slopes, weights, d.Dim, 1)
			kernel.Axpy(uphill, -kernel.Dot(uphill, x)/d.Length/d.Length, x)
			kernel.Normalize(uphill)
		} else {
			turn /= 3
		}
		floats.AddScaledTo(next, x, turn*d.Length, uphill)
		kernel.Scale(next, d.Length/kernel.Norm(next))
	}
	return nil
}
