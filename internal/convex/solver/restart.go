package solver

import "math"

// A cycle ends once its residual has fallen enough; or has fallen somewhat and
// turned up again; or once it has taken a set share of all iterations.
const (
	sufficientDecay = 0.2
	necessaryDecay  = 0.8
	longestShare    = 0.36
	shortestCycle   = 4
)

// restartSchedule counts the iterations of Halpern's method and ends its cycles.
type restartSchedule struct {
	total, k    int
	first, last float64
	forced      bool
}

func (r *restartSchedule) begin() { r.k, r.forced = 0, false }
func (r *restartSchedule) force() { r.forced = true }

// halpern moves point to a mean of its reflection through next and the cycle's start.
func (r *restartSchedule) halpern(point, next, start []float64) {
	pull := 1 / float64(r.k+2)
	keep := 1 - pull
	next, start = next[:len(point)], start[:len(point)]
	for i, c := range point {
		point[i] = keep*(2*next[i]-c) + pull*start[i]
	}
}

// advance records an iteration's residual, and reports whether to restart.
func (r *restartSchedule) advance(residual float64) bool {
	if r.k == 0 {
		r.first, r.last = residual, math.Inf(1)
	}
	r.k++
	r.total++
	rising := residual > r.last
	r.last = residual
	if r.k < shortestCycle {
		return r.forced
	}
	return r.forced || residual <= sufficientDecay*r.first ||
		(rising && residual <= necessaryDecay*r.first) ||
		float64(r.k) >= longestShare*float64(r.total)
}
