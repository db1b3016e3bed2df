package link

import (
	"math"
	"slices"
)

// Max returns g(z) = max_k z_k over the given number of units, which must be
// positive. With an intercept in the design it is a max-affine function.
func Max(units int) Link { return maximum{units} }

type maximum struct{ units int }

func (g maximum) Traits() Traits          { return Traits{Name: "max", Units: g.units, Degree: 1} }
func (maximum) Value(z []float64) float64 { return z[argMax(z)] }

func (maximum) Subgradient(dst, z []float64) {
	clear(dst)
	dst[argMax(z)] = 1
}

// Prox caps v at the level that takes off t in total. That total is convex and
// piecewise linear in the level, so Newton's method ends after at most K steps.
func (maximum) Prox(dst, v []float64, t float64) {
	top := v[argMax(v)]
	depth := t
	for range v {
		count, gaps := 0.0, 0.0
		for _, c := range v {
			if top-c <= depth {
				count++
				gaps += top - c
			}
		}
		next := (t + gaps) / count
		if next >= depth {
			break
		}
		depth = next
	}
	for k, c := range v {
		dst[k] = min(c, top-depth)
	}
}

func (maximum) Conjugate(s []float64) float64 { return zeroIf(onSimplex(s)) }

func (maximum) Project(dst, v []float64, y float64) (s float64) {
	for k, c := range v {
		dst[k] = min(c, y)
		s += c - dst[k]
	}
	return s
}

// ProxJacobian averages the capped units, which move together, and passes the others.
func (maximum) ProxJacobian(dst, z, v []float64, _ float64) {
	clear(dst)
	level, capped := slices.Max(z), 0.0
	for _, c := range v {
		if c >= level {
			capped++
		}
	}
	for i, vi := range v {
		if vi < level {
			dst[i*len(v)+i] = 1
			continue
		}
		for j, vj := range v {
			if vj >= level {
				dst[i*len(v)+j] = 1 / capped
			}
		}
	}
}

func argMax(z []float64) int {
	best, top := 0, z[0]
	for k, c := range z {
		if c > top {
			best, top = k, c
		}
	}
	return best
}

func onSimplex(s []float64) bool {
	sum := 0.0
	for _, c := range s {
		if c < -slopeSlack {
			return false
		}
		sum += c
	}
	return math.Abs(sum-1) <= slopeSlack
}
