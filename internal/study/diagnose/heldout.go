package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored"
)

// HeldOut is the error of an estimate on equations that it was not given.
type HeldOut struct {
	Rows int     `json:"rows"`
	RMS  float64 `json:"rms"`
	// Relative is RMS over the root mean square of those observations.
	Relative float64 `json:"relative"`
	// FittedRMS is that of the same estimate on the other equations.
	FittedRMS float64 `json:"fitted_rms"`
}

// Hide returns p with a random fifth of its equations marked as missing.
func Hide(p anchored.Problem, seed uint64) anchored.Problem {
	rows, _ := p.Observed.Dims()
	missing := make([]bool, rows)
	copy(missing, p.Missing)
	for _, m := range rand.New(rand.NewPCG(seed, 5)).Perm(rows)[:rows/5] {
		missing[m] = true
	}
	p.Missing = missing
	return p
}

// HeldOut tests x on the equations that were hidden from it. The figures are NaN if x is nil.
func (e *Equations) HeldOut(missing []bool, x []float64) HeldOut {
	fitted, hidden := slices.Clone(e.Y), slices.Repeat([]float64{math.NaN()}, len(e.Y))
	for m := range missing {
		if missing[m] {
			fitted[m], hidden[m] = hidden[m], fitted[m]
		}
	}
	values := measured(hidden)
	if len(x) == 0 {
		return HeldOut{len(values), math.NaN(), math.NaN(), math.NaN()}
	}
	f := e.Predict(x)
	miss := rms(residuals(hidden, f))
	return HeldOut{len(values), miss, miss / rms(values), rms(residuals(fitted, f))}
}
