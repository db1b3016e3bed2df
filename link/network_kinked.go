package link

import "math"

// kinkedNetwork is a network of relu or abs, max(z, left z) with a slope left
// of 0 or -1. It is piecewise linear, so everything has a closed form.
type kinkedNetwork struct {
	builtinNetwork
	left float64
}

func (g kinkedNetwork) Value(z []float64) float64 {
	sum := 0.0
	for k, w := range g.weights {
		sum += w * max(z[k], g.left*z[k])
	}
	return sum
}

func (g kinkedNetwork) Subgradient(dst, z []float64) {
	for k, w := range g.weights {
		dst[k] = w
		if z[k] < 0 {
			dst[k] = w * g.left
		}
	}
}

func (g kinkedNetwork) Prox(dst, v []float64, t float64) {
	for k, w := range g.weights {
		dst[k] = v[k] - min(max(v[k], t*w*g.left), t*w)
	}
}

// Project lowers each unit's height h_k to (h_k - s w_k)+. The value is convex
// and piecewise linear in s, so Newton's method ends after at most K steps.
func (g kinkedNetwork) Project(dst, v []float64, y float64) (s float64) {
	for range g.weights {
		value, slope := 0.0, 0.0
		for k, w := range g.weights {
			if height := max(v[k], g.left*v[k]); height > s*w {
				value += w * height
				slope += w * w
			}
		}
		next := (value - y) / slope
		if !(next > s) || math.IsInf(next, 1) {
			break
		}
		s = next
	}
	g.Prox(dst, v, s)
	return s
}
