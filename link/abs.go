package link

import "math"

// Abs returns g(z) = |z|, the amplitude of phase retrieval.
func Abs() Link { return abs{} }

type abs struct{}

func (abs) Traits() Traits            { return Traits{Name: "abs", Radial: true, Degree: 1} }
func (abs) Value(z []float64) float64 { return math.Sqrt(squaredLength(z)) }

func (g abs) Subgradient(dst, z []float64) {
	if length := g.Value(z); length > 0 {
		setScaled(dst, z, 1/length)
	} else {
		clear(dst)
	}
}

func (g abs) Prox(dst, v []float64, t float64) {
	if length := g.Value(v); length > t {
		setScaled(dst, v, 1-t/length)
	} else {
		clear(dst)
	}
}

func (g abs) Conjugate(s []float64) float64 { return zeroIf(g.Value(s) <= 1+slopeSlack) }

func (abs) Level(y float64) (edge, slope float64) { return y, 1 }

func (g abs) ProxJacobian(dst, _, v []float64, t float64) {
	clear(dst)
	length := g.Value(v)
	if length <= t {
		return
	}
	shrink := t / length
	for i, vi := range v {
		for j, vj := range v {
			dst[i*len(v)+j] = shrink * (vi / length) * (vj / length)
		}
		dst[i*len(v)+i] += 1 - shrink
	}
}
