package diagnose

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/kernel"
)

// Activity sorts the equations by how an estimate meets them, as the convex program sees them.
type Activity struct {
	// Active equations hold to the tolerance. In the Exceeded ones f is above y,
	// which uses the budget, and in the Slack ones it is below.
	Active, Exceeded, Slack int
}

// Activity counts the equations at x. The tolerance is relative to the mean of |y|.
func (e *Equations) Activity(x []float64, tol float64) (Activity, error) {
	g, y, err := e.convex()
	if err != nil {
		return Activity{}, err
	}
	var counts Activity
	margin := tol * meanAbs(residuals(y, make([]float64, len(y))))
	for _, r := range residuals(y, e.evaluate(x, g.Value)) {
		switch {
		case r > margin:
			counts.Slack++
		case r < -margin:
			counts.Exceeded++
		default:
			counts.Active++
		}
	}
	return counts, nil
}

func meanAbs(v []float64) float64 { return floats.Norm(v, 1) / float64(len(v)) }

func rms(v []float64) float64 { return kernel.Norm(v) / math.Sqrt(float64(len(v))) }

// Shape describes the residuals y - f(x).
type Shape struct {
	RMS      float64 `json:"rms"`
	Mean     float64 `json:"mean"`
	Skewness float64 `json:"skewness"`
	// Kurtosis is the excess over that of a normal law.
	Kurtosis float64 `json:"excess_kurtosis"`
	// Outliers counts the residuals beyond 5 robust standard deviations from their median.
	Outliers int `json:"outliers"`
	// Reading says in words what the figures suggest.
	Reading string `json:"reading"`
}

// Shape describes the residuals at x. Those within tol of the mean of |y| are taken for rounding.
func (e *Equations) Shape(x []float64, tol float64) Shape {
	r := residuals(e.Y, e.Predict(x))
	s := Shape{RMS: rms(r), Mean: stat.Mean(r, nil), Skewness: stat.Skew(r, nil), Kurtosis: stat.ExKurtosis(r, nil)}
	rounding := tol * meanAbs(residuals(e.Y, make([]float64, len(e.Y))))
	floats.AddConst(-median(r), r)
	for m := range r {
		r[m] = math.Abs(r[m])
	}
	const deviationsPerMAD = 1.4826
	spread, n := deviationsPerMAD*median(r), float64(len(r))
	s.Outliers = floats.Count(func(v float64) bool { return v > max(5*spread, rounding) }, r)
	// Under a normal law the standard errors are sqrt(6/n) and sqrt(24/n).
	switch {
	case s.RMS <= rounding:
		s.Reading = "zero, to the tolerance"
	case spread <= rounding:
		s.Reading = "most equations hold exactly, and the rest miss"
	case math.Abs(s.Mean) > s.RMS*max(0.2, 4/math.Sqrt(n)):
		s.Reading = "off centre, as one program's one-sided error leaves them; fit centres them"
	case math.Abs(s.Skewness) > max(0.5, 4*math.Sqrt(6/n)):
		s.Reading = "skewed"
	case s.Kurtosis > max(1, 4*math.Sqrt(24/n)):
		s.Reading = "heavier tails than Gaussian noise has"
	case s.Kurtosis < -max(0.5, 4*math.Sqrt(24/n)):
		s.Reading = "lighter tails than Gaussian noise has"
	default:
		s.Reading = "consistent with Gaussian noise"
	}
	return s
}

func median(v []float64) float64 {
	slices.Sort(v)
	return stat.Quantile(0.5, stat.Empirical, v, nil)
}

// HeldOut is the error of an estimate on equations that it was not given.
type HeldOut struct {
	Rows int     `json:"rows"`
	RMS  float64 `json:"rms"`
	// Relative is RMS over the root mean square of those observations.
	Relative float64 `json:"relative"`
	// FittedRMS is that of the same estimate on the other equations.
	FittedRMS float64 `json:"fitted_rms"`
}

// HeldOut hides a random fifth of the equations from estimate, and tests its
// answer on them. The figures are NaN if it gives none.
func (e *Equations) HeldOut(seed uint64, estimate func(anchored.Problem) ([]float64, error)) (HeldOut, error) {
	fitted, hidden := slices.Clone(e.Y), slices.Repeat([]float64{math.NaN()}, len(e.Y))
	p := e.Problem
	p.Missing = make([]bool, len(e.Y))
	copy(p.Missing, e.Missing)
	h, measured := HeldOut{RMS: math.NaN(), Relative: math.NaN(), FittedRMS: math.NaN()}, 0
	for _, m := range rand.New(rand.NewPCG(seed, 5)).Perm(len(e.Y)) {
		if math.IsNaN(e.Y[m]) {
			continue
		}
		if measured++; measured%5 == 0 {
			fitted[m], hidden[m], p.Missing[m] = hidden[m], fitted[m], true
			h.Rows++
		}
	}
	if h.Rows == 0 {
		return h, nil
	}
	x, err := estimate(p)
	if err != nil || len(x) == 0 {
		return h, err
	}
	f := e.Predict(x)
	h.RMS, h.FittedRMS = rms(residuals(hidden, f)), rms(residuals(fitted, f))
	h.Relative = h.RMS / rms(residuals(hidden, make([]float64, len(f))))
	return h, nil
}
