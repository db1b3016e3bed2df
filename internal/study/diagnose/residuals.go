package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Activity sorts the equations by how an estimate meets them, as the convex program sees them.
type Activity struct {
	// Active equations hold to the tolerance. In the Exceeded ones f is above y,
	// which uses the budget, and in the Slack ones it is below.
	Active   int `json:"active"`
	Exceeded int `json:"exceeded"`
	Slack    int `json:"slack"`
}

// Activity counts the equations at x. The tolerance is relative to the mean of |y|.
func (e *Equations) Activity(x []float64, tol float64) (Activity, error) {
	g, y, err := e.convex()
	if err != nil {
		return Activity{}, err
	}
	var counts Activity
	margin := tol * meanAbs(measured(y))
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

// AllZero is the Reading of residuals that are only rounding.
const AllZero = "zero, to the tolerance"

// Shape describes the residuals at x. Those within tol of the mean of |y| are taken for rounding.
func (e *Equations) Shape(x []float64, tol float64) Shape {
	r := residuals(e.Y, e.Predict(x))
	s := Shape{RMS: rms(r), Mean: stat.Mean(r, nil), Skewness: stat.Skew(r, nil), Kurtosis: stat.ExKurtosis(r, nil)}
	negligible := tol * meanAbs(measured(e.Y))
	floats.AddConst(-median(r), r)
	for m := range r {
		r[m] = math.Abs(r[m])
	}
	const deviationsPerMAD = 1.4826
	spread, n := deviationsPerMAD*median(r), float64(len(r))
	s.Outliers = floats.Count(func(v float64) bool { return v > max(5*spread, negligible) }, r)
	// Under a normal law the standard errors are sqrt(6/n) and sqrt(24/n).
	switch {
	case s.RMS <= negligible:
		s.Reading = AllZero
	case spread <= negligible:
		s.Reading = "most equations hold exactly, and the rest miss"
	case math.Abs(s.Mean) > s.RMS*max(0.2, 4/math.Sqrt(n)):
		s.Reading = "off centre, as one program leaves them under noise or with too few equations"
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
