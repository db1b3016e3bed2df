package link

import "math"

// Square returns g(z) = |z|^2, the intensity of phase retrieval.
func Square() Link { return square{} }

type square struct{}

func (square) Traits() Traits                   { return Traits{Name: "square", Radial: true, Degree: 2} }
func (square) Value(z []float64) float64        { return squaredLength(z) }
func (square) Subgradient(dst, z []float64)     { setScaled(dst, z, 2) }
func (square) Prox(dst, v []float64, t float64) { setScaled(dst, v, 1/(1+2*t)) }
func (square) Conjugate(s []float64) float64    { return squaredLength(s) / 4 }

func (square) Level(y float64) (edge, slope float64) {
	edge = math.Sqrt(y)
	return edge, 2 * edge
}

func (square) ProxJacobian(dst, _, v []float64, t float64) {
	clear(dst)
	for i := range v {
		dst[i*len(v)+i] = 1 / (1 + 2*t)
	}
}
