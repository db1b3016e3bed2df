package link

import "math"

// Linear returns g(z) = z.
func Linear() Link { return linear{} }

type linear struct{}

func (linear) Traits() Traits                   { return Traits{Name: "linear", Degree: 1} }
func (linear) Value(z []float64) float64        { return z[0] }
func (linear) Subgradient(dst, _ []float64)     { dst[0] = 1 }
func (linear) Prox(dst, v []float64, t float64) { dst[0] = v[0] - t }

func (linear) Conjugate(s []float64) float64 {
	return zeroIf(math.Abs(s[0]-1) <= slopeSlack)
}

func (linear) Level(y float64) (edge, slope float64)       { return y, 1 }
func (linear) ProxJacobian(dst, _, _ []float64, _ float64) { dst[0] = 1 }
